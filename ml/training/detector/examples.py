"""Pictures of any scale with hands anywhere, often cut off, and what each anchor should say."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator
from scipy.cluster.vq import kmeans

from ml.seeing.skeleton import box_areas, hand_box, pointing
from ml.training.detector.network import ANCHORS, STRIDES
from ml.training.hand_examples import Pictures
from ml.training.pictures import Example, LabelledHand, recoloured
from ml.types import Floats, UInt8

SIZE = 192
MOST_HANDS = 6
# Of a hand's box. Less than the first is no hand; up to the second, either answer will do.
SHOWN_SHARES = (0.1, 0.27)
ANCHOR_RATIO = 1.6
# The log of each set's scale, from the one at which its pictures just fill the input.
ZOOMS = {
    "wide_shots": (0, 0.4),
    "close_shots": (-0.7, 0.25),
    "photos": (-0.7, 0.25),
    "backgrounds": (-0.3, 0.9),
}
# A row of labels: box, is it plainly there, left, right, wrong shape, direction. NaN is unknown.
LABEL_WIDTH = 10


def _anchor_table() -> Floats:
    """For each of the network's outputs: its cell's centre, its stride and its anchor."""
    return np.array(
        [
            [(column + 0.5) * stride, (row + 0.5) * stride, stride, *anchor]
            for stride, anchors in zip(STRIDES, ANCHORS, strict=True)
            for anchor in anchors
            for row in range(SIZE // stride)
            for column in range(SIZE // stride)
        ],
        np.float32,
    )


ANCHOR_TABLE = _anchor_table()


class Sources(Pictures):
    def sample(self, name: str, rng: Generator) -> tuple[UInt8, Floats]:
        turns = name in ("photos", "backgrounds")
        return sample(getattr(self, name), rng, zoom=ZOOMS[name], turns=turns)


def sample(
    examples: Sequence[Example], rng: Generator, *, zoom: tuple[float, float], turns: bool = False
) -> tuple[UInt8, Floats]:
    """A picture and (MOST_HANDS, LABEL_WIDTH) labels."""
    picture, labels = _framed(examples, rng, zoom, turns)
    if rng.random() < 0.3:
        # Another picture takes over one side: more hands, and hands that end at a hard edge.
        other, more = _framed(examples, rng, zoom, turns)
        axis, edge = int(rng.integers(2)), int(rng.integers(SIZE // 4, SIZE * 3 // 4))
        picture.swapaxes(0, 1 - axis)[edge:] = other.swapaxes(0, 1 - axis)[edge:]
        before, after = np.array([[0, 0, SIZE, SIZE]] * 2)
        before[2 + axis] = after[axis] = edge
        labels = np.vstack([_clipped(labels, before), _clipped(more, after)])
    else:
        labels = _clipped(labels, np.array([0, 0, SIZE, SIZE]))
    padding = np.full((MOST_HANDS, LABEL_WIDTH), np.nan)
    return picture, np.vstack([labels, padding])[:MOST_HANDS]


def _framed(
    examples: Sequence[Example], rng: Generator, zoom: tuple[float, float], turns: bool
) -> tuple[UInt8, Floats]:
    example = examples[int(rng.integers(len(examples)))]
    picture = example.picture()
    size = np.array(picture.shape[1::-1])
    scale = SIZE / size.min() * np.exp(rng.uniform(*zoom))
    if scale < 0.7:
        picture = np.asarray(cv2.blur(picture, (2, 2)))
    angle = rng.normal(0, 0.1) + (turns and rng.random() < 0.4) * rng.integers(4) * np.pi / 2
    linear = scale * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    if mirrored := rng.random() < 0.5:
        linear[0] *= -1
    shift = SIZE / 2 - linear @ (size / 2) + rng.uniform(-0.5, 0.5, 2) * np.abs(size * scale - SIZE)
    if example.hands and rng.random() < 0.3:
        shift += _towards_edge(_label(example.hands[0], linear, shift, mirrored), rng)
    fill = rng.uniform(0, 160, 3) * (rng.random() < 0.5)
    warped = cv2.warpAffine(
        picture, np.column_stack([linear, shift]), (SIZE, SIZE), borderValue=fill.tolist()
    )
    labels = np.array([_label(hand, linear, shift, mirrored) for hand in example.hands]).reshape(
        -1, LABEL_WIDTH
    )
    corners = np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * size @ linear.T + shift
    shown = np.concatenate([corners.min(axis=0), corners.max(axis=0)])
    return recoloured(np.asarray(warped), rng), _clipped(labels, shown)


def _towards_edge(label: Floats, rng: Generator) -> Floats:
    """The shift that puts a hand's wrist, or more of it, beyond the picture's edge."""
    towards = np.nan_to_num(label[8:]) + rng.normal(0, 0.2, 2)
    axis = int(np.abs(towards).argmax())
    hidden = rng.uniform(0, 0.65) * (label[2 + axis] - label[axis])
    shift = np.zeros(2)
    shift[axis] = -label[axis] - hidden if towards[axis] > 0 else SIZE - label[2 + axis] + hidden
    return shift


def _label(hand: LabelledHand, linear: Floats, shift: Floats, mirrored: bool) -> Floats:
    if hand.points is None:
        corners = hand.box[[[0, 1], [2, 3], [0, 3], [2, 1]]] @ linear.T + shift
        box, direction = (
            np.concatenate([corners.min(axis=0), corners.max(axis=0)]),
            np.full(2, np.nan),
        )
    else:
        points = hand.points[:, :2] @ linear.T + shift
        box, direction = hand_box(points), pointing(points)
    is_left = np.nan if hand.is_left is None else hand.is_left != mirrored
    is_faulty = np.nan if hand.is_faulty is None else hand.is_faulty
    return np.array([*box, 1, is_left, 1 - is_left, is_faulty, *direction])


def _clipped(labels: Floats, frame: Floats) -> Floats:
    """Column 4 carries the share of each hand that is still shown."""
    clipped = labels.copy()
    clipped[:, :4] = labels[:, :4].clip(np.tile(frame[:2], 2), np.tile(frame[2:], 2))
    clipped[:, 4] *= box_areas(clipped[:, :4]) / box_areas(labels[:, :4])
    return clipped[clipped[:, 4] > SHOWN_SHARES[0]]


def responsible_anchors(labels: Floats) -> Floats:
    """For each output, the row of `labels` that it should find, or -1."""
    owners = np.full(len(ANCHOR_TABLE), -1.0)
    for row in np.flatnonzero(labels[:, 4] > SHOWN_SHARES[1]):
        low, high = labels[row, :2], labels[row, 2:4]
        offsets = np.abs(ANCHOR_TABLE[:, :2] - (low + high) / 2).sum(axis=1)
        near = np.flatnonzero(offsets <= ANCHOR_TABLE[:, 2])
        misfit = np.abs(np.log((high - low) / ANCHOR_TABLE[near, 3:])).max(axis=1)
        owners[near[misfit <= max(np.log(ANCHOR_RATIO), misfit.min())]] = row
    return owners


def clustered_anchors(sources: Sources, rng: Generator) -> Floats:
    """Nine k-means centres of the boxes' sizes, smallest first."""
    labels = np.vstack([sources.sample(name, rng)[1] for name in ZOOMS for _ in range(1000)])
    boxes = labels[labels[:, 4] > SHOWN_SHARES[1], :4]
    centres = np.exp(kmeans(np.log(boxes[:, 2:] - boxes[:, :2]), 9, rng=rng)[0])
    return np.round(centres[centres.prod(axis=1).argsort()])
