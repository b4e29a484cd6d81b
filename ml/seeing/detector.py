"""Finds hands anywhere in a picture, with YOLOv3."""

from dataclasses import dataclass

import cv2
import numpy as np

from ml.seeing.skeleton import box_areas, shared_areas
from ml.types import Floats, Indices, Truths, UInt8
from ml.weights.runner import chance, network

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
    size, scaled, found = np.array(picture.shape[1::-1]), picture, []
    for area in AREAS:
        cells = np.round(size * np.sqrt(area / size.prod()) / COARSEST_STRIDE).clip(1, 64)
        scaled = _resized(scaled, cells.astype(int) * COARSEST_STRIDE)
        found.append(_candidates(scaled, size))
    boxes, logits, directions = np.split(np.vstack(found), [4, 8], axis=1)
    confidences = chance(logits[:, 0])
    return [
        Detection(
            box=boxes[index],
            confidence=float(confidences[index]),
            leftness=float(logits[index, 1] - logits[index, 2]) / 2,
            wrong_shape=float(chance(logits[index, 3])),
            pointing=directions[index] / (np.hypot(*directions[index]) + 1e-9),
        )
        for index in suppress_overlaps(boxes, confidences)
    ]


def _candidates(scaled: UInt8, size: Indices) -> Floats:
    boxes, logits, directions = (part[0] for part in network("detector")(scaled[None]))
    likely = np.flatnonzero(chance(logits[:, 0]) > LEAST_CONFIDENCE)
    stretch = np.tile(size / scaled.shape[1::-1], 2)
    return np.hstack([boxes[likely] * stretch, logits[likely], directions[likely]])


def _resized(picture: UInt8, size: Indices) -> UInt8:
    # Averaging by two is far quicker than by any other factor, and what is left aliases little.
    while (picture.shape[1::-1] >= 1.8 * size).all():
        picture = np.asarray(
            cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        )
    return np.asarray(cv2.resize(picture, size.tolist()))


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
