"""Notes heard on a real piano, beside basic-pitch."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ml.benchmarks.matches import f1
from ml.benchmarks.running import EVAL, Row, Run, ours, peer, table


def measure() -> Iterator[Row]:
    minutes, spent = 0, np.zeros(2)
    for folder, target in (("close", "0.90"), ("ambient", "0.88")):
        files = sorted((EVAL / "notes" / folder).glob("*.flac"))
        runs = ours("notes", *files), peer("basic_pitch_notes", files)
        yield Row(
            f"Onset F1 (50 ms), notes/{folder}",
            _mean_f1(files, runs[0]),
            _mean_f1(files, runs[1]),
            target,
        )
        yield Row("  within 100 ms", _mean_f1(files, runs[0], 0.1), _mean_f1(files, runs[1], 0.1))
        # The same again with one file takes the cost of starting up back out.
        starts = ours("notes", files[0]), peer("basic_pitch_notes", files[:1])
        spent += [
            run.cpu_seconds - start.cpu_seconds for run, start in zip(runs, starts, strict=True)
        ]
        minutes += len(files) - 1
    yield Row(
        "CPU seconds for a minute of sound, model loaded",
        spent[0] / minutes,
        spent[1] / minutes,
        "a third",
    )


def _mean_f1(files: list[Path], run: Run, within: float = 0.05) -> float:
    def strokes(notes: list[dict]) -> list[tuple[float, int]]:
        return [(float(note["onset"]), int(note["pitch"])) for note in notes]

    pairs = zip((table(file.with_suffix(".tsv")) for file in files), run.reports, strict=True)
    return float(
        np.mean(
            [
                f1([(strokes(true), strokes(report["notes"]))], within=within)
                for true, report in pairs
            ]
        )
    )
