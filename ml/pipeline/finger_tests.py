"""One try at a finger test, from its file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ml.hearing.spectrum import SAMPLE_RATE
from ml.hearing.strokes import Strokes, find_strokes, main_key
from ml.judging.dexterity import judge_dexterity
from ml.judging.span import PAIRS, judge_span
from ml.media.decoding import open_recording
from ml.text import gettext
from ml.types import Performance, UnusableFileError

MOST_SECONDS = 120


def measure(path: Path, take: Performance, test: str | None) -> dict[str, Any]:
    """`test` is a finger, as R2, or a pair of them, as R1-5. None is any one finger."""
    if not take.sound:
        raise UnusableFileError(gettext("This file has no sound track."))
    if take.duration > MOST_SECONDS:
        raise UnusableFileError(gettext("A finger test may be two minutes long at most."))
    if test in PAIRS:
        return asdict(judge_span(take.sound))
    if take.sound.is_exact:
        pitch, onsets = main_key(take.sound.notes)
        return asdict(judge_dexterity(Strokes(pitch, np.array(onsets)), take, finger=test))
    # The notes' 20 ms frames are too coarse, so the few seconds of sound are read again.
    with open_recording(path) as recording:
        runs = [
            run
            for run in recording.read(fps=None, sample_rate=SAMPLE_RATE)
            if isinstance(run, np.ndarray)
        ]
    return asdict(
        judge_dexterity(find_strokes(np.concatenate(runs), take.sound.notes), take, finger=test)
    )
