"""Where each key lies. Places are (along, into): white keys from the middle of middle C, and
from 0 at the keys' front edge to 1 at their back."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ml.types import Floats, Keyboard, Truths

OCTAVE = 7
BLACK = (1, 3, 6, 8, 10)
IN_OCTAVE = np.array([0, 0.42, 1, 1.58, 2, 3, 3.38, 4, 4.5, 5, 5.62, 6])
# The black keys read the same backwards about D.
SYMMETRY = 1.0


def key_centres(pitches: ArrayLike) -> Floats:
    octave, step = np.divmod(np.asarray(pitches, np.intp), 12)
    return (octave - 5) * OCTAVE + IN_OCTAVE[step]


def is_black(pitches: ArrayLike) -> Truths:
    return np.isin(np.asarray(pitches) % 12, BLACK)


def white_key_at(along: float) -> int:
    octave, step = divmod(round(along), OCTAVE)
    return 60 + 12 * octave + IN_OCTAVE.tolist().index(step)


def outline(low: float, high: float) -> Floats:
    """The places of a keyboard's corners."""
    return np.array([[low, 0], [high, 0], [high, 1], [low, 1]], float)


def transformed(matrix: Floats, points: Floats) -> Floats:
    """(..., 2) points through a homography."""
    mapped = points @ matrix[:, :2].T + matrix[:, 2]
    return mapped[..., :2] / mapped[..., 2:]


def places_on(keyboard: Keyboard, times: Floats, pixels: Floats) -> Floats:
    """(n, points, 2) pixels, seen at n times, as places on the keys."""
    looks = np.round(np.interp(times, keyboard.times, np.arange(len(keyboard.times)))).astype(int)
    corners = outline(keyboard.low, keyboard.high).astype(np.float32)
    matrices = np.array(
        [
            cv2.getPerspectiveTransform(seen, corners)
            for seen in np.ascontiguousarray(keyboard.corners, np.float32)
        ]
    )[looks]
    mapped = pixels @ matrices[:, :, :2].transpose(0, 2, 1) + matrices[:, None, :, 2]
    return mapped[..., :2] / mapped[..., 2:]
