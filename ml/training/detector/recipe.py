"""How YOLOv3 is trained."""

from collections.abc import Iterator
from functools import cache

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from ml.seeing.detector import suppress_overlaps
from ml.seeing.skeleton import overlaps
from ml.training.detector import examples
from ml.training.detector.network import YOLOv3
from ml.training.pictures import sample_picture
from ml.training.recipes import VALIDATION_SEED, Answers, Batch, Recipe, stacked
from ml.types import Floats, UInt8

BATCH = {"wide_shots": 13, "close_shots": 4, "photos": 4, "backgrounds": 3}
# Shape is the hardest class, and is labelled the least often.
SHAPE_WEIGHT = 3.0


def batches(rng: Generator) -> Iterator[Batch]:
    sources = examples.Sources("training", rng)
    while True:
        sources.renew(close=1, wide=3)
        samples = [sources.sample(name, rng) for name, count in BATCH.items() for _ in range(count)]
        yield stacked(
            (picture, labels, examples.responsible_anchors(labels)) for picture, labels in samples
        )


def _overlap(first: Tensor, second: Tensor) -> Tensor:
    def area(low: Tensor, high: Tensor) -> Tensor:
        return (high - low).clamp(min=0).prod(-1)

    (low, high), (other_low, other_high) = first.split(2, -1), second.split(2, -1)
    shared = area(torch.maximum(low, other_low), torch.minimum(high, other_high))
    return shared / (area(low, high) + area(other_low, other_high) - shared + 1e-6)


def loss(
    boxes: Tensor, logits: Tensor, directions: Tensor, labels: Tensor, owners: Tensor
) -> Tensor:
    entropy = functional.binary_cross_entropy_with_logits
    # Every anchor is scored and most are masked, as a GPU wants shapes that never change.
    is_owned = (owners >= 0).float()
    wanted = labels.take_along_dim(owners.clamp(min=0).long()[..., None], dim=1)
    is_known, wanted = wanted.isfinite(), wanted.nan_to_num()
    sizes = (wanted[..., 2:4] - wanted[..., :2]).mean(-1).clamp(min=1)
    box_error = (
        1 - _overlap(boxes, wanted[..., :4]) + (boxes - wanted[..., :4]).abs().sum(-1) / sizes / 2
    )
    classes = entropy(logits[..., 1:], wanted[..., 5:8], reduction="none") * is_known[..., 5:8]
    class_error = classes[..., :2].sum(-1) + SHAPE_WEIGHT * classes[..., 2]
    direction_error = ((directions - wanted[..., 8:]).abs() * is_known[..., 8:]).sum(-1)
    owned_error = is_owned * (2.5 * box_error + 0.4 * class_error + 0.7 * direction_error)

    # An anchor that finds a hand which isn't its own is neither praised nor blamed.
    nearest = _overlap(boxes.detach()[:, :, None], labels[:, None, :, :4].nan_to_num()).amax(-1)
    counted = (nearest < 0.5) | (owners >= 0)
    presence_error = entropy(logits[..., 0], is_owned, reduction="none") * counted
    return (presence_error + owned_error).sum() / is_owned.sum().clamp(min=1)


@cache
def _validation() -> dict[str, list[tuple[UInt8, Floats]]]:
    sources = examples.Sources("validation", rng := np.random.default_rng(VALIDATION_SEED))
    return {
        name: [sources.sample(name, rng) for _ in range(150)] for name in ("wide_shots", "photos")
    }


def validate(network: Answers) -> dict[str, float]:
    """Recall and precision at IoU 0.5, before G-HRNet checks anything."""
    figures: dict[str, float] = {}
    for name, samples in _validation().items():
        hits = wanted = right = found = 0
        outputs = network(stacked(samples)[0])
        for (_, labels), boxes, logits in zip(samples, *outputs[:2], strict=True):
            likely = logits[:, 0] > 0
            kept = boxes[likely].numpy()[
                suppress_overlaps(boxes[likely].numpy(), logits[likely, 0].numpy())
            ]
            matches = overlaps(kept, labels[:, :4]) > 0.5
            plain = labels[:, 4] > examples.SHOWN_SHARES[1]
            hits, wanted = hits + matches[:, plain].any(axis=0).sum(), wanted + plain.sum()
            right, found = right + matches.any(axis=1).sum(), found + len(kept)
        figures |= {f"{name}/recall": hits / wanted, f"{name}/precision": right / max(found, 1)}
    return figures


RECIPE = Recipe(
    network=YOLOv3,
    batches=batches,
    loss=loss,
    validate=validate,
    example_input=lambda: torch.from_numpy(cv2.resize(sample_picture()[0], (288, 160)))[
        None
    ].float(),
    varying_axes={1: "height", 2: "width"},
    outputs=("boxes", "logits", "directions"),
    steps=13_000,
    large_batch=128,
    is_quantised=True,
)
