"""Tells the keyboard's octave, and a mirrored picture, by where the fingers are as notes sound."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ml.seeing.geometry import side_on
from ml.seeing.keys import OCTAVE, SYMMETRY, key_centres, places_on
from ml.seeing.skeleton import TIPS
from ml.types import Floats, Keyboard, Note, Sight

FULL_SIZE, LOWEST_END = 52, float(key_centres(21)) - 0.5
FEWEST_NOTES, MOST_NOTES = 6, 400
# In white keys, and as shares of the notes: on a finger, and more so than with any other numbering.
ON_A_KEY, LEAST_FIT, LEAST_LEAD = 0.6, 0.5, 0.08
# From further round towards its side, a lifted finger seems to lie on the next key.
MOST_SIDE_ON = 0.45


def numbered(sight: Sight, notes: Sequence[Note]) -> Sight:
    """In a mirrored picture, each hand gets its true side."""
    if not (keyboard := sight.keyboard):
        return sight
    is_from_above = len(sight.frame) and np.median(side_on(sight.points)) < MOST_SIDE_ON
    if is_from_above and (
        found := _by_notes(sight, keyboard, notes[:: 1 + len(notes) // MOST_NOTES])
    ):
        return replace(sight, keyboard=found, is_left=sight.is_left != found.is_mirrored)
    if keyboard.high - keyboard.low == FULL_SIZE and (LOWEST_END - keyboard.low) % OCTAVE == 0:
        return replace(sight, keyboard=_moved(keyboard, LOWEST_END - keyboard.low))
    return sight


def tip_places(sight: Sight, keyboard: Keyboard) -> Floats:
    """(rows, 5, 2) places on the keys."""
    return places_on(keyboard, sight.times[sight.frame], sight.points[:, TIPS, :2])


def _by_notes(sight: Sight, keyboard: Keyboard, notes: Sequence[Note]) -> Keyboard | None:
    if len(notes) < FEWEST_NOTES:
        return None
    frames = sight.times.searchsorted([note.onset for note in notes])
    starts, ends = sight.frame.searchsorted([frames, frames + 1])
    along = tip_places(sight, keyboard)[..., 0]
    seen = [
        (along[start:end].ravel(), key_centres(note.pitch))
        for note, start, end in zip(notes, starts, ends, strict=True)
        if end > start
    ]
    if len(seen) < FEWEST_NOTES:
        return None
    shifts = OCTAVE * np.arange(-14, 15)
    fits = np.mean(
        [
            (np.abs(np.add.outer([tips, 2 * SYMMETRY - tips], shifts) - key) < ON_A_KEY).any(axis=1)
            for tips, key in seen
        ],
        axis=0,
    )
    # Five fingers on five keys fit either way round, so a mirror has to be shown.
    is_mirrored = fits[1].max() > fits[0].max() + LEAST_LEAD
    second, best = np.sort(fits[int(is_mirrored)])[-2:]
    if best < LEAST_FIT or best - second < LEAST_LEAD:
        return None
    if is_mirrored:
        low, high = 2 * SYMMETRY - keyboard.high, 2 * SYMMETRY - keyboard.low
        keyboard = Keyboard(
            keyboard.times, keyboard.corners[:, [1, 0, 3, 2]], low, high, is_mirrored=True
        )
    return _moved(keyboard, float(shifts[fits[int(is_mirrored)].argmax()]))


def _moved(keyboard: Keyboard, shift: float) -> Keyboard:
    return replace(keyboard, low=keyboard.low + shift, high=keyboard.high + shift, is_numbered=True)
