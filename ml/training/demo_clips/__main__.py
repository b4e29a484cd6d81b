"""python -m ml.training.demo_clips FOLDER"""

import json
import sys
from pathlib import Path

import numpy as np

from ml.hearing.spectrum import SAMPLE_RATE
from ml.media.encoding import write_mp4
from ml.scores.files import read_score
from ml.training.demo_clips import music
from ml.training.demo_clips.filming import FPS, FROM_ABOVE, FROM_THE_SIDE, Player, film
from ml.training.notes.pianos import synthesised_piano
from ml.training.rendering.poses import Posture
from ml.training.rendering.rig import make_arms
from ml.training.rendering.skin import Skin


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
        "flat-fingers": (2, Posture.flat(), music.performed(score.notes, pace=1), FROM_THE_SIDE),
    }
    truth = {}
    for name, (person, posture, notes, view) in clips.items():
        seconds = max(note.offset for note in notes) + 0.7
        sound = piano.play(notes, rng, seconds=seconds)
        frames, joints = zip(
            *film(Player(arms[person], skins[person], posture), notes, seconds=seconds, view=view),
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
            "joints_each_second": np.array(joints)[::FPS, ..., :2].round().astype(int).tolist(),
        }
    (folder / "truth.json").write_text(json.dumps(truth, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
