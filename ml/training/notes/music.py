"""Random piano music: tunes, runs, broken and block chords, trills and repeats, with pedal."""

from collections.abc import Generator as Steps
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from ml.hearing.spectrum import KEYS, LOWEST_KEY
from ml.types import Note

MODES = ([0, 2, 4, 5, 7, 9, 11], [0, 2, 3, 5, 7, 8, 11], [0, 2, 3, 5, 7, 8, 10], list(range(12)))
TEXTURES = {"tune": 0.34, "run": 0.12, "broken": 0.2, "chords": 0.24, "trill": 0.04, "repeat": 0.06}
SHORTEST_REPEAT = 0.07


def improvise(rng: Generator, *, seconds: float) -> list[Note]:
    mode, tonic = MODES[rng.choice(4, p=[0.45, 0.25, 0.2, 0.1])], rng.integers(12)
    scale = [p for p in range(LOWEST_KEY, LOWEST_KEY + KEYS) if (p - tonic) % 12 in mode]
    pulse = float(np.exp(rng.uniform(np.log(0.075), np.log(0.36))))
    bar = pulse * rng.choice([4, 6, 8, 12])
    roots = rng.integers(7, size=int(seconds / bar) + 2)
    loudness = rng.uniform(38, 92)
    voicings: list[list[float]] = [[rng.uniform(28, 100)], [46, 72], [40, 58, 76]]
    centres = voicings[rng.choice(3, p=[0.17, 0.53, 0.3])]
    notes = []
    for centre in centres:
        start = pulse * rng.integers(4)
        while start < seconds:
            end = min(seconds, start + bar * rng.integers(1, 5))
            force = loudness + rng.normal(0, 11) + (centre - 62) * 0.3
            legato, spread = rng.choice([0.3, 0.6, 0.95, 1.1]), rng.choice([0.004, 0.01, 0.02])
            figure = _figure(rng, int(np.searchsorted(scale, centre + rng.normal(0, 7))))
            next(figure)
            while start < end:
                pulses, degrees, octaves = figure.send(int(roots[int(start / bar)]))
                pitches = {scale[degree] for degree in degrees if 0 <= degree < len(scale)}
                for pitch in pitches | {pitch + octaves for pitch in pitches}:
                    onset = max(0.0, start + rng.normal(0, spread))
                    held = max(0.05, pulses * pulse * legato * rng.uniform(0.85, 1.15))
                    velocity = int(np.clip(force + rng.normal(0, 8), 18, 122))
                    notes.append(Note(onset, onset + held, pitch, velocity))
                start += pulses * pulse
            if rng.random() < 0.15:
                start += bar
    return pedalled(notes, rng, bar=bar, seconds=seconds)


def pedalled(notes: list[Note], rng: Generator, *, bar: float, seconds: float) -> list[Note]:
    """A note's offset is when its damper falls, so the pedal, when it is used, lengthens it."""
    if rng.random() < 0.55:
        lift = bar * rng.choice([0.5, 1, 1, 2])
        notes = [
            replace(n, offset=float(np.ceil(n.offset / lift - 0.15) * lift + 0.04)) for n in notes
        ]
    return _playable(notes, seconds)


def _figure(rng: Generator, degree: int) -> Steps[tuple[int, list[int], int], int, None]:
    """Is sent each moment's chord root; yields its length in pulses, scale degrees and doubling."""
    texture = rng.choice(list(TEXTURES), p=list(TEXTURES.values()))
    octaves = int(rng.choice([0, 12, -12], p=[0.76, 0.12, 0.12]))
    length, direction = int(rng.choice([1, 2, 2, 4, 8])), int(rng.choice([-1, 1]))
    third = int(rng.choice([0, 2, 5], p=[0.8, 0.12, 0.08]))
    pattern = rng.integers(6, size=rng.choice([3, 4, 6]))
    chord_size, step = rng.integers(2, 5), 0
    root = yield 0, [], 0
    while True:
        tones = [d for d in range(degree - 6, degree + 9) if (d - root) % 7 in (0, 2, 4)]
        step += 1
        if texture == "tune":
            degree += int(rng.choice([-4, -2, -1, -1, 0, 1, 1, 2, 4]))
            root = yield int(rng.choice([1, 2, 2, 3, 4, 6])), [degree, degree - third], octaves
        elif texture == "run":
            direction *= -1 if rng.random() < 0.12 else 1
            degree += direction
            root = yield 1, [degree, degree - third], 0
        elif texture == "broken":
            root = yield min(length, 2), [tones[pattern[step % len(pattern)]]], 0
        elif texture == "chords":
            if step == 1 or rng.random() < 0.4:
                voicing = rng.choice(5, size=chord_size, replace=False)
            root = yield (
                max(2, length),
                [tones[voice] for voice in voicing],
                octaves * int(chord_size < 3),
            )
        else:
            root = yield 1, [degree + (step % 2 if texture == "trill" else 0)], 0


def _playable(notes: list[Note], seconds: float) -> list[Note]:
    """One key can't be struck twice at once, and a new stroke ends the last."""
    kept: list[Note] = []
    for note in sorted(notes, key=lambda note: (note.pitch, note.onset)):
        if not LOWEST_KEY <= note.pitch < LOWEST_KEY + KEYS or note.onset >= seconds:
            continue
        if kept and kept[-1].pitch == note.pitch:
            if note.onset - kept[-1].onset < SHORTEST_REPEAT:
                continue
            kept[-1] = replace(kept[-1], offset=min(kept[-1].offset, note.onset))
        kept.append(replace(note, offset=max(note.offset, note.onset + 0.05)))
    return sorted(kept, key=lambda note: note.onset)
