"""Pairs the notes of one stretch of a take with the notes that were wanted there."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.alignment.chords import Chords
from ml.types import HEARD, Floats, Indices, Note

# A note may be this far from its chord and still be that note, or half way to the next chord.
NEAR_SECONDS, FARTHEST_SECONDS = 0.22, 0.7
# A faint trace of a note counts only where the note was due.
DOUBTFUL_SECONDS = 0.1


@dataclass(frozen=True)
class Slot:
    """A note of the reference, and what became of it."""

    wanted: Note
    chord: int
    # When it sounded or should have, in the take.
    time: float
    played: Note | None


@dataclass(frozen=True)
class Passage:
    """A stretch that was played straight through."""

    slots: list[Slot]
    # Heard notes that no slot took.
    spare: list[Note]
    # The chords whose time in the take is known, and their times in each.
    chords: Indices
    take_times: Floats
    reference_times: Floats

    def to_reference(self, times: Floats) -> Floats:
        return carried(times, self.take_times, self.reference_times)

    def to_take(self, times: Floats) -> Floats:
        return carried(times, self.reference_times, self.take_times)


def carried(times: Floats, source: Floats, target: Floats) -> Floats:
    """Interpolates, and goes on at the average pace beyond the ends."""
    pace = np.ptp(target) / np.ptp(source) if np.ptp(source) else 1
    return np.interp(times, source, target) + (times - np.clip(times, source[0], source[-1])) * pace


def match_passage(
    notes: Sequence[Note], reference: Chords, *, span: range, anchors: dict[int, float], shift: int
) -> Passage:
    """`anchors` says roughly when some of the reference's chords in `span` were played."""
    wanted = [(note, chord) for chord in span for note in reference.notes[chord]]
    places = np.array([chord for _, chord in wanted]) - span.start
    for _ in range(2):
        chords, take_times = _in_order(anchors)
        times = carried(
            reference.times[span.start : span.stop], reference.times[chords], take_times
        )
        gaps = np.diff(times, prepend=times[0] - 1, append=times[-1] + 1)
        reach = (np.maximum(gaps[1:], gaps[:-1]) * 0.6).clip(NEAR_SECONDS, FARTHEST_SECONDS)
        pairs = _pairs([note for note, _ in wanted], times[places], reach[places], notes, shift)
        onsets = defaultdict(list)
        for slot, played in pairs.items():
            if notes[played].confidence >= HEARD:
                onsets[wanted[slot][1]].append(notes[played].onset)
        # A chord with no right note keeps its anchor only if its stroke went to no other chord.
        taken = {round(onset, 1) for heard in onsets.values() for onset in heard}
        anchors = {chord: time for chord, time in anchors.items() if round(time, 1) not in taken}
        anchors |= {chord: sorted(heard)[(len(heard) - 1) // 2] for chord, heard in onsets.items()}
    chords, take_times = _in_order(anchors)
    times = carried(reference.times[span.start : span.stop], reference.times[chords], take_times)
    slots = [
        Slot(
            note,
            chord,
            float(times[chord - span.start]),
            notes[pairs[slot]] if slot in pairs else None,
        )
        for slot, (note, chord) in enumerate(wanted)
    ]
    used = set(pairs.values())
    # What sounds well before the first note or after the last isn't part of the playing.
    start, end = times[0] - FARTHEST_SECONDS, times[-1] + FARTHEST_SECONDS
    spare = [
        note
        for index, note in enumerate(notes)
        if index not in used and note.confidence >= HEARD and start < note.onset < end
    ]
    return Passage(slots, spare, chords, take_times, reference.times[chords])


def _in_order(anchors: dict[int, float]) -> tuple[Indices, Floats]:
    chords = np.array(sorted(anchors), np.intp)
    times = np.maximum.accumulate([anchors[chord] for chord in chords.tolist()])
    return chords, times + np.arange(len(chords)) * 1e-7


def _pairs(
    wanted: list[Note], due: Floats, reach: Floats, notes: Sequence[Note], shift: int
) -> dict[int, int]:
    """For each key, the assignment of strokes to slots that is nearest in time."""
    # Slow to load, and of no use to a command that only looks.
    from scipy.optimize import linear_sum_assignment

    pitches = np.array([note.pitch + shift for note in wanted])
    needs = np.array([note.confidence for note in wanted])
    played, onsets, sureness = np.array(
        [(note.pitch, note.onset, note.confidence) for note in notes]
    ).T
    pairs: dict[int, int] = {}
    for pitch in np.unique(pitches):
        slots, strokes = np.flatnonzero(pitches == pitch), np.flatnonzero(played == pitch)
        apart = np.abs(due[slots, None] - onsets[strokes])
        allowed = np.where(sureness[strokes] >= HEARD, reach[slots, None], DOUBTFUL_SECONDS)
        worth = (1 + sureness[strokes] + needs[slots, None] - apart / reach[slots, None]) * (
            apart <= allowed
        )
        for row, column in zip(*linear_sum_assignment(worth, maximize=True), strict=True):
            if worth[row, column] > 0:
                pairs[int(slots[row])] = int(strokes[column])
    return pairs
