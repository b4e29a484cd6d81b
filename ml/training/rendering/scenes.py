"""Random scenes: players at pianos, and hands in front of photos."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from ml.seeing.skeleton import TIPS
from ml.training import pack
from ml.training.pictures import backgrounds
from ml.training.rendering import piano
from ml.training.rendering.canvas import Camera, Canvas, Mesh, Uniforms
from ml.training.rendering.poses import Placed, gesturing, playing
from ml.training.rendering.rig import Arm, turn, unit
from ml.training.rendering.skin import Skin, anyones_skin
from ml.types import Floats, UInt8


@dataclass
class Scene:
    hands: list[Placed]
    layers: list[list[Mesh]]
    # From the hands towards the camera, and the picture's up.
    view: Floats
    up: Floats
    lighting: Uniforms


class Stage:
    def __init__(self, rng: Generator) -> None:
        self.rng = rng
        self.arms = [Arm(vertices.astype(float), *rest) for vertices, *rest in pack.read("arms")]
        self.photos = [photo.picture() for photo in backgrounds()]

    def photo(self, width: int, height: int) -> UInt8:
        """Any part of any background photo."""
        photo = self.photos[self.rng.integers(len(self.photos))]
        size = (np.array(photo.shape[:2]) * self.rng.uniform(0.2, 1)).astype(int)
        top, left = self.rng.integers(np.array(photo.shape[:2]) - size + 1)
        part = np.rot90(
            photo[top : top + size[0], left : left + size[1]], int(self.rng.integers(4))
        )
        return np.asarray(cv2.resize(part, (width, height)))

    def at_piano(self) -> Scene:
        rng = self.rng
        arm, skin = self.arms[rng.integers(len(self.arms))], anyones_skin(rng)
        middle, apart = (
            rng.normal(0.05, 0.12),
            rng.uniform(0.035, 0.11) if rng.random() < 0.35 else rng.uniform(0.09, 0.3),
        )
        hands = []
        for is_left in [[True, False], [True], [False]][rng.choice(3, p=[0.8, 0.1, 0.1])]:
            hand = replace(playing(arm, rng), is_left=is_left)
            hand.wrist[0] = middle + (-apart if is_left else apart)
            hands.append(hand)
        if len(hands) == 2 and rng.random() < 0.09:
            hands[0].wrist += [rng.uniform(-0.06, 0.25) + 2 * apart, 0.02, rng.uniform(0.04, 0.08)]
            hands[0].rotation = turn(2, rng.uniform(0.1, 0.7)) @ hands[0].rotation
        elif len(hands) == 2 and apart < 0.05:
            hands[rng.integers(2)].wrist[2] += 0.03
        elif rng.random() < 0.07:
            # Waiting in front of the keys.
            hands[rng.integers(len(hands))].wrist -= [0, rng.uniform(0.1, 0.22), 0]
        tips = np.vstack([hand.joints[TIPS] for hand in hands])
        dips = (np.abs(piano.KEY_CENTRES[:, None] - tips[tips[:, 2] < 0.002, 0]) < 0.011).any(
            axis=1
        )
        view, up = self._view()
        arms = [skin.mesh(hand) for hand in hands]
        if rng.random() < 0.25:
            # Hands are often in shadow while the keys are lit.
            shade = 10 ** rng.uniform(-1.3, -0.2)
            for mesh in arms:
                mesh.vertices[:, 6:9] *= shade
                mesh.uniforms = mesh.uniforms | {
                    "gloss": 0.1 * shade,
                    "nail_colour": tuple(skin.palm * shade),
                }
        height = (
            rng.uniform(0.01, 0.05)
            if view[1] > -0.05 or rng.random() < 0.4
            else rng.uniform(0.08, 0.35)
        )
        keys = piano.keyboard(
            dips.astype(float),
            white=rng.uniform(0.6, 0.95) * np.array([1, 0.98, rng.uniform(0.8, 1)]),
        )
        front = [*arms, keys]
        layers = [self._around_piano(height, skin, middle)]
        if height > 0.08 and rng.random() < 0.5:
            layers.append([_reflected(mesh, height, rng.uniform(0.05, 0.4)) for mesh in front])
        return Scene(
            hands, [*layers, front], view, up, random_lighting(rng, np.array([0, -0.3, 1.0]))
        )

    def in_the_air(self) -> Scene:
        rng = self.rng
        skin = anyones_skin(rng)
        hand = replace(
            gesturing(self.arms[rng.integers(len(self.arms))], rng), is_left=rng.random() < 0.5
        )
        behind = [
            piano.blob(
                rng.normal([0, 0, -0.3], [0.15, 0.15, 0.02]),
                rng.uniform(0.05, 0.14, 3),
                colour,
                skin.pattern,
            )
            for colour in (skin.back, skin.cloth)
            if rng.random() < 0.25
        ]
        view = np.array([0, 0, 1.0])
        up = turn(2, rng.normal(0, 0.4) if rng.random() < 0.6 else rng.uniform(0, 7))[:, 1]
        return Scene([hand], [[skin.mesh(hand), *behind]], view, up, random_lighting(rng, view))

    def shoot(self, canvas: Canvas, scene: Scene, camera: Camera) -> UInt8:
        drawn = canvas.draw(scene.layers, camera, scene.lighting)
        backdrop = cv2.convertScaleAbs(
            self.photo(camera.width, camera.height), alpha=min(1, self.rng.uniform(0.1, 2.5))
        )
        if self.rng.random() < 0.2:
            _lay_cables(np.asarray(backdrop), self.rng)
        colour = cv2.cvtColor(drawn, cv2.COLOR_RGBA2RGB)
        return np.asarray(cv2.copyTo(colour, cv2.extractChannel(drawn, 3), backdrop))

    def _view(self) -> tuple[Floats, Floats]:
        rng = self.rng
        match rng.choice(3, p=[0.4, 0.27, 0.33]):
            case 0:
                roll = rng.choice([0, np.pi, np.pi / 2, -np.pi / 2], p=[0.76, 0.14, 0.05, 0.05])
                return unit(rng.normal([0, 0, 1], [0.15, 0.2, 0])), turn(
                    2, roll + rng.normal(0, 0.08)
                )[:, 1]
            case 1:
                height, around = (
                    rng.uniform(0.45, 1.1),
                    rng.uniform(-0.55, 0.8) + (rng.random() < 0.15) * -1,
                )
            case _:
                height, around = rng.uniform(0.03, 0.55), rng.uniform(-0.2, 0.75)
        view = [rng.choice([-1, 1]) * np.cos(around), -np.sin(around), np.tan(height)]
        return unit(np.array(view)), rng.normal([0, 0, 1], 0.05)

    def _around_piano(self, height: float, skin: Skin, middle: float) -> list[Mesh]:
        rng = self.rng
        colour = np.array(
            [[0.01] * 3, [0.2, 0.08, 0.03], [0.6, 0.35, 0.17], [0.8] * 3][
                rng.choice(4, p=[0.55, 0.2, 0.15, 0.1])
            ]
        )
        pattern, strength = self.photo(64, 64), rng.uniform(0, 0.5)
        if rng.random() < 0.45:
            pattern = piano.lid_pattern(rng) if rng.random() < 0.7 else self.photo(128, 128)
            colour, strength = np.full(3, rng.uniform(0.15, 0.5)), 1.0
        depth = rng.uniform(0.1, 0.7)
        meshes = piano.case(
            colour * rng.uniform(0.4, 1.3),
            height=height,
            depth=depth,
            pattern=pattern,
            strength=strength,
        )
        if rng.random() < 0.6:
            legs = skin.back if rng.random() < 0.3 else rng.random(3) * 0.15 * rng.random()
            for side in (-1, 1):
                knee = np.array([middle + side * rng.uniform(0.07, 0.16), -0.2, -0.2])
                meshes.append(piano.blob(knee, np.array([0.07, 0.28, 0.07]), legs, skin.pattern))
        return meshes


def _lay_cables(picture: UInt8, rng: Generator) -> None:
    """Thin things that lie side by side are what is most like fingers."""
    colour = (rng.uniform(0, 255) * rng.uniform(0.6, 1, 3)).tolist()
    for _ in range(rng.integers(1, 7)):
        headings = rng.uniform(0, 7) + rng.normal(0, 0.08, 40).cumsum().cumsum() / 3
        steps = np.column_stack([np.cos(headings), np.sin(headings)]) * len(picture) / 40
        path = rng.uniform(0, len(picture), 2) + steps.cumsum(axis=0)
        cv2.polylines(picture, [path.astype(np.int32)], False, colour, int(rng.integers(1, 6)))


def _reflected(mesh: Mesh, lid_height: float, opacity: float) -> Mesh:
    vertices = mesh.vertices.copy()
    vertices[:, 1], vertices[:, 4] = 2 * piano.KEY_LENGTH - vertices[:, 1], -vertices[:, 4]
    uniforms: Uniforms = mesh.uniforms | {
        "opacity": opacity,
        "lid": (piano.KEY_LENGTH, 0.62, lid_height),
    }
    return Mesh(vertices, mesh.faces, mesh.pattern, uniforms)


def random_lighting(rng: Generator, above: Floats) -> Uniforms:
    def lamp(strength: float) -> tuple[float, ...]:
        return tuple(
            strength * np.exp(rng.normal(0, 0.13) * np.array([1, 0, -1.4]) + rng.normal(0, 0.04, 3))
        )

    direct, exposure = rng.uniform(0.1, 0.85), rng.lognormal(0, 0.35)
    return {
        "light": tuple(unit(above + rng.normal(0, 0.6, 3))),
        "light_colour": lamp(direct * exposure),
        "fill": tuple(unit(above * 0.4 + rng.normal(0, 1, 3))),
        "fill_colour": lamp(rng.uniform(0, 0.5) * exposure),
        "ambient": lamp((1 - direct) * 0.8 * exposure),
        "softness": rng.uniform(0.002, 0.02),
    }
