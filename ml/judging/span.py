"""How far two fingers reach, and which of a piece's chords ask for more."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ml.alignment.chords import Chords
from ml.judging.touches import Touch, fingertips
from ml.text import gettext
from ml.types import SIDES, Note, Performance, Side, Sound

PAIRS = tuple(
    f"{hand}{first}-{second}" for hand in "LR" for first, second in combinations(range(1, 6), 2)
)
WIDEST_SEMITONES = 20
INTERVALS = (
    gettext("unison"),
    gettext("minor 2nd"),
    gettext("major 2nd"),
    gettext("minor 3rd"),
    gettext("major 3rd"),
    gettext("4th"),
    gettext("tritone"),
    gettext("5th"),
    gettext("minor 6th"),
    gettext("major 6th"),
    gettext("minor 7th"),
    gettext("major 7th"),
    gettext("octave"),
    gettext("minor 9th"),
    gettext("major 9th"),
    gettext("minor 10th"),
    gettext("major 10th"),
    gettext("11th"),
    gettext("augmented 11th"),
    gettext("12th"),
    gettext("minor 13th"),
)
SURE = 0.7
NOT_TWO_KEYS = gettext(
    "We didn't hear two keys. Hold the first one down, and then play the second."
)
MORE_THAN_TWO = gettext(
    "More than two keys were heard. Find your widest two first, and then record them."
)
TOO_WIDE = gettext("Those keys are too far apart for one hand. Use two fingers of the same hand.")


@dataclass(frozen=True)
class Span:
    semitones: int | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Stretch:
    pair: str
    semitones: int
    # One hand's part of a chord.
    notes: tuple[Note, ...]


def judge_span(sound: Sound | None) -> Span:
    notes = sound.heard if sound else []
    keys = {note.pitch for note in notes if note.confidence >= SURE}
    # A key is heard less surely over the one an octave below it.
    keys = keys if len(keys) > 1 else {note.pitch for note in notes}
    if len(keys) != 2:
        return Span(reason=NOT_TWO_KEYS if len(keys) < 2 else MORE_THAN_TWO)
    semitones = max(keys) - min(keys)
    return Span(semitones) if semitones <= WIDEST_SEMITONES else Span(reason=TOO_WIDE)


def stretches(reference: Performance) -> list[Stretch]:
    """Each chord's outer notes, as thumb and little finger; and any two whose fingers are known."""
    notes = reference.sound.heard if reference.sound else []
    tips = fingertips(reference.sight)
    touches = dict(zip(notes, tips.touches(notes), strict=True)) if tips and notes else {}
    return [
        stretch
        for chord in Chords.of(notes).notes
        for side, part in _by_hand(sorted(chord, key=lambda note: note.pitch), touches)
        for stretch in _within(side, part, touches)
    ]


def out_of_reach(asked: list[Stretch], spans: Mapping[str, int]) -> list[Stretch]:
    return [stretch for stretch in asked if stretch.semitones > spans.get(stretch.pair, np.inf)]


def _by_hand(
    chord: list[Note], touches: Mapping[Note, Touch | None]
) -> list[tuple[Side, list[Note]]]:
    sides = [note.hand or ((touch := touches.get(note)) and touch.hand) for note in chord]
    if all(sides):
        return [
            (side, [note for note, its in zip(chord, sides, strict=True) if its == side])
            for side in SIDES
        ]
    if len(chord) < 3:
        return []
    # The easiest way to share it out, so that no stretch is made up.
    pitches = [note.pitch for note in chord]
    split = min(
        range(1, len(chord)),
        key=lambda at: max(pitches[at - 1] - pitches[0], pitches[-1] - pitches[at]),
    )
    return [("left", chord[:split]), ("right", chord[split:])]


def _within(
    side: Side, part: list[Note], touches: Mapping[Note, Touch | None]
) -> Iterator[Stretch]:
    fingers = [touch.finger if (touch := touches.get(note)) else note.finger for note in part]
    for (low, first), (high, second) in combinations(zip(part, fingers, strict=True), 2):
        is_known = first and second and first != second
        if is_known or (low, high) == (part[0], part[-1]):
            pair = sorted((first or 0, second or 0)) if is_known else (1, 5)
            yield Stretch(
                f"{side[0].upper()}{pair[0]}-{pair[1]}", high.pitch - low.pitch, tuple(part)
            )
