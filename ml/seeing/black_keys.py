"""Finds the black keys' twos and threes along lines across a picture, and counts along them."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ml.seeing.keys import BLACK, IN_OCTAVE, OCTAVE
from ml.types import Floats, UInt8

# Six black keys in a row, from each of the five that it can start on.
_TWO_OCTAVES = np.concatenate([IN_OCTAVE[list(BLACK)], IN_OCTAVE[list(BLACK)] + OCTAVE])
RUNS = sliding_window_view(_TWO_OCTAVES, 6)
# Each level of the pyramid suits white keys from about 7 to 18 pixels wide.
LEVELS, LINE_SPACING, NEIGHBOURHOOD = 4, 4, 33
LEAST_CONTRAST = 14
# In the log of the gaps between keys, once scale and perspective are taken out.
MOST_MISFIT = 0.075
FEWEST_RUNS = 4
_TREND = np.vander(np.arange(5), 2)
_DETREND = np.eye(5) - _TREND @ np.linalg.pinv(_TREND)


@dataclass(frozen=True)
class Runs:
    """(n, 6) black keys: their middles in pixels, and their places but for whole octaves."""

    pixels: Floats
    places: Floats


@dataclass(frozen=True)
class Count:
    """A pixel's place along the keys is `above . (x, y, 1) / below . (x, y, 1)`."""

    above: Floats
    below: Floats
    # The black keys' middles that agree with it.
    pixels: Floats

    def along(self, pixels: Floats) -> Floats:
        return (pixels @ self.above[:2] + self.above[2]) / (pixels @ self.below[:2] + self.below[2])


def find_runs(grey: UInt8, angle: float) -> Runs:
    found = []
    for level in range(LEVELS):
        grey = np.asarray(cv2.pyrDown(grey)) if level else grey
        pixels, places = _runs_at_one_scale(grey, angle)
        found.append((pixels * 2**level, places))
    return Runs(*(np.concatenate(part) for part in zip(*found, strict=True)))


def _runs_at_one_scale(grey: UInt8, angle: float) -> tuple[Floats, Floats]:
    axes = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    size, axes = np.array(grey.shape[::-1]), axes * [1, LINE_SPACING]
    extent = np.ceil(np.abs(np.linalg.inv(axes)) @ size).astype(int)
    origin = size / 2 - axes @ extent / 2
    lines = cv2.warpAffine(
        grey,
        np.column_stack([axes, origin]),
        extent.tolist(),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
    )
    lines, around = cv2.blur(lines, (3, 1)), np.ones((1, NEIGHBOURHOOD), np.uint8)
    lightest, darkest = cv2.dilate(lines, around), cv2.erode(lines, around)
    is_dark = (lines < cv2.addWeighted(lightest, 0.5, darkest, 0.5, 0)) & (
        lightest - darkest > LEAST_CONTRAST
    )
    is_dark[:, [0, -1]] = False
    starts, ends = np.flatnonzero(np.diff(is_dark.ravel())).reshape(-1, 2).T
    # The cracks between white keys are dark too, but thin.
    starts, ends = starts[ends - starts > 2], ends[ends - starts > 2]
    if len(starts) < 6:
        return np.zeros((0, 6, 2)), np.zeros((0, 6))
    rows, middles = np.divmod((starts + ends + 1) / 2, extent[0])
    rows, middles, widths = (
        sliding_window_view(part, 6) for part in (rows, middles, ends - starts)
    )
    widths = widths / ((middles[:, -1:] - middles[:, :1]) / OCTAVE + 1e-6)
    possible = (rows[:, 0] == rows[:, -1]) & ((widths > 0.3) & (widths < 1.05)).all(axis=1)
    rows, middles = rows[possible], middles[possible]
    misfits = np.log(np.diff(middles)[:, None] / np.diff(RUNS)) @ _DETREND
    misfits = np.sqrt((misfits**2).mean(axis=2))
    fits = misfits.min(axis=1) < MOST_MISFIT
    return np.dstack([middles, rows])[fits] @ axes.T + origin, RUNS[misfits[fits].argmin(axis=1)]


def count_along(runs: Runs) -> Count | None:
    """Starts where most runs lie side by side, and takes in those that agree, outwards."""
    if len(runs.pixels) < FEWEST_RUNS:
        return None
    middles, ways = runs.pixels.mean(axis=1), runs.pixels[:, -1] - runs.pixels[:, 0]
    keys = np.linalg.norm(ways, axis=1) / OCTAVE
    some = np.arange(0, len(keys), 1 + len(keys) // 100)
    beside = (np.linalg.norm(middles[some, None] - middles, axis=2) < 1.5 * keys[some, None]) & (
        runs.places[some, None, 0] == runs.places[:, 0]
    )
    beside &= np.abs(np.log(keys[some, None] / keys)) < 0.15
    seed, chosen = some[beside.sum(axis=1).argmax()], beside[beside.sum(axis=1).argmax()]
    if chosen.sum() < 2:
        return None
    places = runs.places
    for reach, tolerance in (
        (8, 0.6),
        (16, 0.8),
        (26, 0.9),
        (40, 0.9),
        (60, 0.6),
        (60, 0.3),
        (60, 0.2),
    ):
        count = _fitted(runs.pixels[chosen], places[chosen], middles[seed], keys[seed])
        seen = count.along(runs.pixels)
        places = runs.places + OCTAVE * np.round((seen - runs.places)[:, 2:3] / OCTAVE)
        chosen = (np.abs(seen - places).max(axis=1) < tolerance) & (
            np.linalg.norm(middles - middles[seed], axis=1) < reach * keys[seed]
        )
        if chosen.sum() < FEWEST_RUNS:
            return None
    return _fitted(runs.pixels[chosen], places[chosen], middles[seed], keys[seed])


def _fitted(pixels: Floats, places: Floats, centre: Floats, key: float) -> Count:
    pixels, places = pixels.reshape(-1, 2), places.ravel()
    near, middle = (pixels - centre) / key, places.mean()
    terms = np.column_stack([near, np.ones(len(near)), -(places - middle)[:, None] * near])
    # One octave says little about perspective, so it starts out doubted.
    doubt = np.diag([0, 0.1, 0, 100, 100])
    a, b, c, g, h = np.linalg.solve(terms.T @ terms + doubt, terms.T @ (places - middle))
    from_pixels = np.array([[1, 0, -centre[0]], [0, 1, -centre[1]], [0, 0, key]]) / key
    below = np.array([g, h, 1]) @ from_pixels
    return Count(np.array([a, b, c]) @ from_pixels + middle * below, below, pixels)
