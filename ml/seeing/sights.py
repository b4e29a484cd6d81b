"""The hands of each frame, gathered into a Sight."""

from collections import deque
from typing import NamedTuple

import numpy as np

from ml.seeing.skeleton import JOINTS
from ml.types import Float32, Floats, Keyboard, Sight, Truths

# A hand's side is what most of this many of its frames around it say.
SIDE_VOTES = 91


class SeenHand(NamedTuple):
    track: int
    is_left: bool
    confidence: float
    wrong_shape: float
    # In pixels of the upright picture.
    points: Float32


class SeenFrame(NamedTuple):
    time: float
    size: tuple[int, int]
    brightness: float
    hands: list[SeenHand]


def sight_of(frames: deque[SeenFrame], keyboard: Keyboard | None) -> Sight:
    hands = [hand for frame in frames for hand in frame.hands]
    track, is_left, confidence, wrong_shape = (
        np.array([hand[:4] for hand in hands]).reshape(-1, 4).T
    )
    return Sight(
        *frames[-1].size,
        times=np.array([frame.time for frame in frames]),
        frame=np.repeat(np.arange(len(frames)), [len(frame.hands) for frame in frames]),
        is_left=_voted(is_left, track),
        points=np.array([hand.points for hand in hands], np.float32).reshape(-1, JOINTS, 3),
        confidence=confidence,
        wrong_shape=wrong_shape,
        track=track.astype(np.intp),
        keyboard=keyboard,
        brightness=float(np.median([frame.brightness for frame in frames])),
    )


def _voted(is_left: Floats, track: Floats) -> Truths:
    order, voted = np.argsort(track, kind="stable"), np.zeros(len(track), bool)
    for rows in np.split(order, np.flatnonzero(np.diff(track[order])) + 1):
        if len(rows):
            votes = np.convolve(is_left[rows] - 0.5, np.ones(SIDE_VOTES))
            voted[rows] = votes[SIDE_VOTES // 2 :][: len(rows)] > 0
    return voted
