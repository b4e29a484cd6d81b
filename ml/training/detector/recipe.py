"""How YOLOv3 is trained."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from ml.seeing.detector import suppress_overlaps
from ml.seeing.skeleton import overlaps
from ml.training.detector import examples
from ml.training.detector.network import YOLOv3
from ml.training.fitting import Batch, Recipe, stacked
from ml.training.hand_examples import make_pictures

BATCH = {"wide-shots": 12, "close-shots": 4, "photos": 5, "backgrounds": 3}
# Left, right and wrong shape. Shape is the hardest, and is labelled the least often.
CLASS_WEIGHTS = (1.0, 1.0, 3.0)


def batches() -> Callable[[Generator], Batch]:
    sources = examples.Sources("training")

    def draw(rng: Generator) -> Batch:
        samples = [sources.sample(name, rng) for name, count in BATCH.items() for _ in range(count)]
        return stacked(
            (picture, labels, examples.responsible_anchors(labels)) for picture, labels in samples
        )

    return draw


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
    picture, anchor = torch.nonzero(owners >= 0, as_tuple=True)
    wanted = labels[picture, owners[picture, anchor].long()]
    found, classes = boxes[picture, anchor], wanted[:, 5:8]
    sizes = (wanted[:, 2:4] - wanted[:, :2]).mean(-1, keepdim=True)
    box_error = (1 - _overlap(found, wanted[:, :4])).sum() + (
        (found - wanted[:, :4]).abs() / sizes
    ).sum() / 2
    class_error = entropy(
        logits[picture, anchor, 1:],
        classes.nan_to_num(),
        classes.isfinite() * torch.tensor(CLASS_WEIGHTS),
        reduction="sum",
    )
    direction_error = (
        (directions[picture, anchor] - wanted[:, 8:].nan_to_num()).abs() * wanted[:, 8:].isfinite()
    ).sum()

    # An anchor that finds a hand which isn't its own is neither praised nor blamed.
    counted = torch.ones_like(owners)
    likely = torch.nonzero(logits[..., 0] > -3, as_tuple=True)
    nearest = (
        _overlap(boxes.detach()[likely][:, None], labels[likely[0], :, :4]).nan_to_num().amax(-1)
    )
    counted[likely] = ((nearest < 0.5) | (owners[likely] >= 0)).float()
    presence_error = entropy(logits[..., 0], (owners >= 0).float(), counted, reduction="sum")
    return (presence_error + 2.5 * box_error + 0.4 * class_error + 0.7 * direction_error) / len(
        wanted
    )


def validate(network: nn.Module) -> dict[str, float]:
    """Recall and precision at IoU 0.5, before G-HRNet checks anything."""
    rng, sources = np.random.default_rng(0), examples.Sources("validation")
    figures: dict[str, float] = {}
    for name in ("wide-shots", "photos"):
        hits = wanted = right = found = 0
        for _ in range(120):
            picture, labels = sources.sample(name, rng)
            boxes, logits, _ = (part[0] for part in network(torch.tensor(picture)[None].float()))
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
    make_examples=make_pictures,
    batches=batches,
    loss=loss,
    validate=validate,
    example_input=lambda: torch.rand(1, 160, 224, 3) * 255,
    varying_axes={1: "height", 2: "width"},
    outputs=("boxes", "logits", "directions"),
    steps=13_000,
)
