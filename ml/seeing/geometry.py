"""Angles and proportions of (..., 21, 3) joints, which don't depend on the camera or the side."""

import numpy as np

from ml.seeing.skeleton import CHAINS, FINGERS, KNUCKLES, TIPS, WRIST
from ml.types import Floats

LONG_FINGERS = FINGERS[1:4]


def unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)


def _dot(first: Floats, second: Floats) -> Floats:
    return np.sum(first * second, axis=-1)


def _angles(first: Floats, second: Floats) -> Floats:
    return np.arccos(_dot(first, second).clip(-1, 1))


def joint_angles(points: Floats) -> Floats:
    """(..., 19) radians: each finger's three bends, then the four spreads between fingers."""
    bones = unit(np.diff(points[..., CHAINS, :], axis=-2))
    bends = _angles(bones[..., :-1, :], bones[..., 1:, :])
    spreads = _angles(bones[..., :-1, 1, :], bones[..., 1:, 1, :])
    return np.concatenate([bends.reshape(*points.shape[:-2], 15), spreads], axis=-1)


def pitch_angles(points: Floats, *, looks_left: bool) -> Floats:
    """(..., 5, 3) radians by which the bone beyond each joint dips below the palm's plane."""
    palmwards = unit(np.cross(_knuckle_row(points), _palm(points))) * (-1 if looks_left else 1)
    bones = unit(np.diff(points[..., FINGERS, :], axis=-2))
    return np.arcsin(_dot(bones, -palmwards[..., None, None, :]).clip(-1, 1))


def palm_length(points: Floats) -> Floats:
    return np.linalg.norm(_palm(points), axis=-1) + 1e-9


def straightness(points: Floats) -> Floats:
    """(..., 3) knuckle to tip over the finger's length, for the long fingers: 1 is straight."""
    fingers = points[..., LONG_FINGERS, :]
    reach = np.linalg.norm(fingers[..., -1, :] - fingers[..., 0, :], axis=-1)
    return reach / (np.linalg.norm(np.diff(fingers, axis=-2), axis=-1).sum(axis=-1) + 1e-9)


def stretch(points: Floats) -> Floats:
    """From the thumb's tip to the little finger's, in lengths of the palm."""
    span = points[..., TIPS[0], :] - points[..., TIPS[-1], :]
    return np.linalg.norm(span, axis=-1) / palm_length(points)


def side_on(points: Floats) -> Floats:
    """1 when the camera looks along the row of knuckles, and 0 when it looks across it."""
    return np.abs(_knuckle_row(points)[..., 2])


def end_on(points: Floats) -> Floats:
    """0 when the hand points across the picture, and 1 when it points at the camera or away."""
    return np.abs(unit(points[..., TIPS[1:4], :].mean(axis=-2) - points[..., WRIST, :])[..., 2])


def upwards(points: Floats) -> Floats:
    """Away from the keys, in a view from the side: the phone and the knuckles are both level."""
    up = unit(np.cross(_knuckle_row(points), [1.0, 0, 0]))
    return up * -np.sign(up[..., 1:2])


def rises(points: Floats) -> tuple[Floats, Floats]:
    """(..., 3) radians above level: from the wrist to each long finger's knuckle, and beyond."""
    up = upwards(points)[..., None, :]
    knuckles = points[..., LONG_FINGERS[:, 0], :]
    palms, fingers = (
        knuckles - points[..., [WRIST], :],
        points[..., LONG_FINGERS[:, 1], :] - knuckles,
    )
    return np.pi / 2 - _angles(unit(palms), up), np.pi / 2 - _angles(unit(fingers), up)


def _palm(points: Floats) -> Floats:
    return points[..., KNUCKLES[1], :] - points[..., WRIST, :]


def _knuckle_row(points: Floats) -> Floats:
    return unit(points[..., KNUCKLES[-1], :] - points[..., KNUCKLES[0], :])
