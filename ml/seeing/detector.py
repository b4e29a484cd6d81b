"""Finds hands anywhere in a picture, with YOLOv3."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from ml.seeing.skeleton import box_areas, shared_areas
from ml.types import Floats, Indices, Truths, UInt8
from ml.weights.runner import network

# The picture is scaled to each of these areas in pixels: for small hands, and for large ones.
AREAS = (100_000, 20_000)
COARSEST_STRIDE = 32
LEAST_CONFIDENCE = 0.15
# Two boxes are one hand when this much of the smaller lies in the other.
SAME_HAND_SHARE = 0.7


@dataclass(frozen=True)
class Detection:
    box: Floats
    confidence: float
    # Log-odds that it is a left hand.
    leftness: float
    wrong_shape: float
    pointing: Floats


def detect_hands(picture: UInt8) -> list[Detection]:
    """Likeliest first."""
    found = np.vstack([_candidates(picture, area) for area in AREAS])
    boxes, logits, directions = np.split(found, [4, 8], axis=1)
    confidences = expit(logits[:, 0])
    return [
        Detection(
            box=boxes[index],
            confidence=float(confidences[index]),
            leftness=float(logits[index, 1] - logits[index, 2]) / 2,
            wrong_shape=float(expit(logits[index, 3])),
            pointing=directions[index] / (np.hypot(*directions[index]) + 1e-9),
        )
        for index in suppress_overlaps(boxes, confidences)
    ]


def _candidates(picture: UInt8, area: int) -> Floats:
    size = np.array(picture.shape[1::-1])
    cells = np.round(size * np.sqrt(area / size.prod()) / COARSEST_STRIDE).clip(1, 64)
    scaled = cells.astype(int) * COARSEST_STRIDE
    boxes, logits, directions = (
        part[0] for part in network("detector")(_resized(picture, scaled)[None])
    )
    likely = expit(logits[:, 0]) > LEAST_CONFIDENCE
    return np.hstack(
        [boxes[likely] * np.tile(size / scaled, 2), logits[likely], directions[likely]]
    )


def _resized(picture: UInt8, size: Indices) -> UInt8:
    # Averaging by a whole factor is far quicker than by any other, and aliases little.
    doubled = cv2.resize(picture, (2 * size).tolist())
    return np.asarray(cv2.resize(doubled, size.tolist(), interpolation=cv2.INTER_AREA))


def suppress_overlaps(boxes: Floats, scores: Floats) -> Indices:
    """Non-maximum suppression: the boxes to keep, best first."""
    kept, rest = [], np.argsort(-scores)
    while len(rest):
        kept.append(rest[0])
        rest = rest[1:][~are_same_hand(boxes[rest[:1]], boxes[rest[1:]])[0]]
    return np.array(kept, np.intp)


def are_same_hand(first: Floats, second: Floats) -> Truths:
    """(n, 4) and (m, 4) boxes to (n, m) truths."""
    smaller = np.minimum(box_areas(first)[:, None], box_areas(second))
    return shared_areas(first, second) > SAME_HAND_SHARE * smaller
