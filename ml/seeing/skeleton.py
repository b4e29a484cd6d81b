"""The 21 joints: the wrist, then thumb to little finger, each from base to tip."""

import numpy as np

from ml.types import Floats

JOINTS = 21
WRIST = 0
FINGERS = np.arange(1, JOINTS).reshape(5, 4)
# Each finger's joints, with the wrist before them.
CHAINS = np.column_stack([np.full(5, WRIST), FINGERS])
KNUCKLES = FINGERS[1:, 0]
TIPS = FINGERS[:, 3]
# The flesh around the joints, as a share of the hand's size.
FLESH = 0.09
# Each joint's weight in the way from the wrist to the middle of the fingers' first bones.
_TOWARDS_FINGERS = np.isin(np.arange(JOINTS), FINGERS[1:, :2]) / 8 - (np.arange(JOINTS) == WRIST)


def hand_box(points: Floats) -> Floats:
    """x0, y0, x1, y1 around the whole hand, given its (..., 21, 2+) joints."""
    low, high = points[..., :2].min(axis=-2), points[..., :2].max(axis=-2)
    margin = FLESH * (high - low).max(axis=-1, keepdims=True)
    return np.concatenate([low - margin, high + margin], axis=-1)


def box_in_picture(points: Floats, width: int, height: int) -> Floats:
    return hand_box(points).clip(0, [width, height, width, height])


def pointing(points: Floats) -> Floats:
    """The unit vector in the picture from the wrist towards the fingers."""
    towards = _TOWARDS_FINGERS @ points[:, :2]
    return towards / (np.hypot(*towards) + 1e-9)


def box_areas(boxes: Floats) -> Floats:
    return np.clip(boxes[..., 2:] - boxes[..., :2], 0, None).prod(axis=-1)


def shared_areas(first: Floats, second: Floats) -> Floats:
    """(n, 4) and (m, 4) boxes to the (n, m) areas that they have in common."""
    low = np.maximum(first[:, None, :2], second[:, :2])
    high = np.minimum(first[:, None, 2:], second[:, 2:])
    return box_areas(np.concatenate([low, high], axis=-1))


def overlaps(first: Floats, second: Floats) -> Floats:
    """Intersection over union, (n, m)."""
    shared = shared_areas(first, second)
    return shared / (box_areas(first)[:, None] + box_areas(second) - shared + 1e-9)
