"""How G-HRNet is trained."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from ml.seeing.crops import CROP_SIZE, HEATMAP_STRIDE, Crop
from ml.seeing.dark import decode_dark
from ml.seeing.skeleton import FINGERS
from ml.training.keypoints import examples
from ml.training.keypoints.network import GHRNet
from ml.training.pictures import sample_picture
from ml.training.recipes import VALIDATION_SEED, Answers, Batch, Recipe, stacked

BATCH = {"rendered": 18, "real": 4, "empty": 3}
SIGMA_CELLS = 1.0


def batches(rng: Generator) -> Iterator[Batch]:
    sources = examples.Sources("training", rng)
    while True:
        sources.renew(close=2, wide=int(rng.random() < 0.2))
        yield stacked(
            getattr(sources, kind)(rng) for kind, count in BATCH.items() for _ in range(count)
        )


def loss(
    heatmaps: Tensor,
    depths: Tensor,
    verdicts: Tensor,
    points: Tensor,
    trust: Tensor,
    truths: Tensor,
) -> Tensor:
    grid = torch.arange(heatmaps.shape[-1], device=heatmaps.device)
    # A joint beyond the crop is wanted at its edge, which moves the next crop that way.
    cells = ((points[..., :2] + 0.5) / HEATMAP_STRIDE - 0.5).clamp(0, len(grid) - 1)
    across, down = (-((grid - cells[..., None]) / SIGMA_CELLS).square() / 2).softmax(-1).unbind(2)
    # The target is a product of two Gaussians, so its sum against a map is two matrix products.
    expected = (down[..., None, :] @ heatmaps @ across[..., None]).flatten(1)
    entropy = heatmaps.flatten(2).logsumexp(-1) - expected
    true_depths = (points[..., 2] - points[..., 2].mean(1, keepdim=True)) / CROP_SIZE
    misses = (depths - true_depths) * trust[:, 1:]
    # Angles come from each bone's depth, which is far smaller than the hand's.
    fingers = misses[:, 1:].unflatten(1, FINGERS.shape)
    bones = fingers.diff(prepend=misses[:, None, :1].expand(-1, len(FINGERS), 1))
    depth_error = misses.abs().mean() + bones.abs().mean()
    verdict_error = functional.binary_cross_entropy_with_logits(
        verdicts, truths.nan_to_num(), weight=truths.isfinite().float()
    )
    place_error = entropy.mean(1) @ trust[:, 0] / trust[:, 0].sum()
    return place_error + 20 * depth_error + 2 * verdict_error


@cache
def _validation() -> dict[str, Batch]:
    sources = examples.Sources("validation", rng := np.random.default_rng(VALIDATION_SEED))
    return {kind: stacked(getattr(sources, kind)(rng) for _ in range(300)) for kind in BATCH}


def validate(network: Answers) -> dict[str, float]:
    """PCK@0.1 from a jittered crop, and how often presence and side are right."""
    figures = {}
    for kind, (crops, points, _, truths) in _validation().items():
        heatmaps, depths, verdicts = (
            torch.cat(part) for part in zip(*map(network, crops.split(50)), strict=True)
        )
        agrees = ((verdicts > 0) == (truths > 0.5)).float()
        figures[f"{kind}/presence"] = float(agrees[:, 0].mean())
        if kind != "empty":
            true = points[..., :2].numpy()
            errors = np.linalg.norm(
                decode_dark(heatmaps.numpy(), stride=HEATMAP_STRIDE) - true, axis=-1
            )
            figures[f"{kind}/PCK"] = float(
                np.mean(errors < 0.1 * np.ptp(true, axis=1).max(axis=1)[:, None])
            )
            misses = depths - points[..., 2] / CROP_SIZE
            figures[f"{kind}/depth"] = float(misses.std(1).mean())
            figures[f"{kind}/side"] = float(agrees[truths[:, 1].isfinite(), 1].mean())
    return figures


def _two_crops() -> Tensor:
    picture, hands = sample_picture()
    crops = [Crop.around(points, mirrored=not side) for side, points in enumerate(hands)]
    return torch.from_numpy(np.stack([crop.cut(picture) for crop in crops])).float()


RECIPE = Recipe(
    network=GHRNet,
    batches=batches,
    loss=loss,
    validate=validate,
    example_input=_two_crops,
    varying_axes={0: "hands"},
    outputs=("heatmaps", "depths", "verdicts"),
    steps=15_000,
    large_batch=384,
    is_quantised=True,
)
