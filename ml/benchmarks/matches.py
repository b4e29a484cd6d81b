"""Scores found notes against true ones."""

from collections.abc import Sequence

import numpy as np
from mir_eval.transcription import match_notes

from ml.hearing.spectrum import hertz

# Onset and pitch.
Stroke = tuple[float, int]


def hits(true: Sequence[Stroke], found: Sequence[Stroke], *, within: float) -> int:
    def intervals_and_hertz(strokes: Sequence[Stroke]) -> tuple[np.ndarray, np.ndarray]:
        onsets, pitches = np.array(strokes, float).reshape(-1, 2).T
        return np.column_stack([onsets, onsets + 1]), hertz(pitches)

    return len(
        match_notes(
            *intervals_and_hertz(true),
            *intervals_and_hertz(found),
            onset_tolerance=within,
            offset_ratio=None,
        )
    )


def f1(pairs: Sequence[tuple[Sequence[Stroke], Sequence[Stroke]]], *, within: float) -> float:
    """Over all the (true, found) pairs together."""
    right = sum(hits(true, found, within=within) for true, found in pairs)
    return 2 * right / sum(len(true) + len(found) for true, found in pairs)
