"""Faults count only when they last."""

import numpy as np

from ml.types import Truths


def runs(flags: Truths, *, at_least: int = 1) -> list[tuple[int, int]]:
    """The start and the end, exclusive, of each run of true values."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return [(start, end) for start, end in edges.tolist() if end - start >= at_least]
