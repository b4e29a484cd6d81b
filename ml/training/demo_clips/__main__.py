"""python -m ml.training.demo_clips FOLDER"""

import json
import sys
from pathlib import Path

import numpy as np

from ml.hearing.spectrum import SAMPLE_RATE
from ml.media.encoding import write_mp4
from ml.scores.files import read_score
from ml.training.demo_clips import music
from ml.training.notes.pianos import synthesised_piano
from ml.training.rendering import piano as furniture
from ml.training.rendering.filming import FPS, Room, camera_at, film
from ml.training.rendering.people import make_arms
from ml.training.rendering.performing import Player
from ml.training.rendering.postures import Posture
from ml.training.rendering.rig import unit
from ml.training.rendering.skin import Skin

FROM_THE_SIDE, FROM_ABOVE = np.array([0.45, -0.1, 0.27]), np.array([0, -0.1, 0.62])
ROOM = Room(
    furniture.case(
        np.array([0.12, 0.05, 0.025]), height=0.2, depth=0.4, pattern=furniture.PLAIN, strength=0
    ),
    {
        "light": tuple(unit(np.array([0.4, -0.3, 1]))),
        "light_colour": (0.6, 0.57, 0.52),
        "fill": tuple(unit(np.array([1, -0.6, 0.3]))),
        "fill_colour": (0.2, 0.2, 0.22),
        "ambient": (0.3, 0.3, 0.3),
        "softness": 0.01,
    },
    np.array([92, 98, 104], np.uint8),
)


def main(folder: Path) -> None:
    music.write_score(folder / "ode-to-joy.musicxml")
    score = read_score(folder / "ode-to-joy.musicxml").sound
    assert score
    rng = np.random.default_rng(7)
    arms, piano = (
        sorted(make_arms(rng, count=3), key=lambda arm: -arm.lengths.sum()),
        synthesised_piano(0),
    )
    skins = [Skin(np.random.default_rng(1), darkness=darkness) for darkness in (0.3, 0.7, 0.1)]
    clips = {
        "teacher": (0, Posture(), music.performed(score.notes, pace=1), FROM_THE_SIDE),
        "slips": (
            1,
            Posture(),
            music.with_slips(music.performed(score.notes, pace=1.1)),
            FROM_ABOVE,
        ),
        "steady": (1, Posture(), music.performed(score.notes, pace=1.05), FROM_THE_SIDE),
        "flat-fingers": (
            2,
            Posture(0.995, 0.3, 0.3),
            music.performed(score.notes, pace=1),
            FROM_THE_SIDE,
        ),
    }
    truth = {}
    for name, (person, posture, notes, view) in clips.items():
        seconds = max(note.offset for note in notes) + 0.7
        sound = piano.play(notes, rng, seconds=seconds)
        frames, joints = zip(
            *film(
                Player(arms[person], skins[person], posture),
                notes,
                seconds=seconds,
                camera=camera_at(view),
                room=ROOM,
            ),
            strict=True,
        )
        write_mp4(
            folder / f"{name}.mp4",
            [*frames, sound * 0.6 / np.abs(sound).max()],
            sample_rate=SAMPLE_RATE,
            quality=26,
        )
        truth[name] = {
            "notes": [[round(note.onset, 3), note.pitch] for note in notes],
            "fingers": [note.finger for note in notes],
            "joints_each_second": np.array(joints)[::FPS, ..., :2].round().astype(int).tolist(),
        }
    (folder / "truth.json").write_text(json.dumps(truth, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
