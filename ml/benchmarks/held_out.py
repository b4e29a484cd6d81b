"""Plays notes on the piano and in the room that are kept out of training."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import soundfile
from scipy import signal

from ml.hearing.notes import Listener
from ml.hearing.spectrum import SAMPLE_RATE
from ml.training.folders import TRAINING_DATA
from ml.training.notes import pianos, rooms
from ml.types import Float32, Note, Performance


@cache
def _piano() -> pianos.Piano:
    return pianos.sampled_piano(TRAINING_DATA / "piano-samples" / pianos.HELD_OUT)


def played(notes: Sequence[Note], *, seed: int = 0) -> Float32:
    rng = np.random.default_rng(seed)
    dry = _piano().play(list(notes), rng, seconds=max(note.offset for note in notes) + 1)
    response = soundfile.read(TRAINING_DATA / "room-responses" / f"{rooms.HELD_OUT}.flac")[0]
    wet = signal.fftconvolve(dry, response[max(0, np.abs(response).argmax() - 16) :])[: len(dry)]
    # At the piano's own level, with noise 40 dB under it.
    return (dry.std() * (wet / wet.std() + rng.normal(0, 0.01, len(wet)))).astype(np.float32)


def heard(samples: Float32) -> Performance:
    listener = Listener()
    listener.listen(samples)
    return Performance(len(samples) / SAMPLE_RATE, listener.finish())
