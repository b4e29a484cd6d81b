"""Films a rendered player whose fingers press the notes that sound."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ml.hearing.spectrum import LOWEST_KEY
from ml.media.decoding import Frame
from ml.training.rendering import piano
from ml.training.rendering.canvas import Camera, Canvas, Mesh, Uniforms
from ml.training.rendering.performing import Player, posed, pressed
from ml.types import SIDES, Floats, Note, UInt8

FPS, WIDTH, HEIGHT = 20, 640, 360


@dataclass
class Room:
    case: list[Mesh]
    lighting: Uniforms
    # A picture, or one colour.
    backdrop: UInt8


def camera_at(view: Floats, *, up: tuple[float, ...] = (0, 0, 1)) -> Camera:
    """`view` is the way from the hands at middle C to the phone, in metres."""
    target = np.array([0, -0.02, 0.03])
    return Camera(target + view, target, np.array(up, float), 1.05 * WIDTH, WIDTH, HEIGHT)


def film(
    player: Player, notes: list[Note], *, seconds: float, camera: Camera, room: Room
) -> Iterator[tuple[Frame, Floats]]:
    """Each frame, with the true joints of each hand that plays, the left first."""
    canvas = Canvas(WIDTH, HEIGHT)
    parts = {side: [note for note in notes if note.hand == side] for side in SIDES}
    for time in np.arange(0, seconds, 1 / FPS).tolist():
        dips = np.zeros(len(piano.PITCHES))
        for note in notes:
            dips[note.pitch - LOWEST_KEY] += pressed(note, time, ramp=0.06)
        hands = [posed(player, side, part, time) for side, part in parts.items() if part]
        keys = piano.keyboard(dips.clip(0, 1), white=np.array([0.85, 0.84, 0.8]))
        drawn = canvas.draw(
            [room.case, [*map(player.skin.mesh, hands), keys]], camera, room.lighting
        )
        picture = np.where(drawn[..., 3:] > 0, drawn[..., :3], room.backdrop)
        smooth = np.asarray(cv2.GaussianBlur(picture, (3, 3), 0.6), np.uint8)
        yield (
            Frame(time, smooth, (WIDTH, HEIGHT)),
            np.array([camera.project(hand.joints) for hand in hands]),
        )
