"""The strokes network, and how it is trained."""

from collections import deque
from collections.abc import Iterator
from functools import cache
from itertools import islice

import numpy as np
import torch
from numpy.random import Generator
from scipy.signal import find_peaks
from torch import Tensor, nn
from torch.nn import functional

from ml.hearing.strokes import FEATURES, SHORTEST_SECONDS, STEP_SECONDS
from ml.training.recipes import VALIDATION_SEED, Answers, Batch, Recipe
from ml.training.strokes import examples

WIDTH, BATCH, VALIDATION_TRIES = 48, 16, 200
# Each batch is drawn from so many of the latest tries, of which one is new.
RECENT_TRIES = 3000
# It hears about half a second each way, and so knows the pace of the strokes around one.
SPACINGS = (1, 2, 4, 8, 16, 32, 64, 1, 3)


class StrokesNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2d(FEATURES, WIDTH, (1, 5), padding="same")
        self.blocks = nn.ModuleList(
            nn.Conv2d(WIDTH, WIDTH, (1, 3), padding="same", dilation=(1, spacing))
            for spacing in SPACINGS
        )
        self.head = nn.Conv2d(WIDTH, 1, 1)

    def forward(self, features: Tensor) -> tuple[Tensor, ...]:
        """(tries, FEATURES, 1, steps) to the logits that a stroke begins at each step."""
        features = self.stem(features.contiguous(memory_format=torch.channels_last))
        for block in self.blocks:
            features = features + block(features.relu())
        return (self.head(features.relu())[:, 0, 0] - 3,)


def _batch(tries: list[np.ndarray]) -> Batch:
    both = torch.from_numpy(np.stack(tries))
    return both[:, :-1, None], both[:, -1]


def batches(rng: Generator) -> Iterator[Batch]:
    recent: deque[np.ndarray] = deque(maxlen=RECENT_TRIES)
    for made in examples.tries(rng):
        recent.append(made)
        features, near = _batch([recent[place] for place in rng.integers(len(recent), size=BATCH)])
        gain, level = (
            torch.tensor(rng.normal(0, 0.15, (BATCH, FEATURES, 1, 1))).float() for _ in range(2)
        )
        jitter = 0.15 * torch.from_numpy(rng.standard_normal(features.shape, np.float32))
        yield features * (1 + gain) + level + jitter, near


@cache
def _validation() -> Batch:
    rng = np.random.default_rng(VALIDATION_SEED)
    return _batch(list(islice(examples.tries(rng), VALIDATION_TRIES)))


def validate(network: Answers) -> dict[str, float]:
    features, near = _validation()
    found, true = (
        np.array(
            [
                len(find_peaks(row, height=0.45, distance=SHORTEST_SECONDS / STEP_SECONDS)[0])
                for row in rows.numpy()
            ]
        )
        for rows in (network(features)[0].sigmoid(), near)
    )
    return {"counted": float(np.mean(found == true))}


RECIPE = Recipe(
    network=StrokesNetwork,
    batches=batches,
    loss=lambda logits, near: 10 * functional.binary_cross_entropy_with_logits(logits, near),
    validate=validate,
    example_input=lambda: torch.randn(1, FEATURES, 1, 300),
    varying_axes={3: "steps"},
    outputs=("strokes",),
    steps=6000,
    large_batch=128,
)
