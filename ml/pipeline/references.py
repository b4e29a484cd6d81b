"""A reference made of several things: a recording, a score, bar lines that a teacher tapped."""

from dataclasses import replace

import numpy as np

from ml.alignment.matching import Passage, Slot
from ml.alignment.notes import align
from ml.judging.evidence import has_piano, is_demanded
from ml.judging.hands import players_hands
from ml.types import Landmark, Note, Performance, Sound, UnusableFileError

MISMATCH = "The score and the recording don't seem to be the same piece."


def combined(parts: list[Performance]) -> Performance:
    """One score, one recording, or one of each."""
    scores = [part for part in parts if part.sound and part.sound.is_exact]
    recordings = [part for part in parts if not (part.sound and part.sound.is_exact)]
    if len(scores) > 1 or len(recordings) > 1:
        raise UnusableFileError("A reference is one recording, one score, or one of each.")
    return _score_as_played(scores[0], recordings[0]) if len(parts) == 2 else parts[0]


def check_usable(reference: Performance) -> None:
    has_notes = reference.sound and has_piano(reference.sound)
    if not (has_notes or (reference.sight and players_hands(reference.sight))):
        raise UnusableFileError(
            "No piano was heard in this recording, and no hands were seen playing."
        )


def _score_as_played(score: Performance, recording: Performance) -> Performance:
    """The score's notes and bars, on the recording's clock and as far as it goes."""
    assert score.sound
    if not recording.sound or recording.sound.is_silent:
        # Without sound, nothing ties the picture to the score.
        return score
    alignment = align(recording.sound, score.sound) if recording.sound.heard else None
    if not alignment:
        raise UnusableFileError(MISMATCH)
    notes: list[Note] = []
    bars: list[Landmark] = []
    reached = len(alignment.reference)
    # Backwards, so that where the teacher went over something again, the last try stands.
    for passage in reversed(alignment.passages):
        if slots := [slot for slot in passage.slots if slot.chord < reached]:
            reached = slots[0].chord
            notes += _retimed_notes(slots, passage)
            bars += _retimed_bars(score.landmarks, slots, passage)
    sound = Sound(tuple(sorted(notes, key=lambda note: (note.onset, note.pitch))), is_exact=True)
    return replace(recording, sound=sound, landmarks=tuple(sorted(bars, key=lambda bar: bar.time)))


def _retimed_notes(slots: list[Slot], passage: Passage) -> list[Note]:
    heard = [
        (slot.time, slot.played.velocity)
        for slot in slots
        if slot.played and is_demanded(slot.played)
    ]
    times, levels = np.array(heard or [(slot.time, slot.wanted.velocity) for slot in slots]).T
    velocities = np.interp([slot.time for slot in slots], times, levels)
    offsets = passage.to_take(np.array([slot.wanted.offset for slot in slots]))
    return [
        replace(slot.wanted, onset=slot.time, offset=float(offset), velocity=round(velocity))
        for slot, offset, velocity in zip(slots, offsets, velocities, strict=True)
    ]


def _retimed_bars(
    bars: tuple[Landmark, ...], slots: list[Slot], passage: Passage
) -> list[Landmark]:
    first, last = slots[0].wanted.onset, slots[-1].wanted.onset
    return [
        replace(
            bar,
            time=float(passage.to_take(np.array(bar.time))),
            beats=tuple(passage.to_take(np.array(bar.beats)).tolist()),
        )
        for bar in bars
        if bar.time <= last and bar.beats[-1] > first
    ]
