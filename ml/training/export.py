"""Writes a trained network as ONNX, and checks that the product's runner agrees with torch."""

import numpy as np
import onnx
import torch
from torch import nn

from ml.training.fitting import Recipe
from ml.weights import runner

TOLERANCE = 2e-3


def export(recipe: Recipe, network: nn.Module, *, name: str) -> None:
    program = torch.onnx.export(
        network.eval(),
        (recipe.example_input(),),
        output_names=recipe.outputs,
        dynamic_shapes=(recipe.varying_axes,),
        verbose=False,
    )
    assert program is not None
    model = program.model_proto
    # The exporter notes each node's stack trace, with the paths of this machine.
    for part in (model.graph, *model.graph.node, *model.graph.value_info, *model.graph.initializer):
        del part.metadata_props[:]
    onnx.save(model, runner.weights_file(name))
    check_agreement(recipe, network, name=name)


def check_agreement(recipe: Recipe, network: nn.Module, *, name: str) -> None:
    example = recipe.example_input()
    with torch.no_grad():
        expected = network.eval()(example)
    exported = runner.Network(runner.weights_file(name))(example.numpy())
    for ours, theirs in zip(exported, expected, strict=True):
        np.testing.assert_allclose(ours, theirs.numpy(), atol=TOLERANCE, rtol=TOLERANCE)
