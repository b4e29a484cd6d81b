"""A Performance as bytes, so that a take can be judged again without decoding it."""

import io
import json
from dataclasses import asdict, astuple

import numpy as np

from ml.types import Landmark, Note, Performance, Sight, Sound

FORMAT_VERSION = 1


def dump_performance(performance: Performance) -> bytes:
    """A NumPy archive: the sight's arrays, and all the rest as JSON."""
    sound = performance.sound
    rest = {
        "version": FORMAT_VERSION,
        "duration": performance.duration,
        "sound": sound and vars(sound) | {"notes": [astuple(note) for note in sound.notes]},
        "landmarks": [asdict(landmark) for landmark in performance.landmarks],
        "models": performance.models,
    }
    archive = io.BytesIO()
    arrays = vars(performance.sight) if performance.sight else {}
    np.savez(archive, rest=np.bytes_(json.dumps(rest)), **arrays)
    return archive.getvalue()


def load_performance(content: bytes) -> Performance:
    arrays = dict(np.load(io.BytesIO(content)))
    rest = json.loads(arrays.pop("rest").item())
    if rest["version"] != FORMAT_VERSION:
        raise ValueError(f"This performance is in format {rest['version']}, from a newer Toccata.")
    sound = rest["sound"]
    return Performance(
        rest["duration"],
        sound and Sound(**sound | {"notes": tuple(Note(*note) for note in sound["notes"])}),
        Sight(int(arrays.pop("width")), int(arrays.pop("height")), **arrays) if arrays else None,
        tuple(Landmark(**mark | {"beats": tuple(mark["beats"])}) for mark in rest["landmarks"]),
        rest["models"],
    )
