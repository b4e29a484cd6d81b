"""Crops as the tracker cuts them: a little off, now and then far off, mirrored or empty."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ml.seeing.crops import WRONG_SIDE_SHARE, Crop
from ml.seeing.skeleton import JOINTS, box_areas, shared_areas
from ml.training.hand_examples import Pictures
from ml.training.pictures import Example, LabelledHand, Split, cut_off, degraded, recoloured
from ml.types import Floats, UInt8

# The crop; its joints; how far to trust their places and depths; is a hand there, and a right one?
Sample = tuple[UInt8, Floats, Floats, Floats]


class Sources(Pictures):
    def __init__(self, split: Split, rng: Generator) -> None:
        super().__init__(split, rng)
        self.real_hands = [
            (photo, hand)
            for photo in self.photos
            for hand in photo.hands
            if hand.points is not None
        ]

    def rendered(self, rng: Generator) -> Sample:
        shot = self.close_shots[rng.integers(len(self.close_shots))]
        return crop_sample(shot, shot.hands[0], rng, trust=np.array([1.0, 1.0]))

    def real(self, rng: Generator) -> Sample:
        photo, hand = self.real_hands[rng.integers(len(self.real_hands))]
        return crop_sample(photo, hand, rng, trust=np.array([0.8, 0.15]))

    def empty(self, rng: Generator) -> Sample:
        """No hand in the middle, though often an arm, a face, or a hand at the edge."""
        while True:
            kinds: list[Sequence[Example]] = [self.photos, self.wide_shots, self.backgrounds]
            examples = kinds[rng.choice(3, p=[0.25, 0.5, 0.25])]
            example = examples[int(rng.integers(len(examples)))]
            picture = example.picture()
            size = len(picture) * rng.uniform(0.2, 0.8)
            centre = rng.uniform(0.05, 0.95, 2) * picture.shape[1::-1]
            middle = np.concatenate([centre - size / 3, centre + size / 3])[None]
            boxes = np.array([hand.box for hand in example.hands]).reshape(-1, 4)
            if (
                shared_areas(middle, boxes) < 0.12 * np.minimum(box_areas(boxes), box_areas(middle))
            ).all():
                crop = Crop(centre, size, _turned(np.array([0, -1.0]), rng.uniform(0, 7)))
                picture = recoloured(picture, rng)
                if rng.random() < 0.3:
                    # As often as for hands, or a black edge would come to mean a hand.
                    cut_off(picture, centre + rng.uniform(-0.35, 0.35, (JOINTS, 2)) * size, rng)
                cut = degraded(crop.cut(picture), rng)
                return cut, np.zeros((JOINTS, 3)), np.zeros(2), np.array([0, np.nan])


def crop_sample(example: Example, hand: LabelledHand, rng: Generator, *, trust: Floats) -> Sample:
    assert hand.points is not None
    is_wrong_side = rng.random() < (0.5 if hand.is_left is None else WRONG_SIDE_SHARE)
    exact = Crop.around(hand.points)
    picture = recoloured(example.picture(), rng)
    is_far_off = rng.random() < 0.22
    if is_cut_off := rng.random() < 0.25:
        cut_off(picture, hand.points, rng)
    if is_cut_off and rng.random() < 0.4:
        # What shows of the hand is taken for all of it, and the joints must lead back out.
        less = exact.size * rng.uniform(0, 0.35)
        exact = replace(exact, centre=exact.centre + exact.up * less * 0.4, size=exact.size - less)
    crop = Crop(
        exact.centre + exact.size * rng.normal(0, 0.09 if is_far_off else 0.045, 2),
        exact.size * np.exp(rng.normal(0, 0.2 if is_far_off else 0.08)),
        _turned(exact.up, rng.normal(0, 0.7 if is_far_off else 0.2)),
        mirrored=bool(hand.is_left) != is_wrong_side,
    )
    is_right = np.nan if hand.is_left is None else float(not is_wrong_side)
    return (
        degraded(crop.cut(picture), rng),
        crop.to_crop(hand.points),
        trust,
        np.array([1, is_right]),
    )


def _turned(direction: Floats, angle: float) -> Floats:
    turned = complex(*direction) * np.exp(1j * angle)
    return np.array([turned.real, turned.imag])
