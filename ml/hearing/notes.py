"""Turns a stream of samples into notes, a block at a time."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.special import expit

from ml.hearing import spectrum
from ml.hearing.spectrum import FRAME_SECONDS, HOP, LONG_WINDOW, LOWEST_KEY
from ml.hearing.tuning import Tuner
from ml.types import Float32, Floats, Note, Sound
from ml.weights.runner import network

BLOCK_FRAMES = 500
# What the network and the peak picking need to see on each side of a block.
FRAMES_BEFORE, FRAMES_AFTER = 32, 8
LEAST_CONFIDENCE = 0.03
# Two onsets of one key are at least this many frames apart.
PEAK_SPACING = 3
SHORTEST_FRAMES = 3
SILENCE = 1e-5
_LEAD = FRAMES_BEFORE * HOP + LONG_WINDOW // 2


class Listener:
    def __init__(self) -> None:
        self._tuner = Tuner()
        self._waiting = [np.zeros(_LEAD, np.float32)]
        self._waiting_samples = len(self._waiting[0])
        self._first_frame = 0
        self._notes: list[Note] = []
        # The places in `_notes` of those that were still sounding when the last block ended.
        self._held: list[int] = []
        self._is_silent = True

    def listen(self, samples: Float32) -> None:
        self._waiting.append(samples)
        self._waiting_samples += len(samples)
        while self._waiting_samples >= _samples_for(BLOCK_FRAMES):
            waiting = np.concatenate(self._waiting)
            self._hear(waiting[: _samples_for(BLOCK_FRAMES)])
            self._waiting = [waiting[BLOCK_FRAMES * HOP :]]
            self._waiting_samples = len(self._waiting[0])

    def finish(self) -> Sound | None:
        """None if there were no samples."""
        if self._waiting_samples == _LEAD and not self._first_frame:
            return None
        frames = (self._waiting_samples - _LEAD) // HOP
        if frames > 0:
            # A sudden end would sound like a stroke, so the sound fades out backwards instead.
            waiting = np.concatenate(self._waiting)
            padding = _samples_for(frames) - len(waiting)
            padded = np.pad(waiting, (0, padding), "reflect")
            padded[-padding:] *= np.linspace(1, 0, padding)
            self._hear(padded)
        notes = sorted(self._notes, key=lambda note: (note.onset, note.pitch))
        return Sound(tuple(notes), round(self._tuner.cents, 1), is_silent=self._is_silent)

    def _hear(self, samples: Float32) -> None:
        samples = np.nan_to_num(samples, posinf=0, neginf=0)
        self._is_silent &= bool(np.abs(samples).max() < SILENCE)
        spectra = spectrum.magnitudes(samples)
        self._tuner.listen(spectra[0][FRAMES_BEFORE:])
        decibels = spectrum.decibel_bins(spectra, tuning_cents=4 * round(self._tuner.cents / 4))
        onset, sounding, velocity = (roll[0] for roll in network("notes")(decibels[None]))
        self._read_rolls(expit(onset), sounding > 0, velocity)

    def _read_rolls(self, onset: Floats, sounding: np.ndarray, velocity: Floats) -> None:
        block = slice(FRAMES_BEFORE, len(onset) - FRAMES_AFTER)
        is_peak = onset == maximum_filter1d(onset, 2 * PEAK_SPACING - 1, axis=0)
        is_over = (~sounding | (is_peak & (onset > 0.5)))[block]
        open_notes = [(index, 0) for index in self._held]
        for frame, key in np.argwhere((is_peak & (onset > LEAST_CONFIDENCE))[block]).tolist():
            around = onset[FRAMES_BEFORE + frame - 1 : FRAMES_BEFORE + frame + 2, key].tolist()
            between = (around[2] - around[0]) / sum(around)
            time = round(max(0.0, (self._first_frame + frame + between) * FRAME_SECONDS), 3)
            force = min(127, max(1, round(127 * float(velocity[FRAMES_BEFORE + frame, key]))))
            open_notes.append((len(self._notes), frame + SHORTEST_FRAMES))
            self._notes.append(Note(time, time, key + LOWEST_KEY, force, round(around[1], 3)))
        self._held = []
        for index, earliest in open_notes:
            ends = is_over[earliest:, self._notes[index].pitch - LOWEST_KEY]
            if not ends.any():
                self._held.append(index)
            end = self._first_frame + earliest + (int(ends.argmax()) if ends.any() else len(ends))
            self._notes[index] = replace(self._notes[index], offset=round(end * FRAME_SECONDS, 3))
        self._first_frame += len(is_over)


def _samples_for(frames: int) -> int:
    return (FRAMES_BEFORE + frames + FRAMES_AFTER - 1) * HOP + LONG_WINDOW
