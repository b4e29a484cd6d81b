"""Angles and proportions of (..., 21, 3) joints, which don't depend on the camera or the side."""

import numpy as np

from ml.seeing.skeleton import CHAINS, FINGERS, KNUCKLES, WRIST
from ml.types import Floats


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def _angles(first: Floats, second: Floats) -> Floats:
    return np.arccos(np.sum(first * second, axis=-1).clip(-1, 1))


def joint_angles(points: Floats) -> Floats:
    """(..., 19) radians: each finger's three bends, then the four spreads between fingers."""
    bones = _unit(np.diff(points[..., CHAINS, :], axis=-2))
    bends = _angles(bones[..., :-1, :], bones[..., 1:, :])
    spreads = _angles(bones[..., :-1, 1, :], bones[..., 1:, 1, :])
    return np.concatenate([bends.reshape(*points.shape[:-2], 15), spreads], axis=-1)


def straightness(points: Floats) -> Floats:
    """Knuckle to tip over the finger's length, for the three long fingers: 1 is straight."""
    fingers = points[..., FINGERS[1:4], :]
    reach = np.linalg.norm(fingers[..., -1, :] - fingers[..., 0, :], axis=-1)
    length = np.linalg.norm(np.diff(fingers, axis=-2), axis=-1).sum(axis=-1)
    return reach.sum(axis=-1) / (length.sum(axis=-1) + 1e-9)


def stretch(points: Floats) -> Floats:
    """From the thumb's tip to the little finger's, in lengths of the palm."""
    palm = np.linalg.norm(points[..., KNUCKLES[1], :] - points[..., WRIST, :], axis=-1)
    return np.linalg.norm(
        points[..., FINGERS[0, -1], :] - points[..., FINGERS[-1, -1], :], axis=-1
    ) / (palm + 1e-9)


def side_on(points: Floats) -> Floats:
    """1 when the camera looks along the row of knuckles, and 0 when it looks across it."""
    return np.abs(_unit(points[..., KNUCKLES[-1], :] - points[..., KNUCKLES[0], :])[..., 2])
