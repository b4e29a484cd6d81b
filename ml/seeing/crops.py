"""The square that G-HRNet looks at: one hand, fingers up, mirrored to be a right hand."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from ml.seeing.skeleton import pointing
from ml.types import Floats, UInt8

# Of the shipped network. A school's tuned one may have another.
CROP_SIZE = 112
HEATMAP_STRIDE = 4
# The crop's side over the hand's, with room for the hand to move between frames.
MARGIN = 1.4
# This share of the crops that G-HRNet learns from are mirrored wrongly, so that it can tell.
WRONG_SIDE_SHARE = 0.2


@dataclass(frozen=True)
class Crop:
    centre: Floats
    size: float
    up: Floats
    mirrored: bool = False

    @classmethod
    def around(cls, points: Floats, *, mirrored: bool = False) -> Self:
        up = pointing(points)
        axes = np.array([[-up[1], up[0]], -up])
        turned = points[:, :2] @ axes.T
        low, high = turned.min(axis=0), turned.max(axis=0)
        return cls((low + high) / 2 @ axes, MARGIN * float((high - low).max()), up, mirrored)

    @property
    def _axes(self) -> Floats:
        """The crop's right and down, in the picture."""
        right = np.array([-self.up[1], self.up[0]])
        return np.array([-right if self.mirrored else right, -self.up])

    def to_crop(self, points: Floats) -> Floats:
        """(n, 3) picture pixels to crop pixels. Depth is scaled alike."""
        flat = (points[:, :2] - self.centre) @ self._axes.T
        middle = np.array([CROP_SIZE - 1, CROP_SIZE - 1, 0]) / 2
        return np.column_stack([flat, points[:, 2]]) * (CROP_SIZE / self.size) + middle

    def to_picture(self, points: Floats, *, side: int) -> Floats:
        """From the pixels of a cut with that side."""
        scaled = (points - [(side - 1) / 2, (side - 1) / 2, 0]) * (self.size / side)
        scaled[:, :2] = scaled[:, :2] @ self._axes + self.centre
        return scaled

    def cut(self, picture: UInt8, *, side: int = CROP_SIZE) -> UInt8:
        """Black beyond the picture's edge."""
        # Sampling a large hand at the crop's size would alias, so sample twice as finely.
        fine = side * (2 if self.size > 1.5 * side else 1)
        linear = self._axes * (fine / self.size)
        matrix = np.column_stack([linear, (fine - 1) / 2 - linear @ self.centre])
        cut = cv2.warpAffine(picture, matrix, (fine, fine))
        return np.asarray(cv2.resize(cut, (side, side), interpolation=cv2.INTER_AREA))
