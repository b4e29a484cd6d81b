"""What a take left out or went over again, each as one finding."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ml.alignment.matching import Passage, Slot
from ml.alignment.notes import Alignment
from ml.judging.evidence import is_demanded
from ml.judging.spans import runs
from ml.types import HEARD, Finding, Side, Truths

# A hand was left out if under this share of its notes sounded, and it has at least so many.
SILENT_HAND_SHARE, FEWEST_NOTES = 0.25, 8
# Music that was jumped over is a repeat if this share of its runs of chords was played elsewhere.
REPEAT_SHARE, RUN = 0.8, 3


@dataclass(frozen=True)
class Coverage:
    # The alignment without the notes of a hand that didn't play.
    alignment: Alignment
    # How much of the piece was attempted, from 0 to 1.
    share: float
    findings: list[Finding]


def judge_coverage(alignment: Alignment) -> Coverage:
    findings = _jumps_back(alignment.passages)
    visited = np.zeros(len(alignment.reference), bool)
    visited[[slot.chord for slot in alignment.slots]] = True
    sizes = np.array([sum(map(is_demanded, chord)) for chord in alignment.reference.notes])
    done = visited.copy()
    for start, end in runs(~visited):
        is_repeat = _is_repeat(alignment, visited, range(start, end))
        done[start:end] = is_repeat
        if sizes[start:end].sum():
            findings.append(_left_out(alignment, start, end, is_repeat=is_repeat))
    share = sizes[done].sum() / sizes.sum() if sizes.sum() else 1.0

    kept = []
    for passage in alignment.passages:
        if silent := _silent_hand(passage.slots):
            hand, resting = silent
            findings.append(_over(passage, "one_hand", hand=hand))
            slots = [
                slot
                for slot, rests in zip(passage.slots, resting, strict=True)
                if not rests or slot.played
            ]
            passage = replace(passage, slots=slots)
        kept.append(passage)
    attempted = replace(alignment, passages=kept)
    share *= _distinct_notes(attempted) / _distinct_notes(alignment)
    if abs(alignment.shift) >= 12:
        kind = "octave_too_high" if alignment.shift > 0 else "octave_too_low"
        findings.append(replace(_over(kept[0], kind), end=float(kept[-1].take_times[-1])))
    return Coverage(attempted, float(share), findings)


def _distinct_notes(alignment: Alignment) -> int:
    return len({(slot.chord, slot.wanted.pitch) for slot in alignment.slots})


def _over(passage: Passage, kind: str, *, hand: Side | None = None) -> Finding:
    start, end = passage.take_times[[0, -1]].tolist()
    return Finding(kind, start, end, hand=hand, reference_time=float(passage.reference_times[0]))


def _jumps_back(passages: list[Passage]) -> list[Finding]:
    return [
        Finding(
            "went_back" if after.chords[0] or before.chords[0] else "started_again",
            float(before.take_times[-1]),
            float(after.take_times[0]),
            reference_time=float(after.reference_times[0]),
        )
        for before, after in pairwise(passages)
        if after.chords[0] <= before.chords[-1]
    ]


def _left_out(alignment: Alignment, start: int, end: int, *, is_repeat: bool) -> Finding:
    before = [slot.time for slot in alignment.slots if slot.chord == start - 1]
    time = before[-1] if before else float(alignment.passages[0].take_times[0])
    if is_repeat:
        kind = "skipped_repeat"
    elif start == 0:
        kind = "started_late"
    else:
        kind = "stopped_early" if end == len(alignment.reference) else "skipped"
    place = end if kind == "started_late" else start
    return Finding(kind, time, time, reference_time=float(alignment.reference.times[place]))


def _is_repeat(alignment: Alignment, visited: Truths, gap: range) -> bool:
    chords = alignment.reference.notes
    if chords[0][0].id is not None:
        played = {slot.wanted.id for slot in alignment.slots}
        return bool(np.mean([chords[place][0].id in played for place in gap]) >= REPEAT_SHARE - 0.1)
    # Without a score, an ending that was left out can't be told from stopping early.
    if gap.stop == len(chords) or len(gap) < 4 * RUN:
        return False
    tops = [max(note.pitch for note in chord) for chord in chords]
    motifs = [tuple(tops[place : place + RUN]) for place in range(len(tops))]
    heard = {motifs[place] for place in np.flatnonzero(visited)}
    return bool(np.mean([motifs[place] in heard for place in gap]) >= REPEAT_SHARE)


def _silent_hand(slots: list[Slot]) -> tuple[Side, Truths] | None:
    """The hand that played alone, and which slots are the other's."""
    sounded = np.array(
        [slot.played is not None and slot.played.confidence >= HEARD for slot in slots]
    )
    if sounded.mean() > 0.85:
        return None
    if all(slot.wanted.hand for slot in slots):
        splits = [np.array([slot.wanted.hand == "left" for slot in slots])]
    else:
        pitches = np.array([slot.wanted.pitch for slot in slots])
        splits = [pitches < pitch for pitch in np.unique(pitches)]
    choices: list[tuple[Side, Truths]] = [("right", left) for left in splits]
    choices += [("left", ~left) for left in splits]
    hand, resting = max(choices, key=lambda choice: np.sum(choice[1] != sounded))
    if resting.sum() < FEWEST_NOTES or resting.all() or sounded[resting].mean() > SILENT_HAND_SHARE:
        return None
    if (resting & ~sounded).sum() < 0.7 * (~sounded).sum():
        return None
    # Where the hands share keys, the silent hand's notes reach across the split.
    return hand, resting if slots[0].wanted.hand else resting | ~sounded
