"""Muon for the hidden weight matrices, AdamW for the rest.

Torch's own Muon takes the matrices one by one, and its rate can't change inside a CUDA graph.
"""

from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM, WEIGHT_DECAY = 0.95, 0.05
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        alike: dict[torch.Size, list[Tensor]] = defaultdict(list)
        rest: list[Tensor] = []
        for weight in network.parameters():
            mixes_channels = weight.ndim == 4 and weight.shape[1] > 1
            (alike[weight.shape] if mixes_channels else rest).append(weight)
        self._groups = list(alike.values())
        self._momenta = [torch.zeros_like(_matrices(group)) for group in self._groups]
        self.rate = rest[0].new_zeros(())
        self._adam = torch.optim.AdamW(
            rest, self.rate, (0.9, 0.98), weight_decay=0, fused=True, capturable=self.rate.is_cuda
        )

    @torch.no_grad()
    def step(self) -> None:
        for group, momentum in zip(self._groups, self._momenta, strict=True):
            slopes = _matrices([weight.grad for weight in group if weight.grad is not None])
            momentum.lerp_(slopes, 1 - MOMENTUM)
            # Scaled to be as large as AdamW's steps, so that one rate serves both.
            steps = _orthogonalised(slopes.lerp(momentum, MOMENTUM)) * max(slopes.shape[1:]) ** 0.5
            steps = (0.2 * steps + WEIGHT_DECAY * _matrices(group)) * self.rate
            for weight, step in zip(group, steps, strict=True):
                weight.sub_(step.view(weight.shape))
        self._adam.step()

    def state(self) -> dict[str, Any]:
        return {"momenta": self._momenta, "adam": self._adam.state_dict()["state"]}

    def restore(self, state: dict[str, Any]) -> None:
        self._momenta = state["momenta"]
        self._adam.load_state_dict(self._adam.state_dict() | {"state": state["adam"]})
        self._adam.param_groups[0]["lr"] = self.rate


@torch.no_grad()
def _matrices(weights: list[Tensor]) -> Tensor:
    return torch.stack(weights).flatten(2).contiguous()


def _orthogonalised(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT.contiguous()
    first, third, fifth = NEWTON_SCHULZ
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        terms = torch.baddbmm(gram, gram, gram, beta=third, alpha=fifth)
        matrices = torch.baddbmm(matrices, terms, matrices, beta=first)
    return matrices
