"""Wrong, semitone-off, missed and extra notes."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ml.alignment.matching import Passage, Slot
from ml.alignment.notes import Alignment
from ml.judging import evidence
from ml.types import HEARD, Finding, Measure, Note, Sound, Verdict

# A spare note stands in for a missed one if it is this near in time and in pitch.
INSTEAD_SECONDS, INSTEAD_SEMITONES = 0.2, 7
TOGETHER_SECONDS = 0.06
# A spot is too murky to call a note missed if so many of its neighbours on each side were faint.
NEIGHBOURS, FAINT_NEIGHBOURS = 10, 2
# So many unsure spare notes this near a sure one suggest that it is noise too.
NOISY_SECONDS, NOISY_NOTES = 2.0, 2
# A listener minds a wrong key most, and a note left out of a chord least.
COSTS = {"wrong_note": 1.0, "semitone_slip": 1.0, "missed_note": 0.6, "extra_note": 0.4}
INNER_NOTE_COST = 0.25
# The score falls this many points for each wrong note in a hundred.
STEEPNESS = 2.5


def judge_notes(alignment: Alignment, take: Sound, reference: Sound) -> Verdict:
    findings: list[Finding] = []
    # The last try at each place is the one that counts.
    counted: dict[tuple[int, int], float] = {}
    extras = 0
    for passage in alignment.passages:
        spare = [
            note
            for note in passage.spare
            if not _is_excused(note, passage, reference, alignment.shift)
        ]
        is_murky = _murkiness(passage)
        empty = [
            slot for slot in passage.slots if not slot.played and evidence.is_demanded(slot.wanted)
        ]
        mistakes = {
            slot: _mistake(slot, note, alignment.shift)
            for slot, note in _stand_ins(empty, spare, alignment.shift)
        }
        mistakes |= {
            slot: _mistake(slot, None, alignment.shift)
            for slot in empty
            if slot not in mistakes
            and not is_murky(slot.time)
            and _would_be_heard(slot, take, alignment.shift)
        }
        named = {(finding.time, finding.pitch) for finding in mistakes.values()}
        added = [
            _extra(note, passage)
            for note in spare
            if (note.onset, note.pitch) not in named and _is_sure(note, take, passage)
        ]
        counted |= {
            (slot.chord, slot.wanted.pitch): _cost(slot, mistakes.get(slot), alignment)
            for slot in passage.slots
            if slot.played or slot in mistakes
        }
        findings += [*mistakes.values(), *added]
        extras += len(added)
    mistake_rate = (sum(counted.values()) + COSTS["extra_note"] * extras) / max(1, len(counted))
    score = 100 * max(0, 1 - mistake_rate) ** STEEPNESS
    if abs(alignment.shift) == 1:
        # The piano is out of tune, so name the keys that were pressed and not the pitches heard.
        findings = [_lowered(finding, alignment.shift) for finding in findings]
    return Measure(
        score, details={"judged": len(counted), "right": list(counted.values()).count(0)}
    ), findings


def _cost(slot: Slot, mistake: Finding | None, alignment: Alignment) -> float:
    if not mistake:
        return 0
    is_inner = any(note.pitch > slot.wanted.pitch for note in alignment.reference.notes[slot.chord])
    return INNER_NOTE_COST if mistake.kind == "missed_note" and is_inner else COSTS[mistake.kind]


def _between(notes: Sequence[Note], start: float, end: float) -> Sequence[Note]:
    return notes[
        slice(*(bisect_left(notes, time, key=lambda note: note.onset) for time in (start, end)))
    ]


def _struck_with(time: float, sound: Sound) -> list[Note]:
    near = _between(sound.notes, time - TOGETHER_SECONDS, time + TOGETHER_SECONDS)
    return [note for note in near if note.confidence >= evidence.TO_CALL_WRONG]


def _is_excused(note: Note, passage: Passage, reference: Sound, shift: int) -> bool:
    """It may be in the teacher's recording after all, or it is part of an ornament."""
    time, pitch = float(passage.to_reference(np.array(note.onset))), note.pitch - shift
    if any(
        other.pitch == pitch
        and not evidence.is_demanded(other)
        and (reference.is_exact or abs(other.onset - time) < 0.12)
        for other in _between(reference.notes, time - 0.5, time + 0.5)
    ):
        return True
    return any(
        other.is_ornamented and abs(other.pitch - pitch) <= 2 and time < other.offset + 0.1
        for other in _between(reference.notes, time - 8 * reference.is_exact, time + 0.3)
    )


def _is_sure(note: Note, take: Sound, passage: Passage) -> bool:
    around = _between(passage.spare, note.onset - NOISY_SECONDS, note.onset + NOISY_SECONDS)
    is_noisy = sum(other.confidence < evidence.TO_ACCUSE for other in around) >= NOISY_NOTES
    is_suspect = is_noisy or evidence.is_overtone(note.pitch, _struck_with(note.onset, take))
    return note.confidence >= (evidence.TO_ACCUSE_IF_SUSPECT if is_suspect else evidence.TO_ACCUSE)


def _would_be_heard(slot: Slot, take: Sound, shift: int) -> bool:
    """A note can hide in the overtones of one below it, or in its own last stroke's ringing."""
    if take.is_exact:
        return True
    pitch = slot.wanted.pitch + shift
    is_ringing = any(
        note.pitch == pitch and note.confidence >= HEARD and note.offset > slot.time + 0.1
        for note in _between(take.notes, slot.time - 1.5, slot.time)
    )
    together = _struck_with(slot.time, take)
    return not (together and is_ringing) and not evidence.is_overtone(pitch, together)


def _murkiness(passage: Passage) -> Callable[[float], bool]:
    """Where right notes were only just heard, one that wasn't may well have been played."""
    traces = [(slot.time, slot.played.confidence < HEARD) for slot in passage.slots if slot.played]
    times, is_faint = np.array(traces).reshape(-1, 2).T

    def is_murky(time: float) -> bool:
        middle = int(times.searchsorted(time))
        return is_faint[max(0, middle - NEIGHBOURS) : middle + NEIGHBOURS].sum() >= FAINT_NEIGHBOURS

    return is_murky


def _stand_ins(empty: list[Slot], spare: list[Note], shift: int) -> Iterator[tuple[Slot, Note]]:
    """Nearest in pitch first."""
    pairs = [
        (abs(note.pitch - shift - slot.wanted.pitch), abs(note.onset - slot.time), slot, note)
        for slot in empty
        for note in _between(spare, slot.time - INSTEAD_SECONDS, slot.time + INSTEAD_SECONDS)
        if note.confidence >= evidence.TO_CALL_WRONG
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
