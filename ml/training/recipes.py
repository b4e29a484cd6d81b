"""All that differs between the networks' training."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

# Training's seeds are small numbers.
VALIDATION_SEED = 424_242
Batch = tuple[Tensor, ...]
# A network's outputs for an input, on the CPU wherever it runs.
Answers = Callable[[Tensor], Batch]


@dataclass(frozen=True)
class Recipe:
    network: Callable[[], nn.Module]
    # Endless batches of a size that suits a CPU: the input first, then the targets.
    batches: Callable[[np.random.Generator], Iterator[Batch]]
    loss: Callable[..., Tensor]
    # Figures on examples that are never trained on.
    validate: Callable[[Answers], dict[str, float]]
    example_input: Callable[[], Tensor]
    varying_axes: dict[int, str]
    outputs: tuple[str, ...]
    steps: int
    # The examples in a step on a GPU.
    large_batch: int
    # Whether it ships with 8-bit weights, where that is much faster and no less accurate.
    is_quantised: bool = False
    # A few like pictures would pull batch norm's statistics far from what it has learnt.
    keeps_norms: bool = False
    # For a network that is exported with its memory: that memory, after it has read an input.
    memory_after: Callable[[nn.Module, Tensor], Batch] = lambda network, inputs: ()


def stacked(samples: Iterable[tuple[ArrayLike, ...]]) -> Batch:
    """Pictures stay bytes until they reach the network."""
    parts = (torch.from_numpy(np.stack(part)) for part in zip(*samples, strict=True))
    return tuple(part if part.dtype == torch.uint8 else part.float() for part in parts)
