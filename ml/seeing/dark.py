"""DARK: a joint's place between a heatmap's cells, from the shape of its peak."""

import numpy as np

from ml.types import Floats

_AROUND = np.arange(-1, 2)
# Where the Hessian's determinant is smaller than this, the peak is flat and its cell is the answer.
FLAT = 1e-6


def decode_dark(heatmaps: Floats, *, stride: int) -> Floats:
    """Sub-pixel peaks of (hands, joints, h, w) log-heatmaps, as (hands, joints, 2) crop pixels."""
    *leading, height, width = heatmaps.shape
    maps = heatmaps.reshape(-1, height, width)
    peaks = np.column_stack(np.divmod(maps.reshape(len(maps), -1).argmax(axis=1), width)[::-1])
    # A peak on the border has no neighbour outside, so the expansion is around the cell within.
    cells = peaks.clip(1, [width - 2, height - 2])
    columns, rows = cells.T[..., None, None]
    near = maps[np.arange(len(maps))[:, None, None], rows + _AROUND[:, None], columns + _AROUND]
    dx, dy = (near[:, 1, 2] - near[:, 1, 0]) / 2, (near[:, 2, 1] - near[:, 0, 1]) / 2
    dxx = near[:, 1, 2] - 2 * near[:, 1, 1] + near[:, 1, 0]
    dyy = near[:, 2, 1] - 2 * near[:, 1, 1] + near[:, 0, 1]
    dxy = (near[:, 2, 2] - near[:, 2, 0] - near[:, 0, 2] + near[:, 0, 0]) / 4
    determinant = dxx * dyy - dxy**2
    step = np.column_stack([dyy * dx - dxy * dy, dxx * dy - dxy * dx])
    refined = (cells - step / np.maximum(determinant, FLAT)[:, None]).clip(peaks - 1, peaks + 1)
    places = np.where(((determinant > FLAT) & (dxx < 0))[:, None], refined, peaks)
    return np.reshape((places + 0.5) * stride - 0.5, (*leading, 2))
