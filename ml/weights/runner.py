"""Runs the shipped networks, with ONNX Runtime on one thread."""

import hashlib
import os
from functools import cache
from pathlib import Path

import numpy as np

from ml.types import Float32, Floats, UInt8


def weights_file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.onnx")


class Network:
    def __init__(self, file: Path) -> None:
        # The runtime reads this as it loads, and it must not load before a worker forks.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        weights = file.read_bytes()
        self.version = hashlib.sha256(weights).hexdigest()[:12]
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def __call__(self, batch: Floats | UInt8) -> list[Float32]:
        return self._session.run(None, {self._input: batch.astype(np.float32, copy=False)})


@cache
def network(name: str) -> Network:
    return Network(weights_file(name))
