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
    return _file(name, _tuned.get())


# Each frame asks, and making a path takes a fiftieth of a frame's time.
@lru_cache(maxsize=16)
def _file(name: str, tuned: Path | None) -> Path:
    return (tuned if tuned and name in TUNABLE else SHIPPED) / f"{name}.onnx"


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
        self._inputs = [source.name for source in self._session.get_inputs()]
        # Of each input. An axis that varies has a name in place of its length.
        self.shapes = [source.shape for source in self._session.get_inputs()]

    def __call__(self, *inputs: Floats | UInt8) -> list[Float32]:
        floats = (array.astype(np.float32, copy=False) for array in inputs)
        return self._session.run(None, dict(zip(self._inputs, floats, strict=True)))


def chance(logits: Floats) -> Floats:
    """SciPy has this too, but takes longer to import than a short take takes to hear."""
    return 1 / (1 + np.exp(np.minimum(-logits, 80)))


_loaded = lru_cache(maxsize=8)(Network)


def network(name: str) -> Network:
    return _loaded(weights_file(name))
