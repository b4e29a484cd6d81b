"""Finds the keyboard in a picture: which way it faces, its edges and its ends."""

from dataclasses import dataclass

import cv2
import numpy as np

from ml.seeing.black_keys import Count, count_along, find_runs
from ml.seeing.keys import BLACK, IN_OCTAVE, OCTAVE, SYMMETRY, transformed
from ml.types import Floats, Truths, UInt8

ANGLES = tuple(np.radians([0, 25, -25, 90, 57, -57]).tolist())
# The straightened picture: its pixels to a white key's width, and the widths on each side.
FINENESS, ACROSS = 6, 9
# Hands may hide this many black keys in a row.
MOST_HIDDEN = 9
BLACK_SHARE = 0.65
# Of the white keys' brightness. From low at one end, black keys hide the gaps between them.
LEAST_CONTRAST = 0.15


@dataclass(frozen=True)
class Sighting:
    """As if the picture were not mirrored, and in any octave."""

    to_pixels: Floats
    low: float
    high: float
    # The direction of the lines that found it.
    angle: float


def find_keyboard(picture: UInt8, *, angles: tuple[float, ...] = ANGLES) -> Sighting | None:
    grey = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
    runs, angle = max(
        ((find_runs(grey, angle), angle) for angle in angles), key=lambda pair: len(pair[0].pixels)
    )
    if not (count := count_along(runs)):
        return None
    try:
        return _outlined(grey, count, angle)
    except np.linalg.LinAlgError:
        return None


def _outlined(grey: UInt8, count: Count, angle: float) -> Sighting | None:
    along = count.along(count.pixels)
    blacks = np.add.outer(OCTAVE * np.arange(-9, 11), IN_OCTAVE[list(BLACK)]).ravel()
    known = (blacks > along.min() - 0.5) & (blacks < along.max() + 0.5)
    to_pixels = _roughly_straight(count)
    # The middle of the runs is only roughly a straight line, but the black keys' tips are one.
    dark, light, _ = _columns(grey, to_pixels, blacks[known])
    start, end = _black_stretch(dark, light)
    if _break_at(light, end) < _break_at(light, start):
        to_pixels, dark, start = to_pixels * [1, -1, 1], dark[:, ::-1], dark.shape[1] - end
    to_pixels = to_pixels @ _tips_line(dark, blacks[known], start)

    dark, light, dimmer = _columns(grey, to_pixels, blacks)
    tips = ACROSS * FINENESS
    back = _black_stretch(dark[known], light[known])[1]
    if not FINENESS < back - tips < (ACROSS - 1) * FINENESS:
        return None
    whites = _profile(light[known])
    level = np.median(whites[tips - 3 : tips + 3])
    length = int(np.argmax(np.append(whites[tips::-1] < 0.72 * level, True)))
    usual = (back - tips) * (1 - BLACK_SHARE) / BLACK_SHARE
    front = tips - (length if 0.5 * usual < length < 2 * usual else usual)
    contrast = np.median((dimmer - dark)[:, tips + 2 : back], axis=1)
    if np.median(contrast[known]) <= LEAST_CONTRAST * level:
        return None
    is_key = contrast > 0.25 * np.median(contrast[known])
    first, last = _ends(is_key, known & is_key)
    low, high = np.floor(blacks[first]) - 0.5, np.ceil(blacks[last]) + 0.5
    depth = np.array([[1, 0, 0], [0, back - front, front - tips], [0, 0, 1]]) / [
        [1],
        [FINENESS],
        [1],
    ]
    to_pixels = to_pixels @ depth
    # A keyboard may end on a white key that has no black one beside it.
    beyond = _sampled(grey, to_pixels, np.array([low - 0.5, high + 0.5]), np.array([0.1, 0.2, 0.6]))
    is_white = beyond.min(axis=1) > 0.6 * np.median(light[[first, last], tips:back], axis=1)
    low, high = low - is_white[0], high + is_white[1]
    middle = transformed(to_pixels, np.array([[low, 0], [high, 0], [low, 1]]))
    if np.linalg.det(middle[1:] - middle[0]) > 0:
        backwards = np.array([[-1, 0, 2 * SYMMETRY], [0, 1, 0], [0, 0, 1]])
        return Sighting(to_pixels @ backwards, 2 * SYMMETRY - high, 2 * SYMMETRY - low, angle)
    return Sighting(to_pixels, low, high, angle)


def _roughly_straight(count: Count) -> Floats:
    """From (along, key widths across the line through the black keys) to pixels."""
    centre, along = count.pixels.mean(axis=0), count.along(count.pixels)
    way = np.polyfit(along, count.pixels, 1)[0]
    normal = np.array([-way[1], way[0]]) / (way @ way)
    across = np.append(normal, -normal @ centre) * (count.below @ np.append(centre, 1))
    return np.linalg.inv([count.above, across, count.below])


def _sampled(grey: UInt8, to_pixels: Floats, along: Floats, across: Floats) -> Floats:
    places = np.dstack(np.meshgrid(along, across, indexing="ij"))
    pixels = transformed(to_pixels, places).astype(np.float32)
    return np.asarray(cv2.remap(grey, pixels[..., 0], pixels[..., 1], cv2.INTER_LINEAR), float)


def _columns(grey: UInt8, to_pixels: Floats, blacks: Floats) -> tuple[Floats, Floats, Floats]:
    """The brightness down each black key, and down the lighter and the dimmer gap beside it."""
    across = np.arange(-ACROSS * FINENESS, ACROSS * FINENESS) / FINENESS
    lower, dark, higher = (
        _sampled(grey, to_pixels, blacks + step, across) for step in (-0.58, 0, 0.58)
    )
    return dark, np.maximum(lower, higher), np.minimum(lower, higher)


def _profile(columns: Floats) -> Floats:
    return np.median(columns, axis=0)


def _black_stretch(dark: Floats, light: Floats) -> tuple[int, int]:
    """Around the strongest contrast, as a reflection in the lid has some too."""
    contrast = _profile(light - dark)
    peak = int(cv2.blur(contrast, (1, FINENESS), borderType=cv2.BORDER_REFLECT).argmax())
    edges = np.concatenate(
        [[-1], np.flatnonzero(contrast < 0.35 * contrast[peak]), [len(contrast)]]
    )
    return int(edges[edges <= peak].max()) + 1, int(edges[edges >= peak].min())


def _break_at(light: Floats, edge: int) -> float:
    """White keys run on past the black keys' tips unchanged, but not past their backs."""
    return float(np.ptp(_profile(light)[max(0, edge - FINENESS // 2) : edge + FINENESS]))


def _tips_line(dark: Floats, blacks: Floats, near: int) -> Floats:
    """The shear that puts the black keys' tips at 0 across."""
    falls = dark[:, :-2] - dark[:, 2:]
    falls *= np.abs(np.arange(falls.shape[1]) - near) < 2 * FINENESS
    tips = (falls.argmax(axis=1) + 1) / FINENESS - ACROSS
    line = cv2.fitLine(
        np.column_stack([blacks, tips]).astype(np.float32), cv2.DIST_L1, 0, 0.01, 0.01
    )
    run, rise, along, across = line.ravel().tolist()
    slope = rise / run if abs(run) > 0.5 else 0
    return np.array([[1, 0, 0], [slope, 1, across - slope * along], [0, 0, 1]])


def _ends(is_key: Truths, known: Truths) -> tuple[int, int]:
    """The outermost black keys. Past a gap, only three keys in a row are believed."""
    ends = []
    for step, place in ((-1, np.flatnonzero(known)[0]), (1, np.flatnonzero(known)[-1])):
        ahead = np.append(is_key[place::step][1:], np.zeros(MOST_HIDDEN + 4, bool))
        gone = 0
        while True:
            further = ahead[gone : gone + MOST_HIDDEN + 3]
            in_a_row = further[:-2] & further[1:-1] & further[2:]
            if not (further[0] or in_a_row.any()):
                break
            gone += 1 if further[0] else int(in_a_row.argmax()) + 1
        ends.append(int(place) + step * gone)
    return ends[0], ends[1]
