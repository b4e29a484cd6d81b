"""How the notes network is trained."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from ml.hearing.rolls import DELAY
from ml.hearing.spectrum import BINS, FLOOR_DECIBELS, SAMPLE_RATE, decibel_bins, magnitudes
from ml.training.fitting import Batch, Recipe
from ml.training.notes import examples
from ml.training.notes.network import NotesNetwork
from ml.training.notes.pianos import DECIBELS_PER_VELOCITY
from ml.training.notes.synthesiser import synthesise_key
from ml.types import Floats

BATCH, FRAMES = 4, 100
VALIDATION_CLIPS = 40
# The first frames of a cut-out have no past, so a held note looks like a new one there.
SETTLING_FRAMES = 6


def _batch(spectra: Floats, rolls: Floats, *, gain: Floats, colour: Floats) -> Batch:
    floor = 10 ** (FLOOR_DECIBELS / 20)
    decibels = torch.tensor(spectra).float() / examples.STEPS_PER_DECIBEL + FLOOR_DECIBELS
    change = torch.tensor(10 ** ((gain[:, None] + colour) / 20)).float()[:, None, None]
    amplitude = ((decibels * (np.log(10) / 20)).exp() - floor).clamp(min=0) * change
    onset, sounding, velocity = torch.tensor(rolls).float().unbind(1)
    # Nothing tells a soft stroke from a far microphone, so velocity follows the level heard.
    heard = velocity + torch.tensor(gain).float()[:, None, None] / DECIBELS_PER_VELOCITY
    return 20 * (amplitude + floor).log10(), onset / 255, sounding, heard / 127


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


def batches() -> Callable[[Generator], Batch]:
    spectra, rolls = (np.load(file, mmap_mode="r") for file in (examples.SPECTRA, examples.ROLLS))

    def draw(rng: Generator) -> Batch:
        clips = rng.integers(VALIDATION_CLIPS, len(spectra), BATCH)
        start = rng.integers(examples.FRAMES - FRAMES)
        frames = slice(start, start + FRAMES)
        colour = np.stack([_microphone(rng) for _ in clips])
        gain = rng.uniform(-24, 16, BATCH)
        return _batch(spectra[clips, :, frames], rolls[clips, :, frames], gain=gain, colour=colour)

    return draw


def loss(rolls: Tensor, *targets: Tensor) -> Tensor:
    onset, sounding, velocity = rolls[:, :, SETTLING_FRAMES + DELAY :].unbind(1)
    true_onset, true_sounding, true_velocity = (roll[:, SETTLING_FRAMES:-DELAY] for roll in targets)
    entropy = functional.binary_cross_entropy_with_logits
    velocity_error = ((velocity - true_velocity).abs() * true_onset).sum() / (true_onset.sum() + 1)
    return (
        40 * entropy(onset, true_onset)
        + 3 * entropy(sounding, true_sounding)
        + 0.5 * velocity_error
    )


def validate(network: nn.Module) -> dict[str, float]:
    """Onset F1 within two frames, at a few thresholds."""
    spectra, rolls = (
        np.load(file, mmap_mode="r")[:VALIDATION_CLIPS]
        for file in (examples.SPECTRA, examples.ROLLS)
    )
    decibels, truth, *_ = _batch(spectra, rolls, gain=np.zeros(len(rolls)), colour=np.zeros(BINS))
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
    make_examples=examples.make_examples,
    batches=batches,
    loss=loss,
    validate=validate,
    example_input=a_chord,
    varying_axes={2: "frames"},
    outputs=("rolls",),
    steps=10_000,
    is_quantised=True,
    memory_after=_memory_after,
)
