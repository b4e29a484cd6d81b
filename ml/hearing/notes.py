"""Turns a stream of samples into notes: a block at a time, or live, as each is struck."""

from dataclasses import replace

import numpy as np

from ml.hearing import spectrum
from ml.hearing.rolls import DELAY, EARLY_DELAY, ROLLS, RollStream
from ml.hearing.spectrum import FRAME_SECONDS, HOP, KEYS, LONG_WINDOW, LOWEST_KEY
from ml.hearing.tuning import Tuner
from ml.types import Float32, Floats, Note, Sound, Truths
from ml.weights.runner import chance

BLOCK_FRAMES = 500
LEAST_CONFIDENCE = 0.03
# An onset is higher than this many frames on each side of it.
PEAK_REACH = 2
SHORTEST_FRAMES = 3
SILENCE = 1e-5
# A stroke at the very start shows in frames before it, so there are some.
LEAD_FRAMES = 4
# Live, the tuning is read only just after a note this likely: the room's hum would mislead it.
TUNING_CONFIDENCE = 0.3
_LEAD = LEAD_FRAMES * HOP + LONG_WINDOW // 2


class Listener:
    """A live one keeps no history: its notes come from `listen`, and have no length."""

    def __init__(self, *, live: bool = False) -> None:
        self._is_live = live
        self._tuner = Tuner()
        self._stream: RollStream | None = None
        self._waiting = [np.zeros(_LEAD, np.float32)]
        self._waiting_samples = _LEAD
        self._frames_heard = 0
        # The last rolls, which peaks are still to be picked from or compared with.
        self._tail = np.full((len(ROLLS), 2 * PEAK_REACH, KEYS), -20, np.float32)
        self._notes: list[Note] = []
        # The places in `_notes` of those that were still sounding when the last block ended.
        self._held: list[int] = []
        self._is_silent = True

    def listen(self, samples: Float32) -> list[Note]:
        """Live, the notes newly struck. Otherwise none, as `finish` gives them all."""
        self._waiting.append(samples)
        self._waiting_samples += len(samples)
        struck = []
        while self._waiting_samples >= _samples_for(1 if self._is_live else BLOCK_FRAMES):
            frames = min(BLOCK_FRAMES, (self._waiting_samples - LONG_WINDOW) // HOP + 1)
            waiting = np.concatenate(self._waiting) if self._waiting[1:] else self._waiting[0]
            struck += self._hear(waiting[: _samples_for(frames)])
            self._waiting = [waiting[frames * HOP :]]
            self._waiting_samples = len(self._waiting[0])
        return struck

    def finish(self) -> Sound | None:
        """None if there were no samples."""
        if self._waiting_samples == _LEAD and not self._frames_heard:
            return None
        # A sudden end would sound like a stroke, so the sound fades out backwards instead.
        frames = (self._waiting_samples - LONG_WINDOW // 2) // HOP + DELAY + PEAK_REACH
        padding = _samples_for(frames) - self._waiting_samples
        padded = np.pad(np.concatenate(self._waiting), (0, padding), "reflect")
        padded[-padding:] *= np.linspace(1, 0, padding)
        self._hear(padded)
        notes = sorted(self._notes, key=lambda note: (note.onset, note.pitch))
        return Sound(tuple(notes), round(self._tuner.cents, 1), is_silent=self._is_silent)

    def _hear(self, samples: Float32) -> list[Note]:
        loudest = np.abs(samples).max()
        if not np.isfinite(loudest):
            return self._hear(np.nan_to_num(samples, posinf=0, neginf=0))
        self._is_silent &= bool(loudest < SILENCE)
        spectra = spectrum.magnitudes(samples)
        if not self._is_live:
            self._tuner.listen(spectra[0])
        decibels = spectrum.decibel_bins(spectra, tuning_cents=4 * round(self._tuner.cents / 4))
        self._stream = self._stream or RollStream()
        rolls = np.concatenate([self._tail, self._stream.read(decibels)], axis=1)
        first_frame = self._frames_heard - LEAD_FRAMES - 2 * PEAK_REACH
        self._tail = rolls[:, -2 * PEAK_REACH :].copy()
        self._frames_heard += decibels.shape[1]
        if not self._is_live:
            self._keep_notes(rolls, first_frame - DELAY)
            return []
        struck = _newly_struck(rolls, first_frame - EARLY_DELAY)
        if any(note.confidence > TUNING_CONFIDENCE for note in struck):
            self._tuner.listen(spectra[0])
        return struck

    def _keep_notes(self, rolls: Float32, first_frame: int) -> None:
        onset, sounding, velocity = chance(rolls[0]), rolls[1], rolls[2]
        is_peak = _peaks(onset, ahead=PEAK_REACH)
        is_over = ((sounding <= 0) | (is_peak & (onset > 0.5)))[:-PEAK_REACH]
        open_notes = [(index, PEAK_REACH) for index in self._held]
        for frame, key in np.argwhere(is_peak).tolist():
            open_notes.append((len(self._notes), frame + SHORTEST_FRAMES))
            self._notes.append(_note(onset, velocity, frame, key, first_frame))
        self._held = []
        for index, earliest in open_notes:
            ends = is_over[earliest:, self._notes[index].pitch - LOWEST_KEY]
            if not ends.any():
                self._held.append(index)
            end = first_frame + earliest + (int(ends.argmax()) if ends.any() else len(ends))
            offset = max(self._notes[index].onset, round(end * FRAME_SECONDS, 3))
            self._notes[index] = replace(self._notes[index], offset=offset)


def _newly_struck(rolls: Float32, first_frame: int) -> list[Note]:
    onset, velocity = chance(rolls[3, 1:]), rolls[4, 1:]
    return [
        _note(onset, velocity, frame, key, first_frame + 1)
        for frame, key in np.argwhere(_peaks(onset, ahead=1)).tolist()
        # Looking only one frame ahead, a stroke with two humps would count twice.
        if onset[frame - 2, key] <= max(onset[frame - 1, key], onset[frame, key] / 2)
    ]


def _peaks(onset: Floats, *, ahead: int) -> Truths:
    """None in the frames at either end that lack their neighbours."""
    is_peak = np.zeros(onset.shape, bool)
    end = len(onset) - ahead
    middle, found = onset[PEAK_REACH:end], is_peak[PEAK_REACH:end]
    found |= middle > LEAST_CONFIDENCE
    for step in range(1, PEAK_REACH + 1):
        found &= middle > onset[PEAK_REACH - step : end - step]
    for step in range(1, ahead + 1):
        found &= middle >= onset[PEAK_REACH + step : end + step]
    return is_peak


def _note(onset: Floats, velocity: Floats, frame: int, key: int, first_frame: int) -> Note:
    before, peak, after = onset[frame - 1 : frame + 2, key].tolist()
    between = (after - before) / (before + peak + after)
    time = round(max(0.0, (first_frame + frame + between) * FRAME_SECONDS), 3)
    force = min(127, max(1, round(127 * float(velocity[frame, key]))))
    return Note(time, time, key + LOWEST_KEY, force, round(peak, 3))


def _samples_for(frames: int) -> int:
    return (frames - 1) * HOP + LONG_WINDOW
