"""A long take against a short one: real recordings end to end, judged against their own labels."""

import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import mido
import numpy as np
import soundfile

from ml.benchmarks.mistakes import labelled
from ml.benchmarks.running import EVAL, Row


def measure() -> Iterator[Row]:
    (short_seconds, _), (long_seconds, megabytes) = _cost(minutes=3), _cost(minutes=30)
    yield Row(
        "CPU of a 30-minute take over a 3-minute one",
        long_seconds / short_seconds,
        target="about 10",
    )
    yield Row("Its peak memory in MB", f"{megabytes:.0f}", target="under 1000")


def _cost(*, minutes: int) -> tuple[float, float]:
    with TemporaryDirectory() as folder:
        take, reference = Path(folder) / "take.wav", Path(folder) / "reference.mid"
        _write_medley(take, reference, minutes)
        command = [
            sys.executable,
            "-m",
            "toccata",
            "assess",
            str(take),
            "--reference",
            str(reference),
        ]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def _write_medley(take: Path, reference: Path, minutes: int) -> None:
    recordings = list(islice(cycle(sorted((EVAL / "notes").glob("*/*.flac"))), minutes))
    rate, events = soundfile.info(recordings[0]).samplerate, []
    with soundfile.SoundFile(take, "w", rate, 1) as medley:
        for minute, recording in enumerate(recordings):
            medley.write(
                soundfile.read(recording, 60 * rate, fill_value=0, always_2d=True)[0][:, 0]
            )
            sound = labelled(recording).sound
            for note in sound.notes if sound else ():
                events += [
                    (60 * minute + note.onset, note.pitch, note.velocity),
                    (60 * minute + note.offset, note.pitch, 0),
                ]
    events.sort()
    waits = np.diff(
        [mido.second2tick(time, 480, 500_000) for time, _, _ in events], prepend=0
    ).tolist()
    track = (
        mido.Message("note_on", note=pitch, velocity=velocity, time=wait)
        for (_, pitch, velocity), wait in zip(events, waits, strict=True)
    )
    mido.MidiFile(tracks=[mido.MidiTrack(track)]).save(reference)
