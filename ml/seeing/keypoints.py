"""Finds the joints in crops of hands, with G-HRNet and DARK."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ml.seeing.crops import CROP_SIZE, HEATMAP_STRIDE, WRONG_SIDE_SHARE, Crop
from ml.seeing.dark import decode_dark
from ml.types import Floats, UInt8
from ml.weights.runner import network

# The network learnt that most crops show a right hand, which is no evidence about this one.
RIGHT_HAND_PRIOR = np.log((1 - WRONG_SIDE_SHARE) / WRONG_SIDE_SHARE)


@dataclass(frozen=True)
class Joints:
    points: Floats
    presence: float
    # Log-odds that it is a left hand.
    leftness: float


def find_joints(picture: UInt8, crops: list[Crop]) -> list[Joints]:
    """All the crops go through the network as one batch."""
    if not crops:
        return []
    heatmaps, depths, verdicts = network("keypoints")(
        np.stack([crop.cut(picture) for crop in crops])
    )
    points = np.dstack([decode_dark(heatmaps, stride=HEATMAP_STRIDE), depths * CROP_SIZE])
    return [
        Joints(
            crop.to_picture(joints),
            presence=float(expit(present)),
            leftness=float(is_right - RIGHT_HAND_PRIOR) * (1 if crop.mirrored else -1),
        )
        for crop, joints, (present, is_right) in zip(crops, points, verdicts, strict=True)
    ]
