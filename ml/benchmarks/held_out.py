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
from ml.types import Float32, Floats, Note, Performance


@cache
def piano() -> pianos.Piano:
    return pianos.Piano(pianos.sampled_keys(TRAINING_DATA / "piano-samples" / pianos.HELD_OUT))


def room() -> Floats:
    return soundfile.read(TRAINING_DATA / "room-responses" / f"{rooms.HELD_OUT}.flac")[0]


def in_room(dry: Float32, response: Floats) -> Floats:
    """At the piano's own level."""
    wet = signal.fftconvolve(dry, response[max(0, np.abs(response).argmax() - 16) :])[: len(dry)]
    return wet * dry.std() / wet.std()


def played(notes: Sequence[Note], *, seed: int = 0) -> Float32:
    """With noise 40 dB under it."""
    rng = np.random.default_rng(seed)
    dry = piano().play(list(notes), rng, seconds=max(note.offset for note in notes) + 1)
    return (in_room(dry, room()) + dry.std() * rng.normal(0, 0.01, len(dry))).astype(np.float32)


def heard(samples: Float32) -> Performance:
    listener = Listener()
    listener.listen(samples)
    return Performance(len(samples) / SAMPLE_RATE, listener.finish())
