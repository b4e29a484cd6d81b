"""Turns an exported network's convolutions, and all that lies between them, into 8 bits."""

from collections.abc import Iterator
from tempfile import NamedTemporaryFile

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from ml.training.recipes import Batch


class _Calibration(CalibrationDataReader):
    def __init__(self, model: onnx.ModelProto, examples: Iterator[Batch]) -> None:
        names = [source.name for source in model.graph.input]
        self.feeds = (
            {name: part.numpy() for name, part in zip(names, inputs, strict=True)}
            for inputs in examples
        )

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.feeds, None)


def quantised(model: onnx.ModelProto, examples: Iterator[Batch]) -> onnx.ModelProto:
    """The heads stay as they are: their outputs have many ranges, and peaks need fine steps."""
    with NamedTemporaryFile(suffix=".onnx") as file:
        quantize_static(
            model,
            file.name,
            _Calibration(model, examples),
            per_channel=True,
            # Seven-bit weights can't overflow on processors without VNNI.
            reduce_range=True,
            activation_type=QuantType.QUInt8,
            nodes_to_quantize=_between_convolutions(model.graph),
        )
        return onnx.load(file.name)


def _between_convolutions(graph: onnx.GraphProto) -> list[str]:
    after: set[str] = set()
    for node in graph.node:
        if node.op_type == "Conv" or after.intersection(node.input):
            after.update(node.output)
    needed: set[str] = set()
    names = []
    for node in reversed(graph.node):
        if node.op_type == "Conv" or needed.intersection(node.output):
            needed.update(node.input)
            # The products in DFC attention are too small to gain from it.
            if after.intersection(node.output) and node.op_type != "MatMul":
                names.append(node.name)
    return names
