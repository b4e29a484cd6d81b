"""Plays notes on sampled pianos, sound fonts and our synthesiser."""

from pathlib import Path

import numpy as np
import soundfile
from numpy.random import Generator
from scipy import signal

from ml.hearing.spectrum import KEYS, LOWEST_KEY, SAMPLE_RATE, hertz
from ml.training import pack
from ml.training.notes.synthesiser import synthesise_key
from ml.types import Float32, Note

PITCHES = range(LOWEST_KEY, LOWEST_KEY + KEYS)
# The benchmarks play on this piano, so nothing may learn it.
HELD_OUT = "tonejs-piano"
# How a note's amplitude grows with its velocity.
DECIBELS_PER_VELOCITY = 0.33


class Piano:
    def __init__(self, layers_by_pitch: dict[int, list[Float32]]) -> None:
        self.layers = {p: [_trimmed(s) for s in sounds] for p, sounds in layers_by_pitch.items()}
        self.shifted: dict[tuple[int, int, int], Float32] = {}

    def play(self, notes: list[Note], rng: Generator, *, seconds: float) -> Float32:
        """Each call voices the piano anew, by borrowing neighbouring keys' samples."""
        mix = np.zeros(round(seconds * SAMPLE_RATE), np.float32)
        borrowed = rng.choice([-2, -1, 0, 0, 0, 1, 2], size=128)
        unevenness = rng.normal(0, 1.5, 128) + (np.arange(128) - 60) * rng.uniform(-0.2, 0.05)
        damping = rng.uniform(0.025, 0.12)
        for note in notes:
            sound = self._sound(note, int(borrowed[note.pitch]))
            start = round(note.onset * SAMPLE_RATE)
            # The top keys have no dampers.
            release = damping * (6 if note.pitch > 88 else 1)
            held = note.offset - note.onset
            sound = sound[: min(len(mix) - start, round((held + 6 * release) * SAMPLE_RATE))]
            time = np.arange(len(sound), dtype=np.float32) / SAMPLE_RATE
            sound = sound * np.exp(np.minimum(0, float(held) - time) / release)
            # A softer stroke is duller too.
            cutoff = float(hertz(note.pitch)) * 1.5 + 300 * 2 ** (note.velocity / 20)
            pole = np.exp(-2 * np.pi * cutoff * rng.lognormal(0, 0.3) / SAMPLE_RATE)
            decibels = (note.velocity - 100) * DECIBELS_PER_VELOCITY + unevenness[note.pitch]
            gain = 10 ** (decibels / 20) * rng.choice([-1, 1])
            mix[start : start + len(sound)] += signal.lfilter(
                [gain * (1 - pole)], [1, -pole], sound
            )
        return mix

    def _sound(self, note: Note, borrowed: int) -> Float32:
        source = min(self.layers, key=lambda pitch: abs(pitch - note.pitch - borrowed))
        layer = note.velocity * len(self.layers[source]) // 128
        key = (source, layer, note.pitch)
        if key not in self.shifted:
            sound = self.layers[source][layer]
            down = round(1000 * 2 ** ((note.pitch - source) / 12))
            self.shifted[key] = signal.resample_poly(sound, 1000, down).astype(np.float32)
        return self.shifted[key]


def _trimmed(sound: Float32) -> Float32:
    """Starts at the attack, fades out at the end, and is as loud as every other sample."""
    attack = int(np.argmax(np.abs(sound) > 0.12 * np.abs(sound).max()))
    sound = sound[max(0, attack - 64) :]
    fade = np.minimum(1, np.arange(len(sound))[::-1] / (len(sound) * 0.3))
    return (sound * fade * 0.1 / sound[: SAMPLE_RATE // 5].std()).astype(np.float32)


def sampled_keys(folder: Path) -> dict[int, list[Float32]]:
    layers: dict[int, list[Float32]] = {}
    for file in sorted(folder.glob("*.ogg")):
        sound, _ = soundfile.read(file, dtype="float32")
        layers.setdefault(int(file.stem.split("_")[0]), []).append(sound)
    return layers


def synthesised_piano(seed: int) -> Piano:
    return Piano({pitch: [synthesise_key(pitch, seed=seed)] for pitch in PITCHES})


def training_pianos(rng: Generator) -> list[Piano]:
    """Sampled pianos stand in the list three times, as they are the most real."""
    sampled, fonts = (
        [Piano({pitch: list(map(pack.from_ogg, keys[pitch])) for pitch in keys}) for keys in kind]
        for kind in pack.read("pianos")
    )
    return 3 * sampled + fonts + [synthesised_piano(int(seed)) for seed in rng.integers(99, size=2)]
