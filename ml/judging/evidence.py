"""How sure we must be before a note is held against a pupil."""

from collections.abc import Sequence

import numpy as np

from ml.alignment.chords import between
from ml.alignment.matching import Passage, Slot
from ml.types import HEARD, Note, Sound

# A note that was heard in the teacher's recording is demanded only from this confidence up.
TO_DEMAND = 0.8
# A note that was heard in the take is called extra, or wrong, only from this confidence up.
TO_CALL_EXTRA, TO_CALL_WRONG = 0.8, 0.6
# Overtones and noise are often heard as notes, so one that may be either needs more.
TO_CALL_EXTRA_IF_SUSPECT = 0.95
# Semitones up to a note's strongest overtones.
OVERTONES = (12, 19, 24, 28, 31, 36)
TOGETHER_SECONDS = 0.06
# So many unsure spare notes this near a sure one suggest that it is noise too.
NOISY_SECONDS, NOISY_NOTES = 2.0, 2
# A spot is too murky to call a note missed if so many of its neighbours on each side were faint.
NEIGHBOURS, FAINT_NEIGHBOURS = 10, 2
# A note is drowned by one that is this much louder, in MIDI velocity, and at most this much older.
DROWNING_VELOCITY, DROWNING_SECONDS = 20, 0.5
RINGING_SECONDS, LONGEST_ORNAMENT_SECONDS = 1.5, 8


def is_demanded(wanted: Note) -> bool:
    return wanted.confidence >= TO_DEMAND


def has_piano(sound: Sound) -> bool:
    """Talk and thumps give a few doubtful notes; a piano gives many sure ones."""
    sure = sum(map(is_demanded, sound.notes))
    return sure >= (1 if sound.is_exact else max(4, 0.25 * len(sound.heard)))


class Evidence:
    """What the two recordings can show about one passage."""

    def __init__(self, passage: Passage, take: Sound, reference: Sound, *, shift: int) -> None:
        self.passage, self.take, self.reference, self.shift = passage, take, reference, shift
        traces = [
            (slot.time, slot.played.confidence < HEARD) for slot in passage.slots if slot.played
        ]
        self._trace_times, self._is_faint = np.array(traces).reshape(-1, 2).T

    def excuses(self, spare: Note) -> bool:
        """It may be in the teacher's recording after all, or it is part of an ornament."""
        time, pitch = (
            float(self.passage.to_reference(np.array(spare.onset))),
            spare.pitch - self.shift,
        )
        notes, is_exact = self.reference.notes, self.reference.is_exact
        reach = 0.5 if is_exact else 0.12
        if any(
            note.pitch == pitch and not is_demanded(note)
            for note in between(notes, time - reach, time + reach)
        ):
            return True
        return is_exact and any(
            note.is_ornamented and abs(note.pitch - pitch) <= 2 and time < note.offset + 0.1
            for note in between(notes, time - LONGEST_ORNAMENT_SECONDS, time + 0.3)
        )

    def shows_extra(self, spare: Note) -> bool:
        around = between(
            self.passage.spare, spare.onset - NOISY_SECONDS, spare.onset + NOISY_SECONDS
        )
        is_noisy = sum(note.confidence < TO_CALL_EXTRA for note in around) >= NOISY_NOTES
        is_suspect = is_noisy or _is_overtone(spare.pitch, self._struck_at(spare.onset))
        return spare.confidence >= (TO_CALL_EXTRA_IF_SUSPECT if is_suspect else TO_CALL_EXTRA)

    def shows_missed(self, slot: Slot) -> bool:
        """Would we have heard it, had it been played?"""
        if self.take.is_exact:
            return True
        pitch, together = slot.wanted.pitch + self.shift, self._struck_at(slot.time)
        return not (
            _is_overtone(pitch, together)
            or (together and self._is_ringing(pitch, slot.time))
            or self._is_drowned(slot.wanted)
            or self._is_murky(slot.time)
        )

    def _struck_at(self, time: float) -> list[Note]:
        near = between(self.take.notes, time - TOGETHER_SECONDS, time + TOGETHER_SECONDS)
        return [note for note in near if note.confidence >= TO_CALL_WRONG]

    def _is_ringing(self, pitch: int, time: float) -> bool:
        return any(
            note.pitch == pitch and note.confidence >= HEARD and note.offset > time + 0.1
            for note in between(self.take.notes, time - RINGING_SECONDS, time)
        )

    def _is_drowned(self, wanted: Note) -> bool:
        recent = between(
            self.reference.notes, wanted.onset - DROWNING_SECONDS, wanted.onset + TOGETHER_SECONDS
        )
        return any(note.velocity >= wanted.velocity + DROWNING_VELOCITY for note in recent)

    def _is_murky(self, time: float) -> bool:
        middle = int(self._trace_times.searchsorted(time))
        return (
            self._is_faint[max(0, middle - NEIGHBOURS) : middle + NEIGHBOURS].sum()
            >= FAINT_NEIGHBOURS
        )


def _is_overtone(pitch: int, struck_together: Sequence[Note]) -> bool:
    return any(pitch - note.pitch in OVERTONES for note in struck_together)
