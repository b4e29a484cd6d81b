"""DARK: a joint's place between a heatmap's cells, from the shape of its peak."""

import numpy as np

from ml.types import Floats

_AROUND = np.arange(-1, 2)
_SAME, _SLOPE, _BEND = (0, 1, 0), (-0.5, 0, 0.5), (1, -2, 1)
# From a cell and its eight neighbours to the gradient (x, y) and the Hessian (xx, yy, xy).
_DIFFERENCES = np.array(
    [
        np.outer(down, across).ravel()
        for down, across in (
            (_SAME, _SLOPE),
            (_SLOPE, _SAME),
            (_SAME, _BEND),
            (_BEND, _SAME),
            (_SLOPE, _SLOPE),
        )
    ]
)
# Where the Hessian's determinant is smaller than this, the peak is flat and its cell is the answer.
FLAT = 1e-6


def decode_dark(heatmaps: Floats, *, stride: int) -> Floats:
    """Sub-pixel peaks of (hands, joints, h, w) log-heatmaps, as (hands, joints, 2) crop pixels."""
    *leading, height, width = heatmaps.shape
    maps = heatmaps.reshape(-1, height * width)
    peaks = np.array(np.divmod(maps.argmax(axis=1), width)[::-1])
    # A peak on the border has no neighbour outside, so the expansion is around the cell within.
    cells = np.minimum(np.maximum(peaks, 1), [[width - 2], [height - 2]])
    around = (cells[1] * width + cells[0])[:, None] + (_AROUND[:, None] * width + _AROUND).ravel()
    dx, dy, dxx, dyy, dxy = _DIFFERENCES @ maps[np.arange(len(maps))[:, None], around].T
    determinant = dxx * dyy - dxy**2
    step = np.array([dyy * dx - dxy * dy, dxx * dy - dxy * dx]) / np.maximum(determinant, FLAT)
    refined = np.minimum(np.maximum(cells - step, peaks - 1), peaks + 1)
    places = np.where((determinant > FLAT) & (dxx < 0), refined, peaks)
    return np.reshape((places.T + 0.5) * stride - 0.5, (*leading, 2))
