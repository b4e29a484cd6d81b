"""Films random scenes, closely for G-HRNet and widely for YOLOv3, as a phone would."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.random import Generator

from ml.training.pictures import Example, LabelledHand
from ml.training.rendering.canvas import Camera, Canvas
from ml.training.rendering.poses import Placed
from ml.training.rendering.scenes import Scene, Stage
from ml.types import UInt8

CLOSE_SIZE, WIDE_SIZE = 176, 224
# Drawn larger and shrunk, to smooth the edges.
OVERSAMPLING = 1.25


def close_shots(stage: Stage) -> Iterator[Example]:
    """One hand fills the middle, and is the first of the example's hands."""
    rng, side = stage.rng, round(CLOSE_SIZE * OVERSAMPLING)
    canvas = Canvas(side, side)
    while True:
        scene = stage.at_piano() if rng.random() < 0.85 else stage.in_the_air()
        # From the side, the far hand is mostly hidden.
        rng.shuffle(scene.hands)  # type: ignore[arg-type]
        if scene.view[2] < 0.3 and rng.random() < 0.8:
            scene.hands.sort(key=lambda hand: -hand.wrist @ scene.view)
        joints = scene.hands[0].joints
        target = (joints.min(axis=0) + joints.max(axis=0)) / 2
        camera = Camera(
            target + scene.view * rng.uniform(0.35, 1.3), target, scene.up, 1, side, side
        )
        camera.focal = (
            0.54 * side / np.linalg.norm(np.ptp(camera.project(joints)[:, :2], axis=0)) * 1.15
        )
        yield _example(stage, canvas, scene, camera, CLOSE_SIZE)


def wide_shots(stage: Stage) -> Iterator[Example]:
    rng, side = stage.rng, round(WIDE_SIZE * OVERSAMPLING)
    canvas = Canvas(side, side)
    while True:
        at_piano = rng.random() < 0.8
        scene = stage.at_piano() if at_piano else stage.in_the_air()
        hand_pixels = side * np.exp(
            rng.uniform(np.log(0.1 if at_piano else 0.2), np.log(0.5 if at_piano else 0.8))
        )
        view_width = 0.17 * side / hand_pixels
        chosen = (
            scene.hands if view_width > 0.6 else scene.hands[rng.integers(len(scene.hands)) :][:1]
        )
        target = (
            np.vstack([hand.joints for hand in chosen]).mean(axis=0)
            + rng.normal(0, [0.13, 0.13, 0.04]) * view_width
        )
        distance = max(0.45, view_width * rng.uniform(0.8, 1.8))
        camera = Camera(
            target + scene.view * distance,
            target,
            scene.up,
            side * distance / view_width,
            side,
            side,
        )
        yield _example(stage, canvas, scene, camera, WIDE_SIZE)


def _example(stage: Stage, canvas: Canvas, scene: Scene, camera: Camera, size: int) -> Example:
    picture = cv2.resize(
        stage.shoot(canvas, scene, camera), (size, size), interpolation=cv2.INTER_AREA
    )
    small = Camera(
        camera.eye, camera.target, camera.up, camera.focal * size / camera.width, size, size
    )

    def label(hand: Placed) -> LabelledHand:
        return LabelledHand.of(
            small.project(hand.joints), is_left=hand.is_left, is_faulty=hand.is_faulty
        )

    in_front = [
        hand for hand in scene.hands if ((hand.joints - camera.eye) @ camera.axes[2]).min() > 0.05
    ]
    filmed = _filmed(np.asarray(picture), stage.rng)
    return Example.of(
        filmed, [label(hand) for hand in in_front], quality=int(stage.rng.integers(35, 95))
    )


def _filmed(picture: UInt8, rng: Generator) -> UInt8:
    """Uneven light, glare, shake and sensor noise."""
    size = len(picture)
    light = rng.lognormal(0, rng.uniform(0, 0.3), (4, 4, 1)) * rng.lognormal(0, 0.03, (4, 4, 3))
    exposed = picture * cv2.resize(
        light.astype(np.float32), (size, size), interpolation=cv2.INTER_CUBIC
    )
    if rng.random() < 0.15:
        glare = (rng.random((10, 10, 1)) < 0.04) * rng.uniform(30, 220, 3)
        exposed += cv2.resize(
            glare.astype(np.float32), (size, size), interpolation=cv2.INTER_CUBIC
        ).clip(0)
    if rng.random() < 0.2:
        streak, end = np.zeros((11, 11), np.float32), rng.integers(11, size=2)
        cv2.line(streak, end.tolist(), (10 - end).tolist(), 1)
        exposed = np.asarray(cv2.filter2D(exposed, -1, streak / streak.sum()))
    exposed += rng.standard_normal((size, size, 1), dtype=np.float32) * rng.exponential(2.0)
    return exposed.clip(0, 255).astype(np.uint8)
