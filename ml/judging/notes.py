"""Wrong, semitone-off, missed and extra notes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ml.alignment.chords import between
from ml.alignment.matching import Passage, Slot
from ml.alignment.notes import Alignment
from ml.judging.blame import blamed
from ml.judging.evidence import TO_CALL_WRONG, Evidence, is_demanded
from ml.types import Finding, Measure, Note, Sound, Verdict

# A spare note stands in for a missed one if it is this near in time and in pitch.
INSTEAD_SECONDS, INSTEAD_SEMITONES = 0.2, 7
# A listener minds a wrong key most, and a note left out of a chord least.
COSTS = {"wrong_note": 1.0, "semitone_slip": 1.0, "missed_note": 0.6, "extra_note": 0.4}
INNER_NOTE_COST = 0.25
# The score falls this many points for each wrong note in a hundred.
STEEPNESS = 2.5


def judge_notes(alignment: Alignment, take: Sound, reference: Sound) -> Verdict:
    findings: list[Finding] = []
    # The last try at each place is the one that counts.
    costs: dict[tuple[int, int], float] = {}
    last_tries: dict[tuple[int, int], Finding | None] = {}
    for passage in alignment.passages:
        mistakes, extras = _mistakes(Evidence(passage, take, reference, shift=alignment.shift))
        findings += [*mistakes.values(), *extras]
        for slot in passage.slots:
            if slot.played or slot in mistakes:
                costs[slot.chord, slot.wanted.pitch] = _cost(slot, mistakes.get(slot), alignment)
                last_tries[slot.chord, slot.wanted.pitch] = mistakes.get(slot)
    added = COSTS["extra_note"] * sum(finding.kind == "extra_note" for finding in findings)
    score = 100 * max(0, 1 - (sum(costs.values()) + added) / max(1, len(costs))) ** STEEPNESS
    charged = {finding: costs[place] for place, finding in last_tries.items() if finding}
    charges = [
        charged.get(found, COSTS["extra_note"] * (found.kind == "extra_note")) for found in findings
    ]
    findings = blamed(findings, charges, score=score, total=0)
    if abs(alignment.shift) == 1:
        # The piano is out of tune, so name the keys that were pressed and not the pitches heard.
        findings = [_lowered(finding, alignment.shift) for finding in findings]
    details: dict[str, object] = {"judged": len(costs), "right": list(costs.values()).count(0)}
    return Measure(score, details=details), findings


def _mistakes(evidence: Evidence) -> tuple[dict[Slot, Finding], list[Finding]]:
    """What went wrong with wanted notes, and the extra ones."""
    passage, shift = evidence.passage, evidence.shift
    spare = [note for note in passage.spare if not evidence.excuses(note)]
    empty = [slot for slot in passage.slots if not slot.played and is_demanded(slot.wanted)]
    instead = dict(_stand_ins(empty, spare, shift))
    mistakes = {
        slot: _mistake(slot, instead.get(slot), shift)
        for slot in empty
        if slot in instead or evidence.shows_missed(slot)
    }
    used = set(instead.values())
    return mistakes, [
        _extra(note, passage) for note in spare if note not in used and evidence.shows_extra(note)
    ]


def _cost(slot: Slot, mistake: Finding | None, alignment: Alignment) -> float:
    if not mistake:
        return 0
    is_inner = any(note.pitch > slot.wanted.pitch for note in alignment.reference.notes[slot.chord])
    return INNER_NOTE_COST if mistake.kind == "missed_note" and is_inner else COSTS[mistake.kind]


def _stand_ins(empty: list[Slot], spare: list[Note], shift: int) -> Iterator[tuple[Slot, Note]]:
    """Nearest in pitch first."""
    pairs = [
        (abs(note.pitch - shift - slot.wanted.pitch), abs(note.onset - slot.time), slot, note)
        for slot in empty
        for note in between(spare, slot.time - INSTEAD_SECONDS, slot.time + INSTEAD_SECONDS)
        if note.confidence >= TO_CALL_WRONG
    ]
    used: set[Slot | Note] = set()
    for semitones, _, slot, note in sorted(pairs, key=lambda pair: pair[:2]):
        if 0 < semitones <= INSTEAD_SEMITONES and not used & {slot, note}:
            used |= {slot, note}
            yield slot, note


def _mistake(slot: Slot, played: Note | None, shift: int) -> Finding:
    wanted, expected = slot.wanted, slot.wanted.pitch + shift
    missed = Finding(
        "missed_note",
        slot.time,
        slot.time,
        expected=expected,
        hand=wanted.hand,
        reference_time=wanted.onset,
        note_id=wanted.id,
    )
    if not played:
        return missed
    kind = "semitone_slip" if abs(played.pitch - expected) == 1 else "wrong_note"
    return replace(missed, kind=kind, time=played.onset, end=played.offset, pitch=played.pitch)


def _extra(note: Note, passage: Passage) -> Finding:
    reference_time = float(passage.to_reference(np.array(note.onset)))
    return Finding(
        "extra_note", note.onset, note.offset, pitch=note.pitch, reference_time=reference_time
    )


def _lowered(finding: Finding, semitones: int) -> Finding:
    pitch, expected = (key and key - semitones for key in (finding.pitch, finding.expected))
    return replace(finding, pitch=pitch, expected=expected)
