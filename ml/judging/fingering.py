"""The pupil's fingers against the score's or the teacher's, and strokes that sweep sideways."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import median_filter

from ml.alignment.matching import Slot
from ml.judging.blame import blamed
from ml.judging.spans import runs
from ml.judging.touches import Fingertips, Touch, fingertips
from ml.text import gettext
from ml.types import HEARD, SIDES, Finding, Measure, Note, Performance, Side, Verdict

FEWEST_COMPARED = 5
# One finger can be misread. It is a finding only if, of so many notes around it, another differs.
NEIGHBOURS = 2
# A tip that slides this many white keys while its key goes down sweeps, on so many notes in a row.
SWEEP_SECONDS, SWEEP, SWEPT_NOTES = (-0.03, 0.17), 0.33, 5
# Among many more quick notes than this, the held ones are phrase ends, where the hand moves off.
MOST_NOTES_PER_HELD = 2
FROM_ABOVE = gettext(
    "Fingering shows only from above. Film down onto the keys, with both hands in view."
)
NOTHING_TO_COMPARE = gettext(
    "The score has no fingering for these notes, and the reference doesn't show the teacher's."
)
TOO_FEW = gettext(
    "Too few notes showed plainly which finger played them. Film from nearer, straight above."
)


def judge_fingering(slots: Sequence[Slot], take: Performance, reference: Performance) -> Verdict:
    if not (tips := fingertips(take.sight)):
        return Measure(reason=FROM_ABOVE), []
    right = [
        (slot.wanted, slot.played)
        for slot in slots
        if slot.played and slot.played.confidence >= HEARD
    ]
    wanted, played = [pair[0] for pair in right], [pair[1] for pair in right]
    used, advised = tips.touches(played), _advised(wanted, reference)
    details: dict[str, object] = {
        "fingers": [
            {"time": note.onset, "pitch": note.pitch, "hand": touch.hand, "finger": touch.finger}
            for note, touch in zip(played, used, strict=True)
            if touch
        ]
    }
    findings = [found for side in SIDES for found in _sweeps(side, played, used, tips)]
    compared = differing = 0
    for side in SIDES:
        rows = [
            (note, mine, theirs, goal)
            for note, mine, theirs, goal in zip(played, used, advised, wanted, strict=True)
            if mine and theirs and mine.hand == theirs.hand == side
        ]
        differs = np.array([mine != theirs for _, mine, theirs, _ in rows], bool)
        for place in np.flatnonzero(differs):
            if differs[max(0, place - NEIGHBOURS) : place + NEIGHBOURS + 1].sum() > 1:
                findings.append(_wrong_finger(*rows[place]))
                differing += 1
        compared += len(rows)
    if compared < FEWEST_COMPARED:
        reason = TOO_FEW if sum(map(bool, advised)) >= FEWEST_COMPARED else NOTHING_TO_COMPARE
        return Measure(reason=reason, details=details), [
            found for found in findings if not found.expected_finger
        ]
    score = 100 * (1 - differing / compared)
    findings = blamed(
        findings, [bool(found.expected_finger) for found in findings], score=score, total=0
    )
    return Measure(score, details=details | {"compared": compared}), findings


def _advised(wanted: list[Note], reference: Performance) -> list[Touch | None]:
    """What the teacher's video shows comes before what the score prints."""
    tips = fingertips(reference.sight)
    shown = tips.touches(wanted) if tips else [None] * len(wanted)
    return [
        touch or (Touch(note.hand, note.finger) if note.hand and note.finger else None)
        for note, touch in zip(wanted, shown, strict=True)
    ]


def _wrong_finger(played: Note, used: Touch, advised: Touch, wanted: Note) -> Finding:
    return Finding(
        "wrong_fingering",
        played.onset,
        played.offset,
        pitch=played.pitch,
        hand=used.hand,
        finger=used.finger,
        expected_finger=advised.finger,
        reference_time=wanted.onset,
        note_id=wanted.id,
    )


def _sweeps(
    side: Side, played: list[Note], used: list[Touch | None], tips: Fingertips
) -> Iterator[Finding]:
    """Only notes that are held, and not followed at once: on the rest a finger may be leaving."""
    own = [
        (note, touch.finger)
        for note, touch in zip(played, used, strict=True)
        if touch and touch.hand == side
    ]
    onsets = np.array([note.onset for note, _ in own])
    following = np.append(onsets, np.inf)[np.sort(onsets).searchsorted(onsets + 0.05)]
    held = [
        (note, finger)
        for (note, finger), after in zip(own, following, strict=True)
        if min(note.offset, after) - note.onset > SWEEP_SECONDS[1] + 0.05
    ]
    if len(held) < SWEPT_NOTES:
        return
    times, fingers = (
        np.array([note.onset for note, _ in held]),
        np.array([finger for _, finger in held]),
    )
    before, after = (
        tips.at(side, times + since)[np.arange(len(held)), fingers - 1, 0]
        for since in SWEEP_SECONDS
    )
    slides = np.nan_to_num(after - before)
    for start, end in runs(
        np.abs(median_filter(slides, SWEPT_NOTES, mode="mirror")) > SWEEP, at_least=SWEPT_NOTES
    ):
        between = np.count_nonzero((onsets >= times[start]) & (onsets <= times[end - 1]))
        if between > MOST_NOTES_PER_HELD * (end - start):
            continue
        worst = int(fingers[start + np.abs(slides[start:end]).argmax()])
        yield Finding(
            "sideways_stroke", float(times[start]), held[end - 1][0].offset, hand=side, finger=worst
        )
