"""The training loop that all the networks share."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ml.training.on_gpu import Pool, as_one_graph
from ml.training.optimiser import Optimiser
from ml.training.recipes import Batch, Recipe

log = logging.getLogger(__name__)

WARM_UP_STEPS = 60
SAVE_EVERY_SECONDS = 120


@dataclass(frozen=True)
class Plan:
    """It ends with its steps or its seconds, whichever run out first; so does its rate."""

    steps: float
    rate: float
    seed: int = 0
    seconds: float = math.inf
    # The processes that make examples for a GPU. With none, all is done on the CPU.
    workers: int = 0


def fit(recipe: Recipe, network: nn.Module, plan: Plan, *, run: Path) -> None:
    """Trains in place. An interrupted run carries on from the file `run`."""
    deadline, device = time.monotonic() + plan.seconds, "cuda" if plan.workers else "cpu"
    optimiser, step, done = Optimiser(network.to(device)), 0, 0.0
    if run.exists():
        saved = torch.load(run, map_location=device)
        network.load_state_dict(saved["network"])
        optimiser.restore(saved["optimiser"])
        step, done = saved["step"], saved["done"]
    network.train(not recipe.keeps_norms)
    batches, learn = _prepared(recipe, network, optimiser, plan, seed=[plan.seed, step])
    losses: list[float] = []
    saved_at = stepped_at = time.monotonic()
    while done < 1:
        step += 1
        optimiser.rate.fill_(plan.rate * min(1, step / WARM_UP_STEPS, 0.01 + (1 - done) / 0.7))
        losses.append(learn(next(batches)).item())
        now = time.monotonic()
        spent = (now - stepped_at) / max(deadline - stepped_at, 1e-9)
        done, stepped_at = max(step / plan.steps, done + (1 - done) * spent), now
        if done >= 1 or now - saved_at > SAVE_EVERY_SECONDS:
            state = {"network": network.state_dict(), "optimiser": optimiser.state()}
            _save(run, state | {"step": step, "done": done})
            made = f" examples {batches.made}" if isinstance(batches, Pool) else ""
            figures = _validated(recipe, network, device)
            log.info(
                "step %d (%.0f%%)%s loss %.4f %s", step, 100 * done, made, np.mean(losses), figures
            )
            losses, saved_at = [], time.monotonic()
    network.cpu()


def _prepared(
    recipe: Recipe, network: nn.Module, optimiser: Optimiser, plan: Plan, *, seed: list[int]
) -> tuple[Iterator[Batch], Callable[[Batch], Tensor]]:
    device = optimiser.rate.device.type
    has_bfloat16 = device == "cuda" or torch.cpu._is_avx512_bf16_supported()

    def loss_of(inputs: Tensor, *targets: Tensor) -> Tensor:
        with torch.autocast(device, torch.bfloat16, enabled=has_bfloat16, cache_enabled=False):
            outputs = network(inputs.float())
        return recipe.loss(*(part.float() for part in (*outputs, *targets)))

    measure = torch.compile(loss_of) if device == "cuda" else loss_of

    def learn(batch: Batch) -> Tensor:
        network.zero_grad()
        loss = measure(*batch)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        return loss.detach()

    if device == "cpu":
        return recipe.batches(np.random.default_rng(seed)), learn
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    pool = Pool(recipe, seed=seed, workers=plan.workers)
    batch = next(pool)
    log.info("compiling")
    replay = as_one_graph(learn, batch)
    log.info("training")
    return pool, replay


@torch.no_grad()
def _validated(recipe: Recipe, network: nn.Module, device: str) -> str:
    network.eval()
    figures = recipe.validate(
        lambda inputs: tuple(part.cpu() for part in network(inputs.to(device).float()))
    )
    network.train(not recipe.keeps_norms)
    return " ".join(f"{name} {value:.3f}" for name, value in figures.items())


def _save(run: Path, state: dict[str, object]) -> None:
    run.parent.mkdir(parents=True, exist_ok=True)
    partial = run.with_suffix(".partial")
    torch.save(state, partial)
    partial.replace(run)
