"""Labelled pictures of hands, rendered or real, and cheap ways to vary them."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, Self

import cv2
import numpy as np
from numpy.random import Generator

from ml.seeing.skeleton import hand_box, pointing
from ml.training import pack
from ml.training.folders import SAMPLE_CLIPS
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
    encoded: bytes
    hands: list[LabelledHand]

    @classmethod
    def of(
        cls, picture: UInt8, hands: list[LabelledHand], *, quality: int, kind: str = ".jpg"
    ) -> Self:
        bgr = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
        setting = cv2.IMWRITE_JPEG_QUALITY if kind == ".jpg" else cv2.IMWRITE_WEBP_QUALITY
        return cls(cv2.imencode(kind, bgr, [setting, quality])[1].tobytes(), hands)

    def picture(self) -> UInt8:
        return np.asarray(cv2.imdecode(np.frombuffer(self.encoded, np.uint8), cv2.IMREAD_COLOR_RGB))


class Photo(Example):
    """Few, much used and slow to decode, so each is decoded once."""

    def picture(self) -> UInt8:
        return self._decoded

    @cached_property
    def _decoded(self) -> UInt8:
        return super().picture()


@cache
def photos(split: Split) -> list[Example]:
    """Neighbouring photos are often of one person, so they are held out in runs."""
    return [
        photo
        for index, photo in enumerate(pack.read("photos"))
        if (index // 10 % 25 == 0) == (split == "validation")
    ]


@cache
def backgrounds() -> list[Example]:
    """Real photos with no hands in them."""
    return list(pack.read("backgrounds"))


def sample_picture() -> tuple[UInt8, Floats]:
    """A frame of the demo, and its left and right hand's joints: 8 bits are not made for noise."""
    frame = cv2.VideoCapture(str(SAMPLE_CLIPS / "slips.mp4")).read()[1]
    truth = json.loads((SAMPLE_CLIPS / "truth.json").read_text())["slips"]
    return np.asarray(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)), np.array(
        truth["joints_each_second"][0]
    )


def recoloured(picture: UInt8, rng: Generator) -> UInt8:
    """Another white balance, saturation, exposure and contrast; now and then haze or darkness."""
    saturation = rng.uniform(0.5, 1.4) if rng.random() < 0.93 else 0
    mixing = saturation * np.eye(3) + (1 - saturation) / 3
    cast = rng.lognormal(0, 0.06 if rng.random() < 0.8 else 0.22, (3, 1))
    exposure = rng.uniform(0.7, 1.3) if rng.random() < 0.88 else rng.uniform(0.1, 1.9)
    levels = np.linspace(0, 1, 256) ** rng.lognormal(0, 0.28) * 255 + rng.exponential(4)
    if rng.random() < 0.04:
        levels += (rng.uniform(120, 255) - levels) * rng.uniform(0.2, 0.75)
    curve = levels.clip(0, 255).astype(np.uint8)
    changed = np.asarray(cv2.transform(cv2.LUT(picture, curve), mixing * cast * exposure), np.uint8)
    return _in_the_dark(changed, rng) if rng.random() < 0.1 else changed


def _in_the_dark(picture: UInt8, rng: Generator) -> UInt8:
    """Few levels, the sensor's noise, and a codec that spends nothing on them."""
    scale = rng.uniform(0.4, 1)
    small = cv2.resize(picture, None, fx=scale, fy=scale)
    grain = rng.standard_normal((*small.shape[:2], 1), np.float32) * np.float32(rng.uniform(0, 2.5))
    dim = (
        small * np.float32(min(1, rng.uniform(35, 130) / (int(small[::4, ::4].max()) + 1)))
        + grain
        + np.float32(rng.uniform(-4, 6))
    )
    coded = Example.of(dim.clip(0, 255).astype(np.uint8), [], quality=int(rng.integers(35, 90)))
    return np.asarray(cv2.resize(coded.picture(), picture.shape[1::-1]))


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
