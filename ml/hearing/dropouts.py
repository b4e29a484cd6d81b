"""A busy phone leaves holes in its sound, and after each one every held key seems struck anew."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ml.hearing.spectrum import SAMPLE_RATE
from ml.types import HEARD, Float32, Note

BLOCK = SAMPLE_RATE // 500
# In blocks of 2 ms: the longest hole, and the sound on each side that it is compared with.
LONGEST, BESIDE = 125, 8
# A hole's level over the quieter side's. The sides are within ALIKE of each other, unlike a stroke.
DEPTH, ALIKE, AUDIBLE = 0.03, 4, 3e-4
NEAR_SECONDS = 0.07
DOUBTFUL = HEARD - 0.05


class Dropouts:
    def __init__(self, *, remembers: int | None = None) -> None:
        self._ends: deque[float] = deque(maxlen=remembers)
        self._waiting: list[Float32] = []
        self._rest = self._levels = np.zeros(0, np.float32)
        self._blocks = 0

    def listen(self, samples: Float32) -> None:
        self._waiting.append(samples)
        if len(self._waiting) > 100:
            self._look()

    def doubting(self, notes: Iterable[Note]) -> list[Note]:
        """A note at a hole can still be a wanted one, but is never a mistake."""
        self._look()
        return [
            replace(note, confidence=min(note.confidence, DOUBTFUL))
            if self._is_near(note.onset)
            else note
            for note in notes
        ]

    def _is_near(self, time: float) -> bool:
        following = bisect_left(self._ends, time - NEAR_SECONDS)
        return following < len(self._ends) and self._ends[following] < time + NEAR_SECONDS

    def _look(self) -> None:
        samples, self._waiting = np.concatenate([self._rest, *self._waiting]), []
        whole = len(samples) // BLOCK * BLOCK
        # From sample to sample, since one block is too short to hold a low note's wave.
        new = np.abs(np.diff(samples[:whole].reshape(-1, BLOCK))).mean(axis=1)
        levels = np.concatenate([self._levels, new])
        self._rest, self._levels = samples[whole:], levels[-LONGEST - 2 * BESIDE :]
        self._blocks += len(new)
        if len(levels) <= 2 * BESIDE:
            return
        means = np.convolve(levels, np.ones(BESIDE) / BESIDE, "valid")
        is_fall = (levels[BESIDE:] < DEPTH * means[:-1]) & (means[:-1] > AUDIBLE)
        for fall in np.flatnonzero(is_fall).tolist():
            before, start = means[fall], fall + BESIDE
            end = start + int((levels[start : start + LONGEST] > before / ALIKE).argmax())
            time = (self._blocks - len(levels) + end) * BLOCK / SAMPLE_RATE
            is_hole = start < end < len(means) and means[end] < ALIKE * before
            if is_hole and (not self._ends or time > self._ends[-1]):
                self._ends.append(time)
