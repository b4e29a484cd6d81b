"""Makes the pictures that both hand networks learn from."""

import numpy as np

from ml.training.photos import labelled_photos
from ml.training.pictures import is_stored, store
from ml.training.rendering.shots import close_shots, wide_shots


def make_pictures(seed: int) -> None:
    sets = {
        "close-shots": close_shots(np.random.default_rng([seed, 1]), 90_000),
        "wide-shots": wide_shots(np.random.default_rng([seed, 2]), 45_000),
        "photos": labelled_photos(),
    }
    for name, examples in sets.items():
        if not is_stored(name):
            store(name, examples)
