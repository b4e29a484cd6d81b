"""A reference made of several things: a recording, a score, bar lines that a teacher tapped."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ml.alignment.chords import between
from ml.alignment.matching import Passage, Slot
from ml.alignment.notes import align
from ml.judging.evidence import has_piano, is_demanded
from ml.judging.hands import players_hands
from ml.text import gettext
from ml.types import Landmark, Note, Performance, Sound, UnusableFileError

SAME_NOTE_SECONDS = 0.06
MISMATCH = gettext("The score and the recording don't seem to be the same piece.")


def combined(parts: list[Performance]) -> Performance:
    """One score, one recording, or one of each."""
    scores = [part for part in parts if part.sound and part.sound.is_exact]
    recordings = [part for part in parts if not (part.sound and part.sound.is_exact)]
    if len(scores) > 1 or len(recordings) > 1:
        raise UnusableFileError(gettext("A reference is one recording, one score, or one of each."))
    return _score_as_played(scores[0], recordings[0]) if len(parts) == 2 else parts[0]


def corrected(
    reference: Performance, *, added: Sequence[Sequence[float]], removed: Sequence[Sequence[float]]
) -> Performance:
    """Each is an onset and a pitch. An added note replaces a doubtful one that was heard there."""
    if not (reference.sound and (added or removed)):
        return reference
    notes = list(reference.sound.notes)
    gone = {
        note: (onset, pitch)
        for onset, pitch in (*removed, *added)
        for note in between(notes, onset - SAME_NOTE_SECONDS, onset + SAME_NOTE_SECONDS)
        if note.pitch == pitch
    }
    plain = reference.sound.heard
    heard = {place: note for note, place in gone.items()}
    notes = [note for note in notes if note not in gone]
    for onset, pitch in added:
        # A person's timing is rough, so it joins any chord that is struck about then.
        near = between(plain, onset - SAME_NOTE_SECONDS, onset + SAME_NOTE_SECONDS)
        model = heard.get((onset, pitch)) or (
            replace(near[0], id=None, hand=None, finger=None)
            if near
            else Note(onset, onset + 0.3, 0, 64)
        )
        notes.append(replace(model, pitch=int(pitch), confidence=1.0))
    notes.sort(key=lambda note: (note.onset, note.pitch))
    return replace(reference, sound=replace(reference.sound, notes=tuple(notes)))


def check_usable(reference: Performance) -> None:
    has_notes = reference.sound and has_piano(reference.sound)
    if not (has_notes or (reference.sight and players_hands(reference.sight))):
        raise UnusableFileError(
            gettext("No piano was heard in this recording, and no hands were seen playing.")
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
