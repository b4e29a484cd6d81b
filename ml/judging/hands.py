"""The player's two hands, as steady series of the moments when each shows clearly."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ml.seeing.skeleton import FINGERS, hand_box
from ml.types import SIDES, Floats, Indices, Side, Sight, Truths

RATE = 15
CLEAR_CONFIDENCE = 0.8
SMALLEST_PIXELS = 32
LEAST_SECONDS = 1.5


@dataclass(frozen=True)
class HandSeries:
    # Multiples of 1 / RATE, with gaps where the hand didn't show.
    times: Floats
    points: Floats
    wrong_shape: Floats

    def part(self, chosen: Truths | Indices) -> Self:
        return replace(
            self,
            times=self.times[chosen],
            points=self.points[chosen],
            wrong_shape=self.wrong_shape[chosen],
        )

    def nearest(self, times: Floats) -> tuple[Indices, Truths]:
        """The moment nearest to each time, and whether the hand showed then."""
        places = np.round(np.interp(times, self.times, np.arange(len(self.times)))).astype(np.intp)
        return places, np.abs(self.times[places] - times) <= 1 / RATE


def shows_clearly(sight: Sight) -> Truths:
    """For each row: the hand is sure and large enough, and its fingers are in the picture."""
    fingers = sight.points[:, FINGERS[1:].ravel(), :2]
    is_inside = ((fingers >= 0) & (fingers < [sight.width, sight.height])).all(axis=(1, 2))
    boxes = hand_box(sight.points)
    is_large = (boxes[:, 2:] - boxes[:, :2]).max(axis=1) > SMALLEST_PIXELS
    return (sight.confidence > CLEAR_CONFIDENCE) & is_inside & is_large


def players_hands(sight: Sight) -> dict[Side, HandSeries]:
    is_clear, hands = shows_clearly(sight), {}
    for side in SIDES:
        rows = np.flatnonzero(is_clear & (sight.is_left == (side == "left")))
        # Two left hands or two right ones: one is somebody else's, and we can't tell which.
        is_alone = np.bincount(sight.frame[rows])[sight.frame[rows]] == 1
        rows = rows[is_alone]
        if len(rows) and len((series := _steadied(sight, rows)).times) >= LEAST_SECONDS * RATE:
            hands[side] = series
    return hands


def _steadied(sight: Sight, rows: Indices) -> HandSeries:
    """Averages the frames around each tick, so that the camera's frame rate doesn't matter."""
    ticks = np.round(sight.times[sight.frame[rows]] * RATE).astype(np.intp)
    points = sight.points[rows] - sight.points[rows].mean(axis=1, keepdims=True)
    values = np.column_stack(
        [points.reshape(len(rows), -1), sight.wrong_shape[rows], np.ones(len(rows))]
    )
    sums = np.zeros((ticks.max() + 1, values.shape[1]))
    np.add.at(sums, ticks, values)
    smooth = gaussian_filter1d(sums, 0.8, axis=0, mode="constant")
    shown = np.flatnonzero((sums[:, -1] > 0) | (smooth[:, -1] > 0.4))
    means = smooth[shown, :-1] / smooth[shown, -1:]
    return HandSeries(shown / RATE, means[:, :-1].reshape(len(shown), -1, 3), means[:, -1])
