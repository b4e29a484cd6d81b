"""Runs the notes network over a stream of frames, carrying its memory from call to call."""

import numpy as np

from ml.hearing.spectrum import BINS, FLOOR_DECIBELS, WINDOWS
from ml.types import Float32
from ml.weights.runner import network

ROLLS = ("onset", "sounding", "velocity", "early onset", "early velocity")
# The network answers for each frame this many frames later; and sooner, for live practice.
DELAY, EARLY_DELAY = 5, 2
# So few frames' features stay in the processor's cache.
FRAMES_A_CALL = 50
# More than the network remembers.
SILENT_FRAMES = 40


class RollStream:
    def __init__(self) -> None:
        self._network = network("notes")
        self._memory = [np.zeros(shape, np.float32) for shape in self._network.shapes[1:]]
        self.read(np.full((len(WINDOWS), SILENT_FRAMES, BINS), FLOOR_DECIBELS, np.float32))

    def read(self, decibels: Float32) -> Float32:
        """(windows, frames, BINS) to (ROLLS, frames, KEYS): logits, and velocity / 127."""
        parts = []
        for start in range(0, decibels.shape[1], FRAMES_A_CALL):
            frames = decibels[None, :, start : start + FRAMES_A_CALL]
            rolls, *self._memory = self._network(frames, *self._memory)
            parts.append(rolls[0])
        return np.concatenate(parts, axis=1)
