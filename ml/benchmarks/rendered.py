"""Clips whose faults and fingers are known, of people, rooms and cameras kept from training."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from ml.benchmarks import held_out
from ml.hearing.spectrum import SAMPLE_RATE
from ml.media.encoding import write_mp4
from ml.training.folders import RENDERS
from ml.training.rendering import piano
from ml.training.rendering.canvas import Camera
from ml.training.rendering.filming import HEIGHT, WIDTH, Room, camera_at, film
from ml.training.rendering.people import make_arms
from ml.training.rendering.performing import Player
from ml.training.rendering.postures import SHAPES, Posture
from ml.training.rendering.rig import Arm
from ml.training.rendering.scenes import random_lighting
from ml.training.rendering.skin import Skin
from ml.types import Note, Side

# Training's seeds are small numbers.
SEED, PEOPLE = 90_210, 24
# Degrees above the keys, and degrees round from the keyboard's end towards the player's back.
VIEWS = {
    "side": ((12, 36), (0, 25)),
    "oblique": ((48, 62), (10, 50)),
    "above": ((70, 88), (70, 110)),
}
MAJOR = np.array([0, 2, 4, 5, 7, 9, 11])


@dataclass(frozen=True)
class Clip:
    person: int
    view: str
    fault: str = "correct"
    # Clips with the same tune have the same notes and fingers.
    tune: int = 0
    sides: tuple[Side, ...] = ("left", "right")
    seconds: int = 6

    @property
    def darkness(self) -> float:
        return self.person % 6 / 5

    @property
    def notes(self) -> list[Note]:
        notes = [note for side in self.sides for note in _part(self.tune, side, self.seconds)]
        return sorted(notes, key=lambda note: note.onset)

    def file(self) -> Path:
        """Rendered the first time that it is asked for."""
        path = RENDERS / (
            "-".join(
                map(str, [self.person, self.view, self.fault, self.tune, *self.sides, self.seconds])
            )
            + ".mp4"
        )
        if not path.exists():
            rng = np.random.default_rng([SEED, *path.name.encode()])
            shots = film(
                self._player(rng),
                self.notes,
                seconds=self.seconds,
                camera=self._camera(rng),
                room=_room(rng),
            )
            RENDERS.mkdir(parents=True, exist_ok=True)
            sound = held_out.played(self.notes)[: self.seconds * SAMPLE_RATE]
            partial = path.with_name("partial.mp4")
            write_mp4(
                partial,
                [*(frame for frame, _ in shots), sound],
                sample_rate=SAMPLE_RATE,
                quality=26,
            )
            partial.replace(path)
        return path

    def _player(self, rng: Generator) -> Player:
        return Player(
            _arms()[self.person],
            Skin(np.random.default_rng([SEED, self.person]), darkness=self.darkness),
            Posture.of(self.fault if self.fault in SHAPES else "correct", rng),
            bobbing=rng.uniform(0.28, 0.4) * (self.fault == "unstable_hand"),
            sweep=rng.uniform(0.7, 0.9) * (self.fault == "sideways_stroke"),
        )

    def _camera(self, rng: Generator) -> Camera:
        height, around = (np.radians(rng.uniform(*span)) for span in VIEWS[self.view])
        end = -1 if self.sides == ("left",) else 1
        way = np.array([end * np.cos(around), -np.sin(around), np.tan(height)]) * np.cos(height)
        up = (0, 1, 0) if self.view == "above" else (0, 0, 1)
        camera = camera_at(way * rng.uniform(0.6, 0.85), up=tuple(rng.normal(up, 0.04)))
        middle = np.array(
            [np.mean([piano.KEY_CENTRES[note.pitch - 21] for note in self.notes]), 0, 0]
        )
        return replace(camera, eye=camera.eye + middle, target=camera.target + middle)


@cache
def _arms() -> list[Arm]:
    return make_arms(np.random.default_rng(SEED), count=PEOPLE)


def _room(rng: Generator) -> Room:
    """Blocks of colour, as furniture is. Training's rooms are all photos."""
    backdrop = np.full((HEIGHT, WIDTH, 3), rng.uniform(60, 200), np.uint8)
    for x, y, width, height in rng.integers(
        [-100, -100, 10, 10], [WIDTH, HEIGHT, 250, 200], (25, 4)
    ).tolist():
        colour = rng.uniform(20, 220) * rng.uniform(0.7, 1, 3)
        cv2.rectangle(backdrop, (x, y, width, height), colour.tolist(), -1)
    wood = np.array([0.2, 0.09, 0.04]) * rng.uniform(0.05, 1.2)
    case = piano.case(
        wood, height=rng.uniform(0.04, 0.25), depth=0.4, pattern=piano.PLAIN, strength=0
    )
    return Room(case, random_lighting(rng, np.array([0, -0.3, 1.0])), backdrop)


def _part(tune: int, side: Side, seconds: int) -> list[Note]:
    """Steps and skips under the fingers, with stretches, shifts, crossings and thirds."""
    rng = np.random.default_rng([SEED, tune, side == "left"])
    tonic, outwards = (0, 7, 5, 2)[tune % 4], -1 if side == "left" else 1
    home = (24 if side == "left" else 37) - round(tonic * 7 / 12) + 3
    degree, finger, time, notes = home, 3, 0.6, []
    while time < seconds - 0.7:
        length = float(rng.choice([0.25, 0.4, 0.4, 0.6]))
        for up in (0, 2) if finger <= 3 and rng.random() < 0.12 else (0,):
            octave, step = divmod(degree + up * outwards, 7)
            pitch = int(12 * octave + MAJOR[step] + tonic)
            notes.append(Note(time, time + length - 0.02, pitch, 75, hand=side, finger=finger + up))
        following = int(
            rng.choice([other for other in range(1, 6) if 0 < abs(other - finger) <= 2])
        )
        steps = following - finger
        if (kind := rng.random()) < 0.3 and {finger, following} == {1, 3}:
            steps = -int(np.sign(steps))
        elif kind < 0.2:
            steps += int(np.sign((home - degree) * outwards)) or 1
        degree, finger, time = degree + steps * outwards, following, time + length
    return notes
