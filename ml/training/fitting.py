"""The training loop that all the networks share."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

log = logging.getLogger(__name__)

WARM_UP_STEPS = 60
SAVE_EVERY_SECONDS = 180
Batch = tuple[Tensor, ...]


@dataclass(frozen=True)
class Recipe:
    """All that differs between the networks."""

    network: Callable[[], nn.Module]
    make_examples: Callable[[int], None]
    # Opens the examples, and returns a function that draws one batch: input first, then targets.
    batches: Callable[[], Callable[[np.random.Generator], Batch]]
    loss: Callable[..., Tensor]
    # Figures on examples that are never trained on.
    validate: Callable[[nn.Module], dict[str, float]]
    example_input: Callable[[], Tensor]
    varying_axes: dict[int, str]
    outputs: tuple[str, ...]
    steps: int
    # Whether it ships with 8-bit weights, where that is much faster and no less accurate.
    is_quantised: bool = False
    # A few like pictures would pull batch norm's statistics far from what it has learnt.
    keeps_norms: bool = False
    # For a network that is exported with its memory: that memory, after it has read an input.
    memory_after: Callable[[nn.Module, Tensor], Batch] = lambda network, inputs: ()


def stacked(samples: Iterable[tuple[ArrayLike, ...]]) -> Batch:
    return tuple(torch.from_numpy(np.stack(part)).float() for part in zip(*samples, strict=True))


class Optimiser:
    """Muon for the hidden weight matrices, AdamW for the rest."""

    def __init__(self, network: nn.Module) -> None:
        self.matrices: list[Tensor] = []
        rest: list[Tensor] = []
        for name, weight in network.named_parameters():
            mixes_channels = weight.ndim == 4 and weight.shape[1] > 1
            (self.matrices if mixes_channels and "head" not in name else rest).append(weight)
        # Muon takes only 2D tensors; these views share the convolutions' memory.
        self.views = [weight.detach().flatten(1) for weight in self.matrices]
        self.parts = [
            torch.optim.Muon(self.views, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, weight_decay=0, betas=(0.9, 0.98), fused=True),
        ]

    def step(self, rate: float) -> None:
        for weight, view in zip(self.matrices, self.views, strict=True):
            assert weight.grad is not None
            view.grad = weight.grad.flatten(1)
        for part in self.parts:
            part.param_groups[0]["lr"] = rate
            part.step()


def fit(
    recipe: Recipe, network: nn.Module, *, run: Path, steps: int, rate: float, seed: int
) -> None:
    """Trains in place. An interrupted run carries on from the file `run`."""
    optimiser = Optimiser(network)
    first_step = 0
    if run.exists():
        saved = torch.load(run)
        network.load_state_dict(saved["network"])
        for part, state in zip(optimiser.parts, saved["optimiser"], strict=True):
            part.load_state_dict(state)
        first_step = saved["step"]
    draw = recipe.batches()
    network.train(not recipe.keeps_norms)
    has_bfloat16 = torch.cpu._is_avx512_bf16_supported()
    losses: list[float] = []
    saved_at = time.monotonic()
    for step in range(first_step + 1, steps + 1):
        inputs, *targets = draw(np.random.default_rng([seed, step]))
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
            outputs = network(inputs)
        loss = recipe.loss(*(output.float() for output in outputs), *targets)
        network.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step(rate * min(1, step / WARM_UP_STEPS, 0.01 + (1 - step / steps) / 0.6))
        losses.append(loss.item())
        if step == steps or time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
            _save(run, network, optimiser, step)
            with torch.no_grad():
                figures = recipe.validate(network.eval())
            network.train(not recipe.keeps_norms)
            summary = " ".join(f"{name} {value:.3f}" for name, value in figures.items())
            log.info("step %d/%d loss %.4f %s", step, steps, np.mean(losses), summary)
            losses, saved_at = [], time.monotonic()


def _save(run: Path, network: nn.Module, optimiser: Optimiser, step: int) -> None:
    run.parent.mkdir(parents=True, exist_ok=True)
    states = [part.state_dict() for part in optimiser.parts]
    partial = run.with_suffix(".partial")
    torch.save({"network": network.state_dict(), "optimiser": states, "step": step}, partial)
    partial.replace(run)
