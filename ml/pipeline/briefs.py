"""What a teacher asked for, and the part of a reference that answers to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import inf

import numpy as np

from ml.judging.places import EARLY_SECONDS
from ml.judging.span import out_of_reach, stretches
from ml.types import HEARD, SIDES, Baseline, Note, Performance, Side

WEIGHTS = {
    "notes": 0.45,
    "rhythm": 0.3,
    "dynamics": 0.05,
    "motion": 0.1,
    "hand_shape": 0.1,
    # It is advice, unless it is asked to count.
    "fingering": 0,
}
FINGERING_WEIGHT = 0.1
# Without staves, a note within this many semitones of middle C may be either hand's.
MIDDLE_C, EITHER_HAND = 60, 5


@dataclass(frozen=True)
class Brief:
    weights: Mapping[str, float] = field(default_factory=WEIGHTS.copy)
    baselines: Mapping[Side, Baseline] = field(default_factory=dict)
    # The semitones that each pair of the pupil's fingers reaches.
    spans: Mapping[str, int] = field(default_factory=dict)
    # Seconds of the reference.
    start: float = 0
    end: float = inf
    hand: Side | None = None
    # Beats a minute.
    tempo: float | None = None

    @property
    def is_whole(self) -> bool:
        return (self.start, self.end) == (0, inf)

    def includes(self, note: Note) -> bool:
        return self.start <= note.onset + EARLY_SECONDS < self.end

    def asked_of(self, reference: Performance) -> Performance:
        """The other hand's notes, and chords out of reach, stay but are not demanded."""
        if not reference.sound:
            return reference
        wide = out_of_reach(stretches(reference), self.spans) if self.spans else []
        too_wide = {note for stretch in wide for note in stretch.notes}
        notes = tuple(
            note
            if self._is_asked_hands(note) and note not in too_wide
            else replace(note, confidence=min(note.confidence, HEARD))
            for note in reference.sound.notes
            if self.includes(note)
        )
        return replace(reference, sound=replace(reference.sound, notes=notes))

    def _is_asked_hands(self, note: Note) -> bool:
        if not self.hand or note.hand:
            return self.hand in (None, note.hand)
        return (
            abs(note.pitch - MIDDLE_C) > EITHER_HAND and SIDES[note.pitch > MIDDLE_C] == self.hand
        )


def beats_a_minute(reference: Performance, *, beats_per_bar: int = 4) -> float | None:
    """From a score's beats, or else from tapped bar lines."""
    bars = [mark for mark in reference.landmarks if mark.is_bar]
    beats = [step for bar in bars for step in np.diff(bar.beats)]
    beats = beats or list(np.diff([bar.time for bar in bars]) / beats_per_bar)
    return 60 / float(np.median(beats)) if beats and np.median(beats) > 0 else None


def bars_in_seconds(reference: Performance, first: int, last: int) -> tuple[float, float] | None:
    """Their first time through. None if the reference has no such bars."""
    bars = [mark for mark in reference.landmarks if mark.is_bar]
    names = [bar.name for bar in bars]
    if str(first) not in names or str(last) not in names[(start := names.index(str(first))) :]:
        return None
    after = names.index(str(last), start) + 1
    return bars[start].time, bars[after].time if after < len(bars) else inf
