"""Labelled pictures of hands, rendered or real, and cheap ways to vary them."""

import pickle
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal, Self

import cv2
import numpy as np
from numpy.random import Generator

from ml.seeing.skeleton import hand_box, pointing
from ml.training.folders import EXAMPLES, TRAINING_DATA
from ml.types import Floats, UInt8

Split = Literal["training", "validation"]


@dataclass
class LabelledHand:
    """None is what the label doesn't say. The side is as it looks in the picture."""

    box: Floats
    points: Floats | None = None
    is_left: bool | None = None
    is_faulty: bool | None = None

    @classmethod
    def of(cls, points: Floats, *, is_left: bool | None, is_faulty: bool | None = None) -> Self:
        return cls(hand_box(points), points, is_left, is_faulty)


@dataclass
class Example:
    jpeg: bytes
    hands: list[LabelledHand]

    @classmethod
    def of(cls, picture: UInt8, hands: list[LabelledHand], *, quality: int) -> Self:
        bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
        return cls(
            cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes(), hands
        )

    def picture(self) -> UInt8:
        return np.asarray(cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_COLOR_RGB))


def store(name: str, examples: Iterable[Example]) -> None:
    (EXAMPLES / f"{name}.pickle").write_bytes(pickle.dumps(list(examples)))


def is_stored(name: str) -> bool:
    return (EXAMPLES / f"{name}.pickle").exists()


def stored(name: str, split: Split) -> list[Example]:
    """Neighbouring photos are often of one person, so they are held out in runs."""
    is_validation = split == "validation"
    return [
        example
        for index, example in enumerate(_all_stored(name))
        if (index // 10 % 25 == 0) == is_validation
    ]


def backgrounds() -> list[Example]:
    """Real photos with no hands in them."""
    files = sorted((TRAINING_DATA / "backgrounds").glob("*.jpg"))
    return [Example(file.read_bytes(), []) for file in files]


@cache
def _all_stored(name: str) -> list[Example]:
    examples: list[Example] = pickle.loads((EXAMPLES / f"{name}.pickle").read_bytes())
    return examples


def recoloured(picture: UInt8, rng: Generator) -> UInt8:
    """Another white balance, saturation, exposure and contrast."""
    saturation = rng.uniform(0.5, 1.4) if rng.random() < 0.93 else 0
    mixing = saturation * np.eye(3) + (1 - saturation) / 3
    cast = rng.lognormal(0, 0.06 if rng.random() < 0.8 else 0.22, (3, 1))
    exposure = rng.uniform(0.7, 1.3) if rng.random() < 0.85 else rng.uniform(0.06, 0.5)
    levels = np.linspace(0, 1, 256) ** rng.lognormal(0, 0.28) * 255 + rng.exponential(4)
    curve = levels.clip(0, 255).astype(np.uint8)
    return np.asarray(cv2.transform(cv2.LUT(picture, curve), mixing * cast * exposure))


def degraded(picture: UInt8, rng: Generator) -> UInt8:
    """Now and then as blurred as a small or distant hand is."""
    if rng.random() < 0.65:
        return picture
    scale = rng.uniform(0.3, 0.8)
    small = cv2.resize(picture, None, fx=scale, fy=scale)
    return np.asarray(cv2.resize(small, picture.shape[1::-1]))


def cut_off(picture: UInt8, points: Floats, rng: Generator) -> None:
    """Blacks out one side of the picture, mostly the wrist's, as the edge of a frame does."""
    towards = pointing(points) if rng.random() < 0.75 else rng.normal(size=2)
    axis = int(np.abs(towards).argmax())
    share = rng.uniform(-0.15, 0.72)
    low, high = points[:, axis].min(), points[:, axis].max()
    lines = picture.swapaxes(0, 1 - axis)
    if towards[axis] > 0:
        lines[: max(0, round(low + share * (high - low)))] = 0
    else:
        lines[max(0, round(high - share * (high - low))) :] = 0
