"""Stretches of real scores, played as a person might: any key, tempo, touch and balance."""

import numpy as np
from numpy.random import Generator

from ml.types import Floats, Note


def excerpt(piece: Floats, rng: Generator, *, seconds: float) -> list[Note]:
    """From a piece's rows of onset, offset and pitch."""
    start = float(piece[rng.integers(len(piece)), 0]) - rng.random()
    pace, shift, spread = (
        rng.lognormal(-0.1, 0.35),
        int(rng.integers(-7, 8)),
        rng.uniform(0.004, 0.02),
    )
    loudness, legato = rng.uniform(30, 85), rng.choice([0.5, 0.9, 1.05])
    rows = piece[(piece[:, 0] >= start) & ((piece[:, 0] - start) * pace < seconds)]
    chosen = [Note(onset, offset, int(pitch), 0) for onset, offset, pitch in rows.tolist()]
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
