"""One hand as it is followed: where it is going, its steadied joints, and which side it is."""

import math
from dataclasses import dataclass, field

import numpy as np

from ml.seeing.crops import Crop
from ml.seeing.keypoints import Joints
from ml.types import Floats

# A new track soon changes its mind about its side, and an old one slowly.
SIDE_MEMORY_SECONDS = 0.4, 3.0
# The One Euro filter's cut-off in Hz: at rest, and added for each hand's length a second.
RESTING_HERTZ, HERTZ_PER_SPEED, SPEED_HERTZ = 1.0, 14.0, 2.5
# Movement is carried on for no longer than this, as the hand may have turned back.
FORESIGHT_SECONDS = 0.04


@dataclass(eq=False)
class Track:
    points: Floats
    confidence: float
    leftness: float
    wrong_shape: float
    is_left: bool
    number: int = -1
    unconfirmed_searches: int = 0
    age: float = 0.0
    # Of each joint, in pixels a second.
    velocity: Floats = field(default_factory=lambda: np.zeros(3))

    def next_crop(self, seconds: float) -> Crop:
        onward = np.atleast_2d(self.velocity).mean(axis=0) * min(seconds, FORESIGHT_SECONDS)
        return Crop.around(self.points + onward, mirrored=self.is_left)

    def move_to(self, joints: Joints, seconds: float) -> None:
        """A still joint is smoothed much, and a moving one hardly at all."""
        step = joints.points - self.points
        self.velocity = self.velocity + _share(SPEED_HERTZ, seconds) * (
            step / seconds - self.velocity
        )
        size = np.ptp(joints.points[:, :2], axis=0).max() + 1
        speeds = np.linalg.norm(self.velocity, axis=1, keepdims=True) / size
        self.points = self.points + _share(RESTING_HERTZ + HERTZ_PER_SPEED * speeds, seconds) * step
        self.confidence = joints.confidence
        self.age += seconds
        memory = min(SIDE_MEMORY_SECONDS[0] + self.age / 2, SIDE_MEMORY_SECONDS[1])
        self.weigh_side(joints.leftness, share=1 - math.exp(-seconds / memory))

    def weigh_side(self, leftness: float, *, share: float) -> None:
        self.leftness += share * (leftness - self.leftness)


def _share(hertz: Floats | float, seconds: float) -> Floats:
    return 1 - np.exp(-2 * np.pi * np.asarray(hertz) * seconds)
