"""Writes a trained network as ONNX, and checks that the product's runner agrees with torch."""

from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import onnx
import torch
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from torch import Tensor, nn

from ml.training.fitting import Batch, Recipe
from ml.weights import runner

# The mean error of each output, as a share of its spread: in floating point, and in 8 bits.
TOLERANCE, QUANTISED_TOLERANCE = 1e-3, 0.15
CALIBRATION_BATCHES = 16


def export(recipe: Recipe, network: nn.Module, *, file: Path) -> None:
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
        model = _quantised(model, recipe, network)
    # The exporter notes each node's stack trace, with the paths of this machine.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        del part.metadata_props[:]
    onnx.save(model, file)
    check_agreement(recipe, network, file=file)


def check_agreement(recipe: Recipe, network: nn.Module, *, file: Path) -> None:
    first, *memory = _inputs(recipe, network.eval(), recipe.example_input())
    with torch.no_grad():
        expected = network(first, memory) if memory else network(first)
    exported = runner.Network(file)(*(part.numpy() for part in (first, *memory)))
    for ours, theirs in zip(exported[: len(recipe.outputs)], expected, strict=False):
        error = np.abs(ours - theirs.numpy()).mean() / float(theirs.std())
        if not error < (QUANTISED_TOLERANCE if recipe.is_quantised else TOLERANCE):
            raise ValueError(f"The export of {file.stem} is off by {error:.4f} of its spread.")


@torch.no_grad()
def _inputs(recipe: Recipe, network: nn.Module, example: Tensor) -> Batch:
    return example, *(part.contiguous() for part in recipe.memory_after(network, example))


class _Calibration(CalibrationDataReader):
    def __init__(self, recipe: Recipe, network: nn.Module, names: list[str]) -> None:
        draw, rng = recipe.batches(), np.random.default_rng(0)
        self.feeds = (
            dict(zip(names, map(Tensor.numpy, _inputs(recipe, network, one[None])), strict=True))
            for _ in range(CALIBRATION_BATCHES)
            for one in draw(rng)[0]
        )

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def _quantised(model: onnx.ModelProto, recipe: Recipe, network: nn.Module) -> onnx.ModelProto:
    nodes = list(model.graph.node)
    head = max(index for index, node in enumerate(nodes) if node.op_type == "Conv")
    with NamedTemporaryFile(suffix=".onnx") as file:
        quantize_static(
            model,
            file.name,
            _Calibration(recipe, network, [source.name for source in model.graph.input]),
            per_channel=True,
            # Seven-bit weights can't overflow on processors without VNNI.
            reduce_range=True,
            activation_type=QuantType.QUInt8,
            # The outputs have different ranges, and their peaks need fine steps.
            nodes_to_exclude=[node.name for node in nodes[head:]],
        )
        return onnx.load(file.name)
