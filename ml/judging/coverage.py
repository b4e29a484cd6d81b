"""What a take left out or went over again, each as one finding."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ml.alignment.matching import Passage, Slot
from ml.alignment.notes import Alignment
from ml.judging.blame import blamed
from ml.judging.evidence import is_demanded
from ml.judging.spans import runs
from ml.types import HEARD, SIDES, Finding, Note, Side, Truths

# A hand was left out if under this share of its notes sounded, and it has at least so many.
SILENT_HAND_SHARE, FEWEST_NOTES = 0.25, 6
# Music that was jumped over is a repeat if this share of its runs of chords was played elsewhere.
REPEAT_SHARE, RUN = 0.8, 3
LEAVING_OUT = ("one_hand", "started_late", "stopped_early", "skipped")


@dataclass(frozen=True)
class Coverage:
    # The alignment without the notes of a hand that didn't play.
    alignment: Alignment
    # How much of the piece was attempted, from 0 to 1.
    share: float
    findings: list[Finding]


@dataclass(frozen=True)
class OneHand:
    """One hand played alone: by the score's staves, or on its side of a split in the keyboard."""

    hand: Side
    split: int | None

    def rests(self, note: Note) -> bool:
        is_left = note.hand == "left" if self.split is None else note.pitch < self.split
        return is_left != (self.hand == "left")


def judge_coverage(alignment: Alignment) -> Coverage:
    findings = _jumps_back(alignment.passages)
    kept, solos = [], []
    for passage in alignment.passages:
        if solo := _one_hand(passage.slots):
            solos.append(solo)
            if any(is_demanded(slot.wanted) and solo.rests(slot.wanted) for slot in passage.slots):
                findings.append(_over(passage, "one_hand", hand=solo.hand))
            # Without staves, the silent hand's notes may lie on either side of the split.
            slots = [
                slot
                for slot in passage.slots
                if slot.played or not (solo.split or solo.rests(slot.wanted))
            ]
            passage = replace(passage, slots=slots)
        kept.append(passage)
    attempted = replace(alignment, passages=kept)

    chords = alignment.reference.notes
    visited = np.zeros(len(chords), bool)
    visited[[slot.chord for slot in alignment.slots]] = True
    done = visited.copy()
    for start, end in runs(~visited):
        done[start:end] = is_repeat = _is_repeat(alignment, visited, range(start, end))
        left_out = [note for chord in chords[start:end] for note in chord if is_demanded(note)]
        if left_out and not any(all(map(solo.rests, left_out)) for solo in solos):
            findings.append(_left_out(alignment, start, end, is_repeat=is_repeat))
    sizes = np.array([sum(map(is_demanded, chord)) for chord in chords])
    share = (
        sizes[done].sum() / sizes.sum() * _distinct_notes(attempted) / _distinct_notes(alignment)
    )

    if abs(alignment.shift) >= 12:
        kind = "octave_too_high" if alignment.shift > 0 else "octave_too_low"
        findings.append(replace(_over(kept[0], kind), end=float(kept[-1].take_times[-1])))
    charges = [finding.kind in LEAVING_OUT for finding in findings]
    return Coverage(attempted, float(share), blamed(findings, charges, score=100 * share, total=0))


def _distinct_notes(alignment: Alignment) -> int:
    return (
        len(
            {
                (slot.chord, slot.wanted.pitch)
                for slot in alignment.slots
                if is_demanded(slot.wanted)
            }
        )
        or 1
    )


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


def _one_hand(slots: list[Slot]) -> OneHand | None:
    sounded = np.array(
        [slot.played is not None and slot.played.confidence >= HEARD for slot in slots]
    )
    has_staves = all(slot.wanted.hand for slot in slots)
    if sounded.mean() > 0.85 and not has_staves:
        return None
    splits = [None] if has_staves else sorted({slot.wanted.pitch for slot in slots})
    choices = {
        solo: np.array([solo.rests(slot.wanted) for slot in slots])
        for solo in (OneHand(hand, split) for hand in SIDES for split in splits)
    }
    solo, resting = max(choices.items(), key=lambda choice: np.sum(choice[1] != sounded))
    if resting.sum() < FEWEST_NOTES or resting.all() or sounded[resting].mean() > SILENT_HAND_SHARE:
        return None
    return solo if (resting & ~sounded).sum() >= 0.7 * (~sounded).sum() else None
