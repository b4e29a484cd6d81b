"""The strokes network, and how it is trained."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.random import Generator
from scipy.signal import find_peaks
from torch import Tensor, nn
from torch.nn import functional

from ml.hearing.strokes import FEATURES, SHORTEST_SECONDS, STEP_SECONDS
from ml.training.fitting import Batch, Recipe
from ml.training.strokes import examples

WIDTH, BATCH, VALIDATION_TRIES = 48, 16, 200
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


def _batch(tries: np.ndarray) -> Batch:
    both = torch.tensor(tries).float()
    return both[:, :-1, None], both[:, -1]


def batches() -> Callable[[Generator], Batch]:
    tries = np.load(examples.FILE, mmap_mode="r")

    def draw(rng: Generator) -> Batch:
        features, near = _batch(tries[rng.integers(VALIDATION_TRIES, len(tries), BATCH)])
        gain, level = (
            torch.tensor(rng.normal(0, 0.15, (BATCH, FEATURES, 1, 1))).float() for _ in range(2)
        )
        jitter = 0.15 * torch.from_numpy(rng.standard_normal(features.shape, np.float32))
        return features * (1 + gain) + level + jitter, near

    return draw


def validate(network: nn.Module) -> dict[str, float]:
    features, near = _batch(np.load(examples.FILE, mmap_mode="r")[:VALIDATION_TRIES])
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
    make_examples=examples.make_examples,
    batches=batches,
    loss=lambda logits, near: 10 * functional.binary_cross_entropy_with_logits(logits, near),
    validate=validate,
    example_input=lambda: torch.randn(1, FEATURES, 1, 300),
    varying_axes={3: "steps"},
    outputs=("strokes",),
    steps=6000,
)
