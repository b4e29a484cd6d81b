"""Stretches of real scores, played as a person might: any key, tempo, touch and balance."""

from contextlib import suppress
from pathlib import Path

import music21
import numpy as np
from numpy.random import Generator

from ml.scores.files import read_score
from ml.training.folders import DATA
from ml.types import Note, UnusableFileError

CORPUS = Path(music21.__file__).with_name("corpus")
COMPOSERS = ("bach", "cpebach", "joplin", "mozart", "schubert", "schumann_clara", "schumann_robert")
FILES_EACH, LARGEST_BYTES = 6, 45_000


def load_pieces() -> list[tuple[Note, ...]]:
    files = sorted((DATA / "scores").glob("*.mxl"))
    for composer in COMPOSERS:
        small = (
            file
            for file in (CORPUS / composer).rglob("*.mxl")
            if file.stat().st_size < LARGEST_BYTES
        )
        files += sorted(small)[:FILES_EACH]
    pieces = []
    for file in files:
        with suppress(UnusableFileError):
            if sound := read_score(file).sound:
                pieces.append(sound.notes)
    return pieces


def excerpt(piece: tuple[Note, ...], rng: Generator, *, seconds: float) -> list[Note]:
    start = piece[rng.integers(len(piece))].onset - rng.random()
    pace, shift, spread = (
        rng.lognormal(-0.1, 0.35),
        int(rng.integers(-7, 8)),
        rng.uniform(0.004, 0.02),
    )
    loudness, legato = rng.uniform(30, 85), rng.choice([0.5, 0.9, 1.05])
    chosen = [note for note in piece if 0 <= (note.onset - start) * pace < seconds]
    tops = {note.onset: note.pitch for note in chosen}
    played = []
    for note in chosen:
        onset = max(0, (note.onset - start) * pace + rng.normal(0, spread))
        # The tune is brought out, and the inner voices kept down.
        velocity = loudness + (10 if note.pitch == tops[note.onset] else -4) + rng.normal(0, 7)
        held = (note.offset - note.onset) * pace * legato
        played.append(
            Note(onset, onset + held, note.pitch + shift, int(np.clip(velocity, 15, 122)))
        )
    return played
