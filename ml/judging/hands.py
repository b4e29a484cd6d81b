"""The player's two hands, as steady series of the moments when each shows clearly."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ml.judging.spans import runs
from ml.seeing.geometry import side_on
from ml.seeing.skeleton import FINGERS, WRIST, hand_box
from ml.types import SIDES, Finding, Floats, Indices, Side, Sight, Truths

RATE = 15
CLEAR_CONFIDENCE = 0.8
SMALLEST_PIXELS = 32
LEAST_SECONDS = 1.5
# Of two left hands or two right ones, the player's is in view this many times as long.
LONGER = 1.5


@dataclass(frozen=True)
class HandSeries:
    # Multiples of 1 / RATE, with gaps where the hand didn't show.
    times: Floats
    # From the hand's middle.
    points: Floats
    wrong_shape: Floats
    # Where the picture's edge cuts it off, the wrist's place is a guess.
    shows_wrist: Truths
    # As a mirrored picture shows it, a right hand looks left.
    looks_left: bool = False

    @property
    def ticks(self) -> Indices:
        return np.round(self.times * RATE).astype(np.intp)

    @property
    def turn(self) -> float:
        """Radians from straight above the hand towards its side."""
        return float(np.median(np.arcsin(side_on(self.points))))

    def part(self, chosen: Truths | Indices) -> Self:
        return replace(
            self,
            times=self.times[chosen],
            points=self.points[chosen],
            wrong_shape=self.wrong_shape[chosen],
            shows_wrist=self.shows_wrist[chosen],
        )

    def nearest(self, times: Floats) -> tuple[Indices, Truths]:
        """The moment nearest to each time, and whether the hand showed then."""
        places = np.round(np.interp(times, self.times, np.arange(len(self.times)))).astype(np.intp)
        return places, np.abs(self.times[places] - times) <= 1 / RATE


def shows_clearly(sight: Sight) -> Truths:
    """For each row: the hand is sure and large enough, and its fingers are in the picture."""
    fingers = sight.points[:, FINGERS[1:].ravel(), :2]
    is_inside = ((fingers >= 0) & (fingers < [sight.width, sight.height])).all(axis=(1, 2))
    return (sight.confidence > CLEAR_CONFIDENCE) & is_inside & (hand_sizes(sight) > SMALLEST_PIXELS)


def hand_sizes(sight: Sight) -> Floats:
    boxes = hand_box(sight.points)
    return (boxes[:, 2:] - boxes[:, :2]).max(axis=1)


def is_players(sight: Sight) -> Truths:
    """For each row: it is no third hand, and can't be mistaken for one."""
    slot = 2 * sight.frame + sight.is_left
    is_shared = np.bincount(slot)[slot] > 1
    stays = np.bincount(sight.track)[sight.track]
    together = np.bincount(slot, stays)[slot]
    gives_way = is_shared & (stays < LONGER * (together - stays))
    # A teacher's hand is still the teacher's while it hides the pupil's.
    is_visitor = np.bincount(sight.track, gives_way)[sight.track] > 0.5 * stays
    return ~(gives_way | is_visitor)


def third_hands(sight: Sight) -> list[Finding]:
    crowded = (
        np.bincount(sight.frame[sight.confidence > CLEAR_CONFIDENCE], minlength=len(sight.times))
        > 2
    )
    spans = [sight.times[[start, end - 1]].tolist() for start, end in runs(crowded)]
    return [Finding("third_hand", start, end) for start, end in spans if end - start >= 1]


def players_hands(sight: Sight) -> dict[Side, HandSeries]:
    is_judged, hands = shows_clearly(sight) & is_players(sight), {}
    is_mirrored = bool(sight.keyboard and sight.keyboard.is_mirrored)
    for side in SIDES:
        rows = np.flatnonzero(is_judged & (sight.is_left == (side == "left")))
        if len(rows) and len((series := _steadied(sight, rows)).times) >= LEAST_SECONDS * RATE:
            hands[side] = replace(series, looks_left=(side == "left") != is_mirrored)
    return hands


def _steadied(sight: Sight, rows: Indices) -> HandSeries:
    """Averages the frames around each tick, so that the camera's frame rate doesn't matter."""
    ticks = np.round(sight.times[sight.frame[rows]] * RATE).astype(np.intp)
    points = sight.points[rows] - sight.points[rows].mean(axis=1, keepdims=True)
    wrists = sight.points[rows, WRIST, :2]
    is_inside = ((wrists >= 0) & (wrists < [sight.width, sight.height])).all(axis=1)
    values = np.column_stack(
        [points.reshape(len(rows), -1), sight.wrong_shape[rows], is_inside, np.ones(len(rows))]
    )
    sums = np.zeros((ticks.max() + 1, values.shape[1]))
    np.add.at(sums, ticks, values)
    smooth = gaussian_filter1d(sums, 0.6, axis=0, mode="constant")
    shown = np.flatnonzero((sums[:, -1] > 0) | (smooth[:, -1] > 0.3))
    means = smooth[shown, :-1] / smooth[shown, -1:]
    return HandSeries(
        shown / RATE, means[:, :-2].reshape(len(shown), -1, 3), means[:, -2], means[:, -1] > 0.9
    )
