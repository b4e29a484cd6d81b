"""Finds the joints in crops of hands, with G-HRNet and DARK."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from ml.seeing.crops import CROP_SIZE, HEATMAP_STRIDE, WRONG_SIDE_SHARE, Crop
from ml.seeing.dark import decode_dark
from ml.seeing.skeleton import JOINTS
from ml.types import Floats, UInt8
from ml.weights.runner import network

# The network learnt that most crops show a right hand, which is no evidence about this one.
RIGHT_HAND_PRIOR = np.log((1 - WRONG_SIDE_SHARE) / WRONG_SIDE_SHARE)
# The heatmaps' mean peak: as on crops with no hand, and as where joints are within 7% of its size.
SHARPNESS = (0.02, 0.07)


@dataclass(frozen=True)
class Joints:
    points: Floats
    # That a hand is there, and that its joints are where we say.
    confidence: float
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
    sharpness = softmax(heatmaps.reshape(len(crops), JOINTS, -1), axis=2).max(axis=2).mean(axis=1)
    return [
        Joints(
            crop.to_picture(joints),
            confidence=float(expit(present) * np.interp(sharp, SHARPNESS, [0, 1])),
            leftness=float(is_right - RIGHT_HAND_PRIOR) * (1 if crop.mirrored else -1),
        )
        for crop, joints, (present, is_right), sharp in zip(
            crops, points, verdicts, sharpness, strict=True
        )
    ]
