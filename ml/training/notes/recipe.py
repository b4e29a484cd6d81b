"""How the notes network is trained."""

from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from ml.hearing.rolls import DELAY, EARLY_DELAY
from ml.hearing.spectrum import BINS, FLOOR_DECIBELS, SAMPLE_RATE, decibel_bins, magnitudes
from ml.training.notes import examples
from ml.training.notes.network import NotesNetwork
from ml.training.notes.pianos import DECIBELS_PER_VELOCITY
from ml.training.notes.synthesiser import synthesise_key
from ml.training.recipes import VALIDATION_SEED, Answers, Batch, Recipe, stacked
from ml.types import Floats

BATCH, FRAMES = 6, 128
# Each batch is cut from so many of the latest clips, of which one is new.
RECENT_CLIPS = 100
VALIDATION_CLIPS = 30
# The first frames of a cut-out have no past, so a held note looks like a new one there.
SETTLING_FRAMES = 6


def _heard(
    clip: examples.Clip, frames: slice, *, gain: float, colour: Floats
) -> tuple[Floats, ...]:
    floor = np.float32(10 ** (FLOOR_DECIBELS / 20))
    amplitude = (np.exp(clip[0][:, frames] * np.float32(np.log(10) / 20)) - floor).clip(0)
    amplitude *= (10 ** ((gain + colour) / 20)).astype(np.float32)
    onset, sounding, velocity = clip[1][:, frames].astype(np.float32)
    # Nothing tells a soft stroke from a far microphone, so velocity follows the level heard.
    velocity += gain / DECIBELS_PER_VELOCITY
    return 20 * np.log10(amplitude + floor), onset / 255, sounding, velocity / 127


def _microphone(rng: Generator) -> Floats:
    """A random frequency response in dB, often with no bass or no treble."""
    bins = np.arange(BINS)
    bumps = [
        np.interp(bins, np.linspace(0, BINS, knots), rng.normal(0, depth, knots))
        for knots, depth in ((7, 4), (40, 2))
    ]
    no_bass = np.minimum(0, bins - rng.uniform(40, 165)) * rng.uniform(0, 0.6)
    no_treble = np.minimum(0, rng.uniform(275, 400) - bins) * rng.uniform(0, 1.5)
    return bumps[0] + bumps[1] + no_bass + no_treble


def batches(rng: Generator) -> Iterator[Batch]:
    recent: deque[examples.Clip] = deque(maxlen=RECENT_CLIPS)
    for clip in examples.clips(rng):
        recent.append(clip)
        batch = stacked(
            _heard(
                recent[rng.integers(len(recent))],
                slice(start, start + FRAMES),
                gain=rng.uniform(-24, 16),
                colour=_microphone(rng),
            )
            for start in rng.integers(examples.FRAMES - FRAMES, size=BATCH)
        )
        yield tuple(part.half() for part in batch)


def loss(rolls: Tensor, true_onset: Tensor, true_sounding: Tensor, true_velocity: Tensor) -> Tensor:
    entropy = functional.binary_cross_entropy_with_logits
    frames = slice(SETTLING_FRAMES, -DELAY)
    late = rolls[:, :3, SETTLING_FRAMES + DELAY :]
    early = rolls[:, 3:, SETTLING_FRAMES + EARLY_DELAY : EARLY_DELAY - DELAY]
    struck, force = true_onset[:, frames], true_velocity[:, frames]

    def stroke_error(onset: Tensor, velocity: Tensor) -> Tensor:
        velocity_error = ((velocity - force).abs() * struck).sum() / (struck.sum() + 1)
        return 40 * entropy(onset, struck) + 0.5 * velocity_error

    return (
        stroke_error(late[:, 0], late[:, 2])
        + 0.4 * stroke_error(early[:, 0], early[:, 1])
        + 3 * entropy(late[:, 1], true_sounding[:, frames])
    )


@cache
def _validation() -> Batch:
    clips = islice(examples.clips(np.random.default_rng(VALIDATION_SEED)), VALIDATION_CLIPS)
    return stacked(_heard(clip, slice(None), gain=0, colour=np.zeros(BINS)) for clip in clips)


def validate(network: Answers) -> dict[str, float]:
    """Onset F1 within two frames, at a few thresholds."""
    decibels, truth, *_ = _validation()
    onset = torch.cat([network(clip[None])[0][:, 0, DELAY:] for clip in decibels]).sigmoid()
    onset, truth = onset[:, SETTLING_FRAMES:], truth[:, SETTLING_FRAMES:-DELAY]

    def widened(roll: Tensor) -> Tensor:
        return functional.max_pool2d(roll, (5, 1), 1, (2, 0))

    struck = (truth == 1).float()
    figures = {}
    for threshold in (0.3, 0.4, 0.5):
        heard = (onset == widened(onset)) & (onset > threshold)
        right = (heard * widened(struck)).sum()
        figures[f"F1@{threshold}"] = float(2 * right / (heard.sum() + struck.sum()))
    return figures


def a_chord() -> Tensor:
    keys = sum(synthesise_key(pitch, seed=0)[:SAMPLE_RATE] for pitch in (48, 64, 67))
    spectra = magnitudes(np.pad(0.1 * keys / np.abs(keys).max(), SAMPLE_RATE // 2))
    return torch.from_numpy(decibel_bins(spectra, tuning_cents=0)).float()[None]


def _memory_after(network: nn.Module, decibels: Tensor) -> Batch:
    assert isinstance(network, NotesNetwork)
    return tuple(network(decibels, network.no_memory(len(decibels)))[1:])


RECIPE = Recipe(
    network=NotesNetwork,
    batches=batches,
    loss=loss,
    validate=validate,
    example_input=a_chord,
    varying_axes={2: "frames"},
    outputs=("rolls",),
    steps=10_000,
    large_batch=48,
    is_quantised=True,
    memory_after=_memory_after,
)
