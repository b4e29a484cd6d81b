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
        others = (other.points for other in tracks if other is not track)
        box = box_in_picture(track.points, *picture.shape[1::-1])
        if (box[2:] - box[:2]).min() > SMALLEST_PIXELS and not (
            any(is_on(track, other) for other in kept)
            or any(_is_reflection_of(track.points, other, picture) for other in others)
        ):
            kept.append(track)
    return kept


def is_on(track: Track, other: Track) -> bool:
    """Crossed hands share a box, but not their joints."""
    other_box = hand_box(other.points)
    apart = np.hypot(*(track.points - other.points)[:, :2].mean(axis=0))
    return bool(
        apart < 0.25 * (other_box[2:] - other_box[:2]).max()
        and are_same_hand(hand_box(track.points)[None], other_box[None]).item()
    )


def _is_reflection_of(points: Floats, other: Floats, picture: UInt8) -> bool:
    """It is the dimmer of two hands that point at each other."""
    ours, theirs = pointing(points), pointing(other)
    if ours @ theirs > 0:
        return False
    way = (other - points)[:, :2].mean(axis=0)
    if min(way @ ours, -way @ theirs) < 0.6 * np.hypot(*way):
        return False
    return _brightness(points, picture) < REFLECTED * _brightness(other, picture)


def _brightness(points: Floats, picture: UInt8) -> float:
    x, y = points[:, :2].clip(0, np.array(picture.shape[1::-1]) - 1).astype(int).T
    return float(np.median(picture[y, x].max(axis=1)))
