"""Loud and soft, relative to the rest of the take; and legato against staccato."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np
from scipy.ndimage import median_filter

from ml.alignment.matching import Passage, Slot
from ml.alignment.notes import Alignment
from ml.judging.blame import blamed
from ml.judging.evidence import is_demanded
from ml.judging.spans import runs
from ml.text import gettext
from ml.types import Finding, Measure, Note, Verdict

SMOOTHING_CHORDS = 7
# In MIDI velocity: the least that a reference must vary, what goes unnoticed, and what is a fault.
LEAST_RANGE, TOLERANCE, FAULT = 12, 5, 17
LASTING_CHORDS = 6
# Shares of the time to the next note.
DETACHED, JOINED = 0.5, 0.9

NO_CONTRAST = gettext(
    "The reference stays at one loudness, so there is no loud and soft to compare."
)
NO_TOUCH = gettext(
    "Every note of this take has the same loudness, so the keyboard doesn't record touch."
)
TOO_FEW_NOTES = gettext("Too few notes were played to compare loud and soft.")


def judge_dynamics(alignment: Alignment) -> Verdict:
    tunes = [_top_notes(passage) for passage in alignment.passages]
    findings = [finding for tune in tunes for finding in _touch(tune)]
    tune = [pair for part in tunes for pair in part]
    if len(tune) < 2 * SMOOTHING_CHORDS:
        return Measure(reason=TOO_FEW_NOTES), findings
    velocities = np.array([[slot.wanted.velocity, note.velocity] for slot, note in tune], float).T
    wanted, played = median_filter(velocities, (1, SMOOTHING_CHORDS), mode="mirror")
    if np.ptp(np.percentile(wanted, [5, 95])) < LEAST_RANGE:
        return Measure(reason=NO_CONTRAST), findings
    if not np.ptp(velocities[1]):
        return Measure(reason=NO_TOUCH), findings
    # A phone's gain control narrows the range, and a bright piano widens it.
    wanted, played = wanted - wanted.mean(), played - played.mean()
    excess = played - np.clip(played @ wanted / (wanted @ wanted), 0.6, 1.6) * wanted
    losses, charges = (
        np.interp(np.abs(excess), [TOLERANCE, 1.5 * FAULT], [0, 1]),
        [0.0] * len(findings),
    )
    for kind, sign in (("too_loud", 1), ("too_soft", -1)):
        for start, end in runs(sign * excess > FAULT, at_least=LASTING_CHORDS):
            findings.append(_finding(kind, tune[start][0], tune[end - 1][0]))
            charges.append(losses[start:end].sum())
    score = float(100 * (1 - losses.mean()))
    return Measure(score), blamed(findings, charges, score=score, total=losses.sum())


def _finding(kind: str, first: Slot, last: Slot) -> Finding:
    return Finding(
        kind, first.time, last.time, reference_time=first.wanted.onset, note_id=first.wanted.id
    )


def _top_notes(passage: Passage) -> list[tuple[Slot, Note]]:
    chords = (list(chord) for _, chord in groupby(passage.slots, lambda slot: slot.chord))
    tops = (max(chord, key=lambda slot: slot.wanted.pitch) for chord in chords)
    return [
        (slot, slot.played)
        for slot in tops
        if slot.played and is_demanded(slot.played) and is_demanded(slot.wanted)
    ]


def _touch(tune: list[tuple[Slot, Note]]) -> Iterator[Finding]:
    def held(note: Note, following: Note) -> float:
        return (note.offset - note.onset) / max(following.onset - note.onset, 0.01)

    steps = list(pairwise(tune))
    wanted = np.array([held(slot.wanted, after.wanted) for (slot, _), (after, _) in steps])
    played = np.array([held(note, after) for (_, note), (_, after) in steps])
    # In quick notes the room's echo fills the gaps, and a repeated key has to come up.
    is_clear = np.array(
        [
            after.onset - note.onset > 0.25 and after.pitch != note.pitch
            for (_, note), (_, after) in steps
        ],
        bool,
    )
    # A note that rings on well past the next is the pedal's doing, and says nothing of the finger.
    faults = {
        "too_detached": (wanted > JOINED) & (wanted < 1.3) & (played < DETACHED),
        "too_joined": (wanted < DETACHED) & (played > JOINED) & (played < 1.3),
    }
    for kind, is_fault in faults.items():
        for start, end in runs(is_fault & is_clear, at_least=4):
            yield _finding(kind, tune[start][0], tune[end][0])
