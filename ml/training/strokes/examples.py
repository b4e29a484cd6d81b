"""One key struck over and over, as a child might, and as a phone would hear it."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from ml.hearing.notes import Listener
from ml.hearing.spectrum import SAMPLE_RATE
from ml.hearing.strokes import STEP_SECONDS, features, main_key
from ml.training.notes.pianos import Piano, training_pianos
from ml.training.notes.rooms import Surroundings, add, knock
from ml.types import Float32, Note

STEPS = 750
SPREAD_SECONDS = 0.006


def tries(rng: Generator) -> Iterator[Float32]:
    """Each is its features, and then how near each step is to a stroke."""
    pianos, surroundings = training_pianos(rng), Surroundings()
    times = np.arange(STEPS) * STEP_SECONDS
    while True:
        notes = _strokes(rng)
        samples = surroundings.record(_played(pianos[rng.integers(len(pianos))], notes, rng), rng)
        (listener := Listener()).listen(samples)
        sound = listener.finish()
        if sound and (heard := main_key(sound.notes)[1]):
            apart = np.abs(times[:, None] - [note.onset for note in notes]).min(axis=1)
            near = np.exp(-((apart / SPREAD_SECONDS) ** 2) / 2)
            made = features(samples, np.array(heard))[:, 0, :STEPS]
            yield np.vstack([made, near]).astype(np.float32)


def _strokes(rng: Generator) -> list[Note]:
    gaps = rng.lognormal(0, rng.uniform(0.04, 0.22), rng.integers(3, 22)) / rng.uniform(2.5, 12.5)
    gaps[rng.random(len(gaps)) < 0.04] *= rng.uniform(1.7, 3)
    onsets = rng.uniform(0, 0.6) + np.cumsum(gaps.clip(0.063))
    held = rng.uniform(0.3, 1.5) if rng.random() < 0.5 else rng.uniform(0.35, 0.75) * gaps.mean()
    pitch, force, unevenness = int(rng.integers(26, 103)), rng.uniform(40, 100), rng.uniform(3, 13)
    return [
        Note(onset, onset + held, pitch, int(np.clip(rng.normal(force, unevenness), 20, 122)))
        for onset in onsets[onsets < STEPS * STEP_SECONDS - 0.1].tolist()
    ]


def _played(piano: Piano, notes: list[Note], rng: Generator) -> Float32:
    """A real key never sounds twice the same, and it thumps as it comes up."""
    voicings, seconds = rng.choice([1, 1, 2, 4]), STEPS * STEP_SECONDS
    voicing = rng.integers(voicings, size=len(notes))
    parts = (
        [note for note, its in zip(notes, voicing, strict=True) if its == one]
        for one in range(voicings)
    )
    sound = np.sum([piano.play(part, rng, seconds=seconds) for part in parts], axis=0)
    if rng.random() < 0.35:
        thump, after = knock(rng) * sound.std() * rng.uniform(0.1, 1), rng.uniform(0.04, 0.1)
        for note in notes:
            add(
                sound,
                thump * rng.uniform(0.5, 1),
                round((note.onset + after + rng.normal(0, 0.006)) * SAMPLE_RATE) % len(sound),
            )
    return sound
