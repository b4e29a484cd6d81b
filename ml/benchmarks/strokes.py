"""Counting and timing one key's quick strokes, on the piano and in rooms kept out of training."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from ml.benchmarks import held_out
from ml.benchmarks.running import Row
from ml.hearing.spectrum import SAMPLE_RATE
from ml.hearing.strokes import find_strokes
from ml.training.notes import rooms, sources
from ml.training.notes.pianos import Piano
from ml.types import Float32, Floats, Note

TRIES, SEED = 300, 90_210


def measure() -> Iterator[Row]:
    rng = np.random.default_rng(SEED)
    responses = [held_out.room()] * 8 + [sources.small_room(rng) for _ in range(8)]
    counted, misses = [], []
    for _ in range(TRIES):
        samples, notes = a_try(held_out.piano(), responses[rng.integers(len(responses))], rng)
        sound = held_out.heard(samples).sound
        assert sound
        onsets = find_strokes(samples, sound.notes).onsets
        counted.append(len(onsets) == len(notes))
        misses.append(
            abs(onsets[9] - onsets[0] - notes[9].onset + notes[0].onset)
            if len(onsets) > 9
            else np.inf
        )
    yield Row("Strokes counted right", float(np.mean(counted)), target="0.99")
    yield Row(
        "  first to tenth timed within 10 ms",
        float(np.mean(np.array(misses) < 0.01)),
        target="0.99",
    )
    yield Row("  median error in milliseconds", 1000 * float(np.median(misses)))


def a_try(piano: Piano, response: Floats, rng: Generator) -> tuple[Float32, list[Note]]:
    """4 to 11 strokes a second, uneven in time and force; half with pedal, and half with noise."""
    gaps = rng.lognormal(0, 0.12, rng.integers(10, 14)) / rng.uniform(4, 11)
    onsets = rng.uniform(0.3, 0.8) + np.cumsum(gaps.clip(0.07))
    ends = (
        np.append(onsets[1:], onsets[-1] + 0.3) + 1
        if rng.random() < 0.5
        else onsets + 0.55 * gaps.mean()
    )
    pitch, force = int(rng.integers(33, 97)), rng.uniform(50, 90)
    notes = [
        Note(float(onset), float(end), pitch, int(np.clip(rng.normal(force, 8), 25, 120)))
        for onset, end in zip(onsets, ends, strict=True)
    ]
    sound = held_out.in_room(piano.play(notes, rng, seconds=onsets[-1] + 1), response)
    noise = rooms.noise(len(sound), rng) * 10 ** (-1.25 if rng.random() < 0.5 else -2.5)
    return (sound + noise * sound[: round(onsets[-1] * SAMPLE_RATE)].std()).astype(
        np.float32
    ), notes
