"""Notes that were struck together."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.types import Floats, Note

TOGETHER_SECONDS = 0.045


def between(notes: Sequence[Note], start: float, end: float) -> Sequence[Note]:
    """`notes` are in order of onset."""
    first, last = (bisect_left(notes, time, key=lambda note: note.onset) for time in (start, end))
    return notes[first:last]


@dataclass(frozen=True)
class Chords:
    times: Floats
    notes: list[list[Note]]

    @classmethod
    def of(cls, notes: Sequence[Note]) -> Self:
        """`notes` are in order of onset. A key that two voices share counts once."""
        groups: list[dict[int, Note]] = []
        first = notes[0] if notes else None
        for note in notes:
            assert first
            is_apart = note.written != first.written or note.onset - first.onset > TOGETHER_SECONDS
            if is_apart or not groups:
                first = note
                groups.append({})
            kept = groups[-1].setdefault(note.pitch, note)
            if note.confidence > kept.confidence:
                groups[-1][note.pitch] = note
        chords = [list(group.values()) for group in groups]
        return cls(
            np.array([sum(note.onset for note in chord) / len(chord) for chord in chords]), chords
        )

    def __len__(self) -> int:
        return len(self.notes)
