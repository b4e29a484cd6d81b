"""Makes the notes network's examples: spectra of random music, and their piano rolls."""

from collections.abc import Iterator

import numpy as np

from ml.hearing import spectrum
from ml.hearing.spectrum import FRAME_SECONDS, KEYS, LOWEST_KEY
from ml.training import pack
from ml.training.notes.music import improvise, pedalled
from ml.training.notes.pianos import training_pianos
from ml.training.notes.pieces import excerpt
from ml.training.notes.rooms import Surroundings
from ml.types import Float32, Floats, Note, UInt8

FRAMES = 400
Clip = tuple[Float32, UInt8]


def clips(rng: np.random.Generator) -> Iterator[Clip]:
    pianos, surroundings, pieces = training_pianos(rng), Surroundings(), pack.read("pieces")
    seconds = FRAMES * FRAME_SECONDS
    while True:
        notes = _music(pieces, rng, seconds)
        played = pianos[rng.integers(len(pianos))].play(notes, rng, seconds=seconds)
        samples = np.pad(surroundings.record(played, rng), spectrum.LONG_WINDOW // 2)
        # Moving the bins is the same as detuning the piano, and free.
        detuning = 3 * round(np.clip(rng.normal(0, 12), -36, 36) / 3)
        decibels = spectrum.decibel_bins(spectrum.magnitudes(samples), tuning_cents=detuning)
        yield decibels[:, :FRAMES], piano_rolls(notes)


def _music(pieces: list[Floats], rng: np.random.Generator, seconds: float) -> list[Note]:
    if (choice := rng.random()) < 0.4:
        notes = excerpt(pieces[rng.integers(len(pieces))], rng, seconds=seconds)
        return pedalled(notes, rng, bar=rng.uniform(0.8, 2.5), seconds=seconds)
    return improvise(rng, seconds=seconds) if choice < 0.96 else []


def piano_rolls(notes: list[Note]) -> UInt8:
    """Onset (0-255, shared between frames by nearness), sounding (0-1) and velocity."""
    rolls = np.zeros((3, FRAMES, KEYS), np.uint8)
    for note in notes:
        key, start = note.pitch - LOWEST_KEY, note.onset / FRAME_SECONDS
        rolls[1, round(start) : round(note.offset / FRAME_SECONDS) + 1, key] = 1
        for frame in range(max(0, round(start) - 1), min(FRAMES, round(start) + 2)):
            rolls[0, frame, key] = 255 * min(1, 1.5 - abs(frame - start))
            rolls[2, frame, key] = note.velocity
    return rolls
