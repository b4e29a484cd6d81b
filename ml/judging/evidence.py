"""How sure we must be before a note is held against a pupil."""

from collections.abc import Iterable

from ml.types import Note, Sound

# A note that was heard in the teacher's recording is demanded only from this confidence up.
TO_DEMAND = 0.8
# A note that was heard in the take is called extra or wrong only from this confidence up.
TO_ACCUSE, TO_CALL_WRONG = 0.8, 0.6
# Semitones up to a note's strongest overtones.
OVERTONES = (12, 19, 24, 28, 31, 36)
# Overtones and noise are often heard as notes, so one that may be either needs more.
TO_ACCUSE_IF_SUSPECT = 0.95


def is_demanded(wanted: Note) -> bool:
    return wanted.confidence >= TO_DEMAND


def is_overtone(pitch: int, struck_together: Iterable[Note]) -> bool:
    return any(pitch - note.pitch in OVERTONES for note in struck_together)


def has_piano(sound: Sound) -> bool:
    """Talk and thumps give a few doubtful notes; a piano gives many sure ones."""
    sure = sum(map(is_demanded, sound.notes))
    return sure >= (1 if sound.is_exact else max(4, 0.25 * len(sound.heard)))
