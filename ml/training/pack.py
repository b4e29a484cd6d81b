"""The pack: all that examples are made from, small enough to take to another machine."""

import io
import pickle
from typing import Any

import numpy as np
import soundfile

from ml.hearing.spectrum import SAMPLE_RATE
from ml.training.folders import PACK
from ml.types import Float32, Floats

PARTS = ("arms", "backgrounds", "photos", "pianos", "rooms", "voices", "pieces")


def is_made() -> bool:
    return all(has(part) for part in PARTS)


def has(part: str) -> bool:
    return (PACK / f"{part}.pickle").exists()


def write(part: str, contents: object) -> None:
    PACK.mkdir(parents=True, exist_ok=True)
    (PACK / f"{part}.pickle").write_bytes(pickle.dumps(contents))


def read(part: str) -> Any:
    return pickle.loads((PACK / f"{part}.pickle").read_bytes())


def as_ogg(sound: Floats, *, compression: float) -> bytes:
    """Its level is not kept."""
    file, scaled = io.BytesIO(), 0.8 * sound / np.abs(sound).max()
    soundfile.write(file, scaled, SAMPLE_RATE, format="OGG", compression_level=compression)
    return file.getvalue()


def from_ogg(ogg: bytes) -> Float32:
    return soundfile.read(io.BytesIO(ogg), dtype="float32")[0]
