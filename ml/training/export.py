"""Writes a trained network as ONNX, and checks that the product's runner agrees with torch."""

from itertools import islice
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from ml.training.quantising import quantised
from ml.training.recipes import Batch, Recipe
from ml.weights import runner

# The mean error of each output, as a share of its spread: in floating point, and in 8 bits.
TOLERANCE, QUANTISED_TOLERANCE = 1e-3, 0.15
CALIBRATION_EXAMPLES = 96


def export(recipe: Recipe, network: nn.Module, *, file: Path) -> None:
    write(recipe, network, file=file)
    check_agreement(recipe, network, file=file)


def write(recipe: Recipe, network: nn.Module, *, file: Path) -> None:
    first, *memory = _inputs(recipe, network.eval(), recipe.example_input())
    program = torch.onnx.export(
        network,
        (first, memory) if memory else (first,),
        output_names=recipe.outputs,
        dynamic_shapes=(recipe.varying_axes, *([[None] * len(memory)] if memory else [])),
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    if recipe.is_quantised:
        batches = recipe.batches(np.random.default_rng(0))
        every = (one[None].float() for batch in batches for one in batch[0])
        examples = islice(every, CALIBRATION_EXAMPLES)
        model = quantised(model, (_inputs(recipe, network, one) for one in examples))
    # The exporter notes each node's stack trace, with the paths of this machine.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        del part.metadata_props[:]
    onnx.save(model, file)


def check_agreement(recipe: Recipe, network: nn.Module, *, file: Path) -> None:
    first, *memory = _inputs(recipe, network.eval(), recipe.example_input())
    with torch.no_grad():
        expected = network(first, memory) if memory else network(first)
    exported = runner.Network(file)(*(part.numpy() for part in (first, *memory)))
    for name, ours, theirs in zip(recipe.outputs, exported, expected, strict=False):
        error = np.abs(ours - theirs.numpy()).mean() / float(theirs.std())
        if not error < (QUANTISED_TOLERANCE if recipe.is_quantised else TOLERANCE):
            raise ValueError(f"In the export of {file.stem}, {name} is off by {error:.4f}.")


@torch.no_grad()
def _inputs(recipe: Recipe, network: nn.Module, example: Tensor) -> Batch:
    return example, *(part.contiguous() for part in recipe.memory_after(network, example))
