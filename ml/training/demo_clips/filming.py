"""Films a rendered player whose fingers press the notes that sound."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ml.hearing.spectrum import LOWEST_KEY
from ml.media.decoding import Frame
from ml.training.rendering import piano
from ml.training.rendering.canvas import Camera, Canvas
from ml.training.rendering.poses import Placed, Posture, on_keys
from ml.training.rendering.rig import Arm, unit
from ml.training.rendering.skin import Skin
from ml.types import SIDES, Floats, Note, Side

FPS, WIDTH, HEIGHT = 20, 640, 360
# Thumb first.
HOME_KEYS = {"right": np.array([60, 62, 64, 65, 67]), "left": np.array([55, 53, 52, 50, 48])}
FROM_THE_SIDE, FROM_ABOVE = np.array([0.45, -0.1, 0.27]), np.array([0, -0.1, 0.62])
LIGHTING = {
    "light": tuple(unit(np.array([0.4, -0.3, 1]))),
    "light_colour": (0.6, 0.57, 0.52),
    "fill": tuple(unit(np.array([1, -0.6, 0.3]))),
    "fill_colour": (0.2, 0.2, 0.22),
    "ambient": (0.3, 0.3, 0.3),
    "softness": 0.01,
}


@dataclass
class Player:
    arm: Arm
    skin: Skin
    posture: Posture


def film(
    player: Player, notes: list[Note], *, seconds: float, view: Floats
) -> Iterator[tuple[Frame, Floats]]:
    """Each frame, with the true joints of the left hand and the right."""
    canvas, target = Canvas(WIDTH, HEIGHT), np.array([0, -0.02, 0.03])
    camera = Camera(target + view, target, np.array([0, 0, 1.0]), 1.05 * WIDTH, WIDTH, HEIGHT)
    case = piano.case(
        np.array([0.12, 0.05, 0.025]), height=0.2, depth=0.4, pattern=piano.PLAIN, strength=0
    )
    for time in np.arange(0, seconds, 1 / FPS).tolist():
        dips = np.zeros(len(piano.PITCHES))
        for note in notes:
            dips[note.pitch - LOWEST_KEY] += _pressed(note, time, ramp=0.06)
        hands = [_posed(player, side, notes, time) for side in SIDES]
        keys = piano.keyboard(dips.clip(0, 1), white=np.array([0.85, 0.84, 0.8]))
        drawn = canvas.draw([case, [*map(player.skin.mesh, hands), keys]], camera, LIGHTING)  # type: ignore[arg-type]
        picture = np.where(drawn[..., 3:] > 0, drawn[..., :3], np.array([92, 98, 104], np.uint8))
        smooth = np.asarray(cv2.GaussianBlur(picture, (3, 3), 0.6), np.uint8)
        yield (
            Frame(time, smooth, (WIDTH, HEIGHT)),
            np.array([camera.project(hand.joints) for hand in hands]),
        )


def _pressed(note: Note, time: float, *, ramp: float) -> float:
    return float(
        np.interp(
            time, [note.onset - ramp, note.onset, note.offset - ramp, note.offset], [0, 1, 1, 0]
        )
    )


def _posed(player: Player, side: Side, notes: list[Note], time: float) -> Placed:
    places, lifts = piano.KEY_CENTRES[HOME_KEYS[side] - LOWEST_KEY], np.full(5, 0.007)
    middle = places.mean()
    for note in notes:
        if note.hand == side:
            finger = np.abs(HOME_KEYS[side] - note.pitch).argmin()
            lifts[finger] += 0.012 * float(np.interp(time - note.onset, [-0.3, -0.1, 0], [0, 1, 0]))
            lifts[finger] -= 0.016 * _pressed(note, time, ramp=0.08)
    outwards = (places - middle) * (-1 if side == "left" else 1)
    hand = on_keys(player.arm, player.posture, sideways=outwards - 0.004, lifts=lifts, roll=0.08)
    hand.is_left = side == "left"
    hand.wrist[:2] = middle, -0.02 - player.posture.reach * player.arm.lengths[2].sum()
    return hand
