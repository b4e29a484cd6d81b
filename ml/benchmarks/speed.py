"""CPU beside the peers', start-up, judging again, and a phone's take from its file to a result."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from ml.benchmarks.phone_takes import SOURCE, TAKES
from ml.benchmarks.running import Row, ffmpeg, ours, peer
from ml.hearing.spectrum import SAMPLE_RATE
from ml.media.decoding import open_recording
from ml.media.tags import copy_without_tags
from ml.pipeline.assessing import assess
from ml.pipeline.perceiving import JUDGING_FPS, perceive
from ml.pipeline.reports import assessment_report
from ml.pipeline.storing import dump_performance, load_performance
from ml.types import Performance

# What takes under a second is timed this often, and the least counts.
TRIES = 5
# Decoding alone is timed on the start of a take, as its picture repeats.
DECODED_SECONDS = 10


def measure() -> Iterator[Row]:
    # As in the command and the worker.
    cv2.setNumThreads(1)
    with TemporaryDirectory() as name:
        folder = Path(name)
        yield from _beside_the_peers(folder)
        yield from _starting(folder)
        reference = perceive(SOURCE)
        yield _judging_again(reference)
        yield from _phone_takes(reference, folder)


def _beside_the_peers(folder: Path) -> Iterator[Row]:
    ffmpeg("-i", SOURCE, sound := folder / "sound.wav")
    for command, script, file in (
        ("hands", "mediapipe_hands", SOURCE),
        ("notes", "basic_pitch_notes", sound),
    ):
        spent, theirs = ours(command, file).cpu_seconds, peer(script, [file]).cpu_seconds
        yield Row(f"CPU seconds of `toccata {command}` on 45 s, as a process", spent, theirs)
        yield Row("  times less", f"{theirs / spent:.1f}", target="3, and aim for 5")


def _starting(folder: Path) -> Iterator[Row]:
    ffmpeg("-i", SOURCE, "-t", "5", short := folder / "short.wav")
    for work, arguments, target in (
        ("`toccata --help`", ["--help"], "under 0.2"),
        ("`toccata notes` on 5 s of sound", ["notes", str(short)], "under 1"),
    ):
        command = [sys.executable, "-m", "toccata", *arguments]
        run = partial(subprocess.run, command, check=True, capture_output=True)
        yield Row(f"Seconds for {work}", _least_seconds(run), target=target)


def _judging_again(reference: Performance) -> Row:
    stored = [dump_performance(each) for each in (perceive(TAKES[0].file()), reference)]

    def judge() -> None:
        assessment_report(assess(load_performance(stored[0]), load_performance(stored[1])))

    return Row("Seconds to judge a stored minute again", _least_seconds(judge), target="under 0.2")


def _phone_takes(reference: Performance, folder: Path) -> Iterator[Row]:
    """An upload's path through a worker that has its networks loaded."""

    def analyse(file: Path) -> None:
        copy_without_tags(file, folder / "stored")
        take = perceive(folder / "stored", playable_copy=folder / "playable")
        assessment_report(assess(take, reference))

    def decode(file: Path) -> None:
        with open_recording(file) as recording:
            for _ in recording.read(fps=JUDGING_FPS, sample_rate=SAMPLE_RATE):
                if recording.duration > DECODED_SECONDS:
                    break

    for take in TAKES:
        (seconds, cpu), (_, decoding) = (
            _timed(partial(work, take.file())) for work in (analyse, decode)
        )
        decoding *= max(1, take.seconds / DECODED_SECONDS)
        yield Row(f"Seconds to assess {take}", seconds, target="under 10" * (take.height == 1080))
        yield Row("  its CPU seconds", cpu)
        yield Row("  decoding's share of them", f"{decoding / cpu:.0%}")


def _timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    began, spent = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - began, time.process_time() - spent


def _least_seconds(work: Callable[[], object]) -> float:
    return min(_timed(work)[0] for _ in range(TRIES))
