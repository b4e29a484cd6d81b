"""Dynamic time warping within a band, so that its cost grows with the length and not its square."""

from dataclasses import dataclass

import numpy as np

from ml.types import Floats, Indices

RADIUS = 12
# Without a guide, sequences longer than this are first aligned at half their rate.
LONGEST_UNBANDED = 200


@dataclass(frozen=True)
class Warping:
    # (steps, 2): a row of each sequence.
    path: Indices
    cost: float

    @property
    def distance(self) -> float:
        """The paper's Sim: the end cost over the path's length."""
        return self.cost / len(self.path)


def similarity(distance: float) -> float:
    return 1 / (distance + 1)


def warp(first: Floats, second: Floats, *, guide: Floats | None = None) -> Warping:
    """Aligns (n, d) with (m, d). `guide` says about where each row of `first` is in `second`."""
    if guide is not None:
        low = high = np.round(guide).astype(np.intp)
    elif min(len(first), len(second)) <= LONGEST_UNBANDED:
        low, high = np.zeros(len(first), np.intp), np.full(len(first), len(second))
    else:
        rows, columns = warp(_halved(first), _halved(second)).path.T
        coarse = np.arange(len(first)) // 2
        low = 2 * columns[rows.searchsorted((coarse - RADIUS).clip(0))]
        high = 2 * columns[rows.searchsorted(coarse + RADIUS, "right") - 1]
    low = np.maximum.accumulate(low - RADIUS).clip(0, len(second) - 1)
    low[0] = 0
    # Each row reaches the start of the next, so that a path always exists.
    high = np.maximum(high + RADIUS, np.append(low[1:], len(second))) + 1
    return _within(first, second, low, np.maximum.accumulate(high).clip(1, len(second)))


def _halved(sequence: Floats) -> Floats:
    return (sequence[::2] + np.vstack([sequence, sequence[-1:]])[1::2]) / 2


def _within(first: Floats, second: Floats, low: Indices, high: Indices) -> Warping:
    # totals[j + 1] is the cheapest path to column j of the row before; totals[0] starts it.
    totals = np.full(len(second) + 1, np.inf)
    totals[0] = 0
    moves, stale = [], 0
    for row, start, end in zip(first, low, high, strict=True):
        distances = np.linalg.norm(second[start:end] - row, axis=1)
        diagonal, above = totals[start:end], totals[start + 1 : end + 1]
        # A run of steps along the row is a running sum, so the recurrence is a running minimum.
        along = np.cumsum(distances)
        entering = np.minimum(diagonal, above) + distances - along
        best = np.minimum.accumulate(entering)
        moves.append(np.where(best < entering, 2, above < diagonal).astype(np.uint8))
        totals[stale : start + 1], stale = np.inf, start
        totals[start + 1 : end + 1] = best + along
    i, j = len(first) - 1, len(second) - 1
    path = [(i, j)]
    while i or j:
        move = int(moves[i][j - low[i]])
        i, j = i - (move != 2), j - (move != 1)
        path.append((i, j))
    return Warping(np.array(path[::-1]), float(totals[-1]))
