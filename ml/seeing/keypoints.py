"""Finds the joints in crops of hands, with G-HRNet and DARK."""

from dataclasses import dataclass

import numpy as np

from ml.seeing.crops import HEATMAP_STRIDE, WRONG_SIDE_SHARE, Crop
from ml.seeing.dark import decode_dark
from ml.seeing.skeleton import JOINTS
from ml.types import Floats, UInt8
from ml.weights.runner import chance, network

# The network learnt that most crops show a right hand, which is no evidence about this one.
RIGHT_HAND_PRIOR = np.log((1 - WRONG_SIDE_SHARE) / WRONG_SIDE_SHARE)
# The heatmaps' mean peak: as on crops with no hand, and as where joints are within 7% of its size.
SHARPNESS = (0.022, 0.075)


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
    run = network("keypoints")
    side = run.shapes[0][1]
    heatmaps, depths, verdicts = run(np.stack([crop.cut(picture, side=side) for crop in crops]))
    points = np.dstack([decode_dark(heatmaps, stride=HEATMAP_STRIDE), depths * side])
    cells = heatmaps.reshape(len(crops), JOINTS, -1)
    peaks = 1 / np.exp(cells - cells.max(axis=2, keepdims=True)).sum(axis=2)
    confidences = chance(verdicts[:, 0]) * np.interp(peaks.mean(axis=1), SHARPNESS, [0, 1])
    return [
        Joints(
            crop.to_picture(joints, side=side),
            confidence=float(confidence),
            leftness=float(is_right - RIGHT_HAND_PRIOR) * (1 if crop.mirrored else -1),
        )
        for crop, joints, confidence, is_right in zip(
            crops, points, confidences, verdicts[:, 1], strict=True
        )
    ]
