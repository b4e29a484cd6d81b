"""Runs the shipped networks, with ONNX Runtime on one thread."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from pathlib import Path

import numpy as np

from ml.types import Float32, Floats, UInt8

SHIPPED = Path(__file__).parent
# The networks that a school can tune.
TUNABLE = ("detector", "keypoints")
_tuned: ContextVar[Path | None] = ContextVar("tuned", default=None)


@contextmanager
def using_weights(folder: Path | None) -> Iterator[None]:
    """Within it, the hand networks are that folder's. None is the shipped ones."""
    token = _tuned.set(folder)
    try:
        yield
    finally:
        _tuned.reset(token)


def weights_file(name: str) -> Path:
    folder = _tuned.get() if name in TUNABLE else None
    return (folder or SHIPPED) / f"{name}.onnx"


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


_loaded = lru_cache(maxsize=8)(Network)


def network(name: str) -> Network:
    return _loaded(weights_file(name))
