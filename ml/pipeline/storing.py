"""A Performance as bytes, so that a take can be judged again without decoding it."""

import io
import json
from dataclasses import asdict, astuple
from typing import Any

import numpy as np

from ml.types import Keyboard, Landmark, Note, Performance, Sight, Sound

FORMAT_VERSION = 3
KEYBOARD = "keyboard_"


def dump_performance(performance: Performance) -> bytes:
    """A NumPy archive: the sight's arrays, and all the rest as JSON."""
    sound, sight = performance.sound, performance.sight
    rest = {
        "version": FORMAT_VERSION,
        "duration": performance.duration,
        "sound": sound and vars(sound) | {"notes": [astuple(note) for note in sound.notes]},
        "landmarks": [asdict(landmark) for landmark in performance.landmarks],
        "models": performance.models,
    }
    arrays = vars(sight) | {"keyboard": None} if sight else {}
    if sight and sight.keyboard:
        arrays |= {KEYBOARD + name: value for name, value in vars(sight.keyboard).items()}
    archive = io.BytesIO()
    known = {name: value for name, value in arrays.items() if value is not None}
    np.savez(archive, rest=np.bytes_(json.dumps(rest)), **known)
    return archive.getvalue()


def load_performance(content: bytes) -> Performance:
    arrays = {
        name: value if value.ndim else value.item()
        for name, value in np.load(io.BytesIO(content)).items()
    }
    rest = json.loads(arrays.pop("rest"))
    if rest["version"] > FORMAT_VERSION:
        raise ValueError(f"This performance is in format {rest['version']}, from a newer Toccata.")
    if rest["version"] == 1 and arrays:
        # Format 1 told hands apart by their side alone.
        arrays["track"] = arrays["is_left"].astype(np.intp)
    sound = rest["sound"]
    return Performance(
        rest["duration"],
        sound and Sound(**sound | {"notes": tuple(Note(*note) for note in sound["notes"])}),
        _sight(arrays) if arrays else None,
        tuple(Landmark(**mark | {"beats": tuple(mark["beats"])}) for mark in rest["landmarks"]),
        rest["models"],
    )


def _sight(arrays: dict[str, Any]) -> Sight:
    keys = {
        name.removeprefix(KEYBOARD): arrays.pop(name)
        for name in list(arrays)
        if name.startswith(KEYBOARD)
    }
    return Sight(**arrays, keyboard=Keyboard(**keys) if keys else None)
