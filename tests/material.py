"""The recordings and programs that the tests use."""

import io
import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soundfile
from PIL import Image

from ml.hearing.notes import Listener
from ml.hearing.spectrum import SAMPLE_RATE
from ml.media.decoding import open_recording
from ml.pipeline.perceiving import perceive
from ml.types import Note, Performance, Sound

REPOSITORY = Path(__file__).parents[1]
CLIPS = REPOSITORY / "apps" / "demo" / "clips"
SCORE = CLIPS / "ode-to-joy.musicxml"
TRUTH = json.loads((CLIPS / "truth.json").read_text())
DATA = Path(os.environ.get("TOCCATA_DATA", REPOSITORY.parent / "shared"))
_FOLDERS = [
    REPOSITORY / ".cache/programs/bin",
    *sorted(Path("/usr/lib/postgresql").glob("*/bin"))[-1:],
]
PROGRAMS = os.pathsep.join([os.environ["PATH"], *map(str, _FOLDERS)])

perceived = cache(perceive)


def real(name):
    if not (DATA / name).exists():
        pytest.skip(f"the real recordings are not here: no {name} in TOCCATA_DATA")
    return DATA / name


def program(name):
    if found := shutil.which(name, path=PROGRAMS):
        return found
    (pytest.fail if os.environ.get("TOCCATA_NEED_PROGRAMS") else pytest.skip)(
        f"{name} is not installed"
    )


def ffmpeg(*arguments):
    subprocess.run([program("ffmpeg"), "-nostdin", "-v", "error", "-y", *arguments], check=True)
    return arguments[-1]


def pdf():
    Image.new("L", (8, 8)).save(file := io.BytesIO(), "PDF")
    return file.getvalue()


def samples_of(path):
    with open_recording(path) as recording:
        return np.concatenate(list(recording.read(fps=None, sample_rate=SAMPLE_RATE)))


def from_above():
    with open_recording(CLIPS / "slips.mp4") as recording:
        return next(recording.read(fps=1, sample_rate=None)).picture


def heard(*runs):
    listener = Listener()
    for run in runs:
        listener.listen(run)
    return Performance(sum(map(len, runs)) / SAMPLE_RATE, listener.finish())


def exact(notes):
    notes = sorted(notes, key=lambda note: (note.onset, note.pitch))
    return Performance(max(note.offset for note in notes), Sound(tuple(notes), is_exact=True))


def tune(pitches, lengths=None, *, held=0.95, velocities=None):
    lengths = [0.5] * len(pitches) if lengths is None else lengths
    onsets = np.cumsum([0, *lengths]).tolist()
    velocities = velocities or [64] * len(pitches)
    return [
        Note(onset, onset + length * held, int(pitch), velocity)
        for onset, length, pitch, velocity in zip(
            onsets, lengths, pitches, velocities, strict=False
        )
    ]


def wandering(count, seed=0):
    """Pitches of a tune in C major that never says the same thing twice."""
    rng = np.random.default_rng(seed)
    scale = [pitch for pitch in range(60, 85) if pitch % 12 in (0, 2, 4, 5, 7, 9, 11)]
    return [
        scale[step % len(scale)] for step in np.cumsum(rng.choice([-3, -2, -1, 1, 2, 4], count))
    ]


def kinds(assessment):
    return [finding.kind for finding in assessment.findings]


def strokes(count, *, pitch=60, rate=7.0, pedal=False):
    """One key, a little uneven in time and force."""
    rng = np.random.default_rng(count)
    onsets = 0.8 + np.cumsum(rng.uniform(0.88, 1.12, count) / rate)
    return [
        Note(onset, (onsets[-1] + 1) if pedal else onset + 0.06, pitch, int(rng.integers(62, 85)))
        for onset in onsets.tolist()
    ]


def played(notes, file):
    """On the project's synthesiser."""
    seconds = max((note.offset for note in notes), default=1) + 1
    soundfile.write(
        file, _synthesiser().play(notes, np.random.default_rng(0), seconds=seconds), SAMPLE_RATE
    )
    return file


@cache
def _synthesiser():
    from ml.training.notes.pianos import synthesised_piano

    return synthesised_piano(0)
