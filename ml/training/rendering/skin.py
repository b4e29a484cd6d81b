"""What an arm looks like: skin of any tone, nails, creases, sleeves, rings and gloves."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator

from ml.seeing.skeleton import FINGERS
from ml.training.rendering.canvas import Mesh
from ml.training.rendering.poses import Placed
from ml.training.rendering.rig import FOREARM, PALM, PHALANGES, UPPER_ARM, Arm, PosedArm
from ml.types import Floats, UInt8

# From very light to very dark, as sRGB.
TONES = np.array(
    [[250, 218, 200], [232, 184, 158], [205, 152, 116], [165, 112, 78], [112, 72, 50], [62, 42, 34]]
)


def skin_tone(darkness: float) -> Floats:
    """Linear RGB for a darkness from 0 to 1."""
    steps = np.linspace(0, 1, len(TONES))
    return (np.array([np.interp(darkness, steps, channel) for channel in TONES.T]) / 255) ** 2


def mottle(rng: Generator) -> UInt8:
    """Blotches and grain around the grey that leaves a colour unchanged."""
    octaves = [
        cv2.resize(rng.normal(0, 14, (size, size, 1)) + rng.normal(0, 3, (size, size, 3)), (64, 64))
        for size in (6, 16, 64)
    ]
    return np.clip(147 + sum(octaves), 0, 255).astype(np.uint8)


@cache
def _marks(arm: Arm) -> Floats:
    """The shader's marks of each vertex, but for the ambient light."""
    bone = arm.weights.argmax(axis=1)
    frames = arm.resting_frames[bone]
    local = np.einsum("vij,vi->vj", frames, arm.vertices - arm.heads[bone])
    dorsal = np.einsum("vi,vi->v", frames[:, :, 2], arm.normals(arm.vertices))
    phalanx = np.maximum(bone - PHALANGES[0, 0], 0)
    share = local[:, 1] / arm.lengths.ravel()[phalanx]
    along = np.where(bone >= PHALANGES[0, 0], phalanx % 3 + share, 0)
    nail = np.minimum((dorsal - 0.62) * 2, np.minimum(along - 2.5, 3.2 - along) * 2.5).clip(-1, 1)
    return np.column_stack([along, nail, np.ones(len(bone)), np.clip(0.5 + dorsal * 1.5, 0, 1)])


def _ambient_light(posed: PosedArm) -> Floats:
    """Darker where another finger or the palm is near, each taken as a few spheres."""
    spheres = np.vstack(
        [posed.joints[FINGERS[:, 1:].ravel()], posed.joints[FINGERS[1:, 0]] * 0.75]
    ).astype(np.float32)
    vertices, normals = posed.vertices.astype(np.float32), posed.normals.astype(np.float32)
    squared = (
        (vertices**2).sum(axis=1)[:, None]
        + (spheres**2).sum(axis=1)
        - 2 * vertices @ spheres.T
        + 2e-5
    )
    facing = normals @ spheres.T - (normals * vertices).sum(axis=1)[:, None]
    return np.exp(-2e-4 * (np.maximum(facing, 0) / squared / np.sqrt(squared)).sum(axis=1))


@dataclass(frozen=True)
class Glove:
    # Of the fingers and palm, of the back of the hand, and of the forearm.
    colours: Floats
    # How many joints along the fingers it reaches: under 3 it is fingerless, and at 0 a splint.
    reach: float
    # In metres, on the back of the hand.
    padding: float


class Skin:
    def __init__(self, rng: Generator, *, darkness: float) -> None:
        tint = rng.lognormal(0, [0.04, 0.05, 0.09])
        self.back, self.palm = (
            skin_tone(darkness) * tint,
            skin_tone(darkness * 0.5) * tint * [1, 0.9, 0.92],
        )
        self.flush = rng.uniform(0, 0.3)
        self.cloth = rng.random(3) ** 2 * rng.random() + rng.random() ** 3 * 0.5
        self.cuff = rng.uniform(-0.1, 0) if rng.random() < 0.4 else rng.uniform(-0.4, -0.12)
        self.watch = rng.uniform(-0.06, -0.02) if rng.random() < 0.15 else -1
        self.ring_finger = rng.integers(1, 40)
        self.glove: Glove | None = None
        # The stripes of a checked sleeve: how many radians a metre, and how strong.
        self.checks = (0.0, 0.0)
        self.pattern = mottle(rng)
        nails = (
            rng.random(3) ** 2
            if rng.random() < 0.1
            else self.palm * rng.uniform(0.85, 1.3) * [1, 0.95, 1.1]
        )
        self.uniforms: dict[str, float | tuple[float, ...]] = {
            "nail_colour": tuple(nails),
            "gloss": rng.uniform(0.02, 0.35),
            "creases": rng.uniform(0.1, 0.55),
            "pattern_strength": rng.uniform(0.1, 0.6),
        }

    def mesh(self, hand: Placed) -> Mesh:
        arm, posed = hand.arm, hand.arm.posed(hand.pose)
        marks = _marks(arm).copy()
        marks[:, 2] = _ambient_light(posed)
        along, dorsal = marks[:, :1], marks[:, 3:]
        colour = self.back * dorsal + self.palm * (1 - dorsal)
        colour *= 1 - self.flush * along / 3 * np.array([0.2, 1, 0.9])
        on_arm = arm.weights[:, [UPPER_ARM, FOREARM]].sum(axis=1) > 0.3
        from_wrist = -np.linalg.norm(arm.vertices, axis=1) + 0.02
        covered = on_arm & ((from_wrist < self.cuff) | (np.abs(from_wrist - self.watch) < 0.012))
        colour[covered] = self.cloth
        if self.ring_finger < 5:
            colour[
                (arm.weights[:, PHALANGES[self.ring_finger, 0]] > 0.5)
                & (np.abs(along[:, 0] - 0.6) < 0.12)
            ] = 0.55
        stripes = np.sign(np.sin(arm.vertices[covered] * self.checks[0])).mean(axis=1)
        colour[covered] *= 1 + self.checks[1] * stripes[:, None]
        thickness = covered * 0.007
        if glove := self.glove:
            is_gloved = ~covered & (along[:, 0] <= glove.reach)
            is_back = (arm.weights[:, PALM] > 0.55) & (dorsal[:, 0] > 0.7)
            colour[is_gloved], colour[is_back], colour[covered] = glove.colours
            marks[is_gloved, :2] = 0, -1
            thickness = thickness + is_gloved * 0.002 + is_back * glove.padding
        vertices = (
            posed.vertices + posed.normals * thickness[:, None]
        ) @ hand.to_world.T + hand.wrist
        table = np.hstack(
            [vertices, posed.normals @ hand.to_world.T, colour, arm.vertices * 9, marks]
        )
        return Mesh(table, arm.faces, self.pattern, self.uniforms, casts_shadow=True)


def anyones_skin(rng: Generator) -> Skin:
    skin = Skin(rng, darkness=rng.random() ** 1.4)
    if rng.random() < 0.3:
        skin.checks = (rng.uniform(60, 300), rng.uniform(0.3, 1))
    if rng.random() < 0.07:
        greys = rng.choice([0.015, 0.015, 0.1, 0.3, 0.8], (3, 1))
        colours = greys * (rng.uniform(0.2, 1.2, (3, 3)) if rng.random() < 0.4 else np.ones(3))
        if rng.random() < 0.4:
            colours[1] = colours[0]
        reach = rng.choice([0, 1, 2, 4], p=[0.1, 0.2, 0.3, 0.4]) * rng.uniform(0.8, 1.2)
        skin.glove = Glove(colours, reach, rng.uniform(0, 0.02) * (rng.random() < 0.6))
    return skin
