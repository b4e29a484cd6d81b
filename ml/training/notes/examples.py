"""Makes the notes network's examples once, as memory-mapped spectra and piano rolls."""

import numpy as np
from numpy.lib.format import open_memmap

from ml.hearing import spectrum
from ml.hearing.spectrum import BINS, FLOOR_DECIBELS, FRAME_SECONDS, KEYS, LOWEST_KEY, WINDOWS
from ml.training.folders import EXAMPLES
from ml.training.notes.music import improvise, pedalled
from ml.training.notes.pianos import training_pianos
from ml.training.notes.pieces import excerpt, load_pieces
from ml.training.notes.rooms import Surroundings
from ml.types import Note, UInt8

CLIPS = 4000
FRAMES = 400
SPECTRA = EXAMPLES / "notes-spectra.npy"
ROLLS = EXAMPLES / "notes-rolls.npy"
STEPS_PER_DECIBEL = 2


def make_examples(seed: int) -> None:
    rng = np.random.default_rng(seed)
    pianos, surroundings = training_pianos(), Surroundings(rng)
    pieces = load_pieces()
    spectra = open_memmap(SPECTRA, "w+", np.uint8, (CLIPS, len(WINDOWS), FRAMES, BINS))
    rolls = open_memmap(ROLLS, "w+", np.uint8, (CLIPS, 3, FRAMES, KEYS))
    seconds = FRAMES * FRAME_SECONDS
    for clip in range(CLIPS):
        notes = _music(pieces, rng, seconds)
        played = pianos[rng.integers(len(pianos))].play(notes, rng, seconds=seconds)
        samples = np.pad(surroundings.record(played, rng), spectrum.LONG_WINDOW // 2)
        # Moving the bins is the same as detuning the piano, and free.
        detuning = 3 * round(np.clip(rng.normal(0, 12), -36, 36) / 3)
        decibels = spectrum.decibel_bins(spectrum.magnitudes(samples), tuning_cents=detuning)
        spectra[clip] = np.clip(
            (decibels[:, :FRAMES] - FLOOR_DECIBELS) * STEPS_PER_DECIBEL + 0.5, 0, 255
        )
        rolls[clip] = piano_rolls(notes)


def _music(pieces: list[tuple[Note, ...]], rng: np.random.Generator, seconds: float) -> list[Note]:
    if (choice := rng.random()) < 0.45:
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
