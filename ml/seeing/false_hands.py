"""Tracks that follow no hand of their own: outside the picture, on another, or in a glossy lid."""

import numpy as np

from ml.seeing.detector import are_same_hand
from ml.seeing.skeleton import box_in_picture, hand_box, pointing
from ml.seeing.tracks import Track
from ml.types import Floats, UInt8

SMALLEST_PIXELS = 8
# A lid gives back at most this share of a hand's brightness.
REFLECTED = 0.75


def real_hands(tracks: list[Track], picture: UInt8) -> list[Track]:
    """Surest first."""
    kept: list[Track] = []
    for track in sorted(tracks, key=lambda track: -track.confidence):
        box = box_in_picture(track.points, *picture.shape[1::-1])
        if (box[2:] - box[:2]).min() > SMALLEST_PIXELS and not (
            any(is_on(track, other) for other in kept)
            or any(_is_reflection_of(track.points, other.points, picture) for other in tracks)
        ):
            kept.append(track)
    return kept


def is_on(track: Track, other: Track) -> bool:
    """Crossed hands share a box, but not their joints."""
    box, other_box = hand_box(track.points), hand_box(other.points)
    apart = np.linalg.norm(track.points[:, :2].mean(axis=0) - other.points[:, :2].mean(axis=0))
    return bool(
        are_same_hand(box[None], other_box[None]).item()
        and apart < 0.25 * (other_box[2:] - other_box[:2]).max()
    )


def _is_reflection_of(points: Floats, other: Floats, picture: UInt8) -> bool:
    """It is the dimmer of two hands that point at each other."""
    way = (other - points)[:, :2].mean(axis=0)
    way /= np.hypot(*way) + 1e-9
    if min(way @ pointing(points), -way @ pointing(other)) < 0.6:
        return False
    return _brightness(points, picture) < REFLECTED * _brightness(other, picture)


def _brightness(points: Floats, picture: UInt8) -> float:
    x, y = points[:, :2].clip(0, np.array(picture.shape[1::-1]) - 1).astype(int).T
    return float(np.median(picture[y, x].max(axis=1)))
