"""A keyboard of 88 keys, its case, and what lies around it."""

import cv2
import numpy as np
from numpy.random import Generator

from ml.hearing.spectrum import KEYS, LOWEST_KEY
from ml.seeing.keys import is_black, key_centres
from ml.training.rendering.canvas import PLAIN_MARKS, Mesh
from ml.types import Floats, UInt8

WHITE_WIDTH, KEY_LENGTH, KEY_DIP = 0.0235, 0.148, 0.01
PITCHES = np.arange(LOWEST_KEY, LOWEST_KEY + KEYS)
IS_BLACK = is_black(PITCHES)
KEY_CENTRES = key_centres(PITCHES) * WHITE_WIDTH
PLAIN = np.full((4, 4, 3), 147, np.uint8)

# A unit box without its bottom: four corners a side.
_SIDES = np.array([[0, 0, 1], [0, -1, 0], [0, 1, 0], [1, 0, 0], [-1, 0, 0]])
_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_CORNERS = np.vstack(
    [(side + _SQUARE @ [np.roll(side, 1), np.roll(side, 2)] + 1) / 2 for side in _SIDES]
)


def boxes(
    low: Floats, high: Floats, colours: Floats, pattern: UInt8 = PLAIN, **uniforms: float
) -> Mesh:
    """(n, 3) corners and colours. The pattern repeats every 60 cm."""
    positions = (low[:, None] + _CORNERS * (high - low)[:, None]).reshape(-1, 3)
    normals = np.tile(np.repeat(_SIDES, 4, axis=0), (len(low), 1))
    marks = np.tile(PLAIN_MARKS, (len(positions), 1))
    table = np.hstack(
        [positions, normals, np.repeat(colours, len(_CORNERS), axis=0), positions / 0.6, marks]
    )
    faces = (np.arange(0, len(positions), 4)[:, None] + np.array([0, 1, 2, 0, 2, 3])).reshape(-1, 3)
    return Mesh(table, faces, pattern, dict(uniforms))


def keyboard(dips: Floats, *, white: Floats) -> Mesh:
    """`dips` says how far down each key is, from 0 to 1."""
    half = np.where(IS_BLACK, 0.0058, WHITE_WIDTH / 2 - 0.0006)
    top = np.where(IS_BLACK, 0.011, 0) - dips * KEY_DIP
    low = np.column_stack([KEY_CENTRES - half, IS_BLACK * 0.052, np.full(KEYS, -0.022)])
    high = np.column_stack([KEY_CENTRES + half, np.full(KEYS, KEY_LENGTH), top])
    colours = np.where(IS_BLACK[:, None], 0.012, white * (1 - 0.15 * dips[:, None]))
    mesh = boxes(low, high, colours, gloss=0.25)
    # Little light reaches the gaps between keys.
    mesh.vertices[np.abs(mesh.vertices[:, 3]) > 0.5, 6:9] *= 0.3
    return mesh


def case(
    colour: Floats, *, height: float, depth: float, pattern: UInt8, strength: float
) -> list[Mesh]:
    left, right = KEY_CENTRES[0] - 0.06, KEY_CENTRES[-1] + 0.06
    body = boxes(
        np.array([[left, KEY_LENGTH, -0.1]]),
        np.array([[right, KEY_LENGTH + depth, height]]),
        colour[None],
        pattern,
        pattern_strength=strength,
    )
    low = np.array([[left, -0.018, -0.09], [left, KEY_LENGTH - 0.004, -0.02]])
    high = np.array([[right, KEY_LENGTH, -0.016], [right, KEY_LENGTH, 0.004]])
    bed_and_felt = boxes(low, high, np.array([np.minimum(colour, 0.05), [0.2, 0.01, 0.02]]))
    return [body, bed_and_felt]


def lid_pattern(rng: Generator) -> UInt8:
    """Sheet music, rows of hammers, or the falling lights of a tutorial video."""
    pattern = np.zeros((128, 128, 3), np.uint8)
    match rng.integers(3):
        case 0:
            pattern[:] = 220
            pattern[(np.arange(128) % 16 < 9) & (np.arange(128) % 2 == 0)] = 130
            pattern[rng.random((128, 128)) < 0.05] = 20
        case 1:
            pattern[:] = cv2.resize(
                rng.uniform(0.1, 1, (14, 1, 1))
                * rng.uniform([200, 130, 80], [255, 210, 170], (14, 1, 3)),
                (128, 128),
                interpolation=cv2.INTER_NEAREST,
            )
            pattern[:, :: rng.integers(3, 6)] //= 3
        case _:
            colour = rng.integers(40, 256, 3)
            for x, y, length in rng.integers([0, 0, 3], [128, 128, 30], (rng.integers(5, 40), 3)):
                pattern[y : y + length, x : x + 4] = colour
    return pattern


def blob(centre: Floats, radii: Floats, colour: Floats, pattern: UInt8) -> Mesh:
    """An ellipsoid: a knee, a head or a body."""
    rings, spokes = np.meshgrid(
        np.linspace(0, np.pi, 10), np.linspace(0, 2 * np.pi, 14), indexing="ij"
    )
    normals = np.stack(
        [np.sin(rings) * np.cos(spokes), np.cos(rings), np.sin(rings) * np.sin(spokes)], -1
    ).reshape(-1, 3)
    first = (np.arange(9)[:, None] * 14 + np.arange(13)).reshape(-1, 1)
    faces = (first + np.array([0, 1, 14, 1, 15, 14])).reshape(-1, 3)
    constant = [np.tile(values, (len(normals), 1)) for values in (colour, PLAIN_MARKS)]
    table = np.hstack(
        [centre + normals * radii, normals, constant[0], normals * radii * 4, constant[1]]
    )
    return Mesh(table, faces, pattern, {"pattern_strength": 0.5})
