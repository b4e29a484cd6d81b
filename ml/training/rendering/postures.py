"""How a rendered hand is held: well, with each fault of shape, or anywhere in between."""

from dataclasses import dataclass
from typing import Self

from numpy.random import Generator

# The range of each shape's reach, of its knuckles' height, and of its wrist's over its knuckles'.
SHAPES = {
    "correct": ((0.8, 0.92), (0.52, 0.72), (-0.2, 0.08)),
    "flat_fingers": ((0.99, 1.0), (0.25, 0.45), (-0.12, 0.08)),
    "curled_fingers": ((0.5, 0.6), (0.45, 0.55), (-0.12, 0.08)),
    "collapsed_knuckles": ((0.74, 0.86), (0.2, 0.3), (0.12, 0.28)),
    "collapsed_palm": ((0.8, 0.9), (0.16, 0.26), (-0.16, -0.04)),
    "dropped_wrist": ((0.82, 0.92), (0.4, 0.52), (-0.7, -0.52)),
    "raised_wrist": ((0.88, 0.94), (0.65, 0.8), (0.45, 0.65)),
}
ANY_SHAPE = ((0.62, 0.99), (0.3, 0.75), (-0.35, 0.25))


@dataclass
class Posture:
    # Knuckle to tip, over the finger's length: 1 is straight.
    reach: float = 0.87
    # Above the keys, in lengths of the palm.
    knuckle_height: float = 0.6
    wrist_height: float = 0.54
    # None where the shape is neither plainly good nor plainly wrong.
    is_faulty: bool | None = False

    @classmethod
    def of(cls, shape: str | None, rng: Generator) -> Self:
        reach, knuckles, wrist = (
            rng.uniform(*span) for span in (SHAPES[shape] if shape else ANY_SHAPE)
        )
        return cls(reach, knuckles, knuckles + wrist, shape != "correct" if shape else None)

    @classmethod
    def random(cls, rng: Generator) -> Self:
        shapes = [None] * 7 + ["correct"] * 4 + list(SHAPES)
        return cls.of(shapes[rng.integers(len(shapes))], rng)
