"""The pitch view's verdicts on a real piano. The playing is right, so the reference is altered."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from ml.benchmarks.mistakes import labelled
from ml.benchmarks.running import EVAL, Row
from ml.pipeline.assessing import assess
from ml.pipeline.perceiving import perceive
from ml.pipeline.pitch_view import pitch_view
from ml.types import Performance

STEPS = {"correct": [0], "semitone_slip": [-1, 1], "wrong_note": [-4, -3, -2, 2, 3, 4]}
SHARES = (0.94, 0.03, 0.03)


def measure() -> Iterator[Row]:
    rng, tally, keys = np.random.default_rng(0), Counter[tuple[str, bool]](), []
    for recording in sorted((EVAL / "notes").glob("*/*.flac")):
        take = perceive(recording)
        tally.update(_verdicts(recording, take, rng))
        assert take.sound
        for note in take.sound.heard[::25]:
            view = pitch_view(
                recording, time=note.onset, pitch=note.pitch, tuning_cents=take.sound.tuning_cents
            )
            keys.append(view["key"] == note.pitch)
    for kind in STEPS:
        yield Row(
            f"Verdict right where it should be {kind}",
            tally[kind, True] / (tally[kind, True] + tally[kind, False]),
        )
    yield Row("Heard notes whose fundamental the FFT shows", float(np.mean(keys)))


def _verdicts(recording: Path, take: Performance, rng: Generator) -> Iterator[tuple[str, bool]]:
    """For each note, the verdict that it deserves and whether it got it."""
    reference = labelled(recording)
    assert reference.sound
    true = reference.sound.notes
    deserved = rng.choice(list(STEPS), len(true), p=SHARES).tolist()
    altered = [
        replace(note, pitch=note.pitch + int(rng.choice(STEPS[kind])))
        for note, kind in zip(true, deserved, strict=True)
    ]
    findings = assess(
        take, replace(reference, sound=replace(reference.sound, notes=tuple(altered)))
    ).findings
    given = {
        (finding.reference_time, finding.expected): finding.kind
        for finding in findings
        if finding.expected
    }
    for note, kind in zip(altered, deserved, strict=True):
        yield kind, given.get((round(note.onset, 3), note.pitch), "correct") == kind
