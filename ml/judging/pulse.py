"""A passage's time from chord to chord, against the pupil's own tempo at that moment."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ml.alignment.matching import Passage, Slot
from ml.judging.evidence import is_demanded
from ml.types import HEARD, Floats

# Reference chords nearer than this are one spread chord, or an ornament.
SHORTEST_SECONDS = 0.09
# The tempo at a chord is taken from this many steps on each side.
TEMPO_STEPS = 6


@dataclass(frozen=True)
class Pulse:
    # A right note of each chord that has one.
    slots: list[Slot]
    times: Floats
    # For each step to the next chord: the seconds that it took and that it should have, and the
    # pupil's seconds for each of the reference's around it.
    played: Floats
    due: Floats
    pace: Floats

    @classmethod
    def of(cls, passage: Passage) -> Self | None:
        """None if too few notes were right to tell."""
        known = dict(zip(passage.chords.tolist(), passage.reference_times.tolist(), strict=True))
        slots: list[Slot] = []
        for slot in passage.slots:
            is_clear = slot.played and slot.played.confidence >= HEARD and is_demanded(slot.wanted)
            if is_clear and (
                not slots or known[slot.chord] - known[slots[-1].chord] > SHORTEST_SECONDS
            ):
                slots.append(slot)
        if len(slots) < 5:
            return None
        times = np.array([slot.time for slot in slots])
        played, wanted = np.diff(times), np.diff([known[slot.chord] for slot in slots])
        pace = _local_pace(played, wanted)
        due = wanted * pace
        written = np.diff(np.array([slot.wanted.written for slot in slots], float))
        if (written > 0).all():
            # The teacher's timing and the score's are both right.
            strict = written * _local_pace(played, written)
            due = np.where(np.abs(strict - played) < np.abs(due - played), strict, due)
        return cls(slots, times, played, due, pace)

    @property
    def error(self) -> Floats:
        """The log of played over due, damped for short steps, where a few milliseconds are much."""
        return np.log((self.played + 0.05) / (self.due + 0.05))


def _local_pace(played: Floats, wanted: Floats) -> Floats:
    ratios = np.pad(played / wanted, TEMPO_STEPS, constant_values=np.nan)
    return np.nanmedian(sliding_window_view(ratios, 2 * TEMPO_STEPS + 1), axis=1)
