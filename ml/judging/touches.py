"""Which finger played each note, or no answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.judging.hands import is_players
from ml.seeing.geometry import side_on
from ml.seeing.keys import is_black, key_centres
from ml.seeing.numbering import MOST_SIDE_ON, tip_places
from ml.types import SIDES, Floats, Note, Side, Sight

# The moments after a note's onset at which its finger is surely on the key.
HELD_SECONDS = (0.0, 0.12)
LEAST_CONFIDENCE = 0.5
# In white keys: a tip is on the key, and no other is nearly as near to it.
ON_THE_KEY, LEAD = 0.55, 0.3
# Into the keys, from their front edge: where a white and a black key begin, with some slack.
WHITE_FROM, BLACK_FROM, KEY_LENGTH = -0.08, 0.2, 6.3


@dataclass(frozen=True)
class Touch:
    hand: Side
    finger: int


class Fingertips:
    """Where the player's fingertips were on the keys."""

    def __init__(self, sight: Sight) -> None:
        assert sight.keyboard
        rows = np.flatnonzero(is_players(sight) & (sight.confidence > LEAST_CONFIDENCE))
        places, times = tip_places(sight, sight.keyboard), sight.times[sight.frame]
        self._frame_seconds = float(np.median(np.diff(sight.times))) if len(sight.times) > 1 else 0
        self.hands = {
            side: (times[some], places[some])
            for side in SIDES
            if len(some := rows[sight.is_left[rows] == (side == "left")])
            and np.median(side_on(sight.points[some])) < MOST_SIDE_ON
        }

    def at(self, side: Side, times: Floats) -> Floats:
        """(times, 5, 2) places, which are NaN where that hand wasn't seen."""
        if side not in self.hands:
            return np.full((len(times), 5, 2), np.nan)
        seen, places = self.hands[side]
        between = np.interp(times, seen, np.arange(len(seen)))
        before, after = np.floor(between).astype(int), np.ceil(between).astype(int)
        found = places[before] + (between - before)[:, None, None] * (
            places[after] - places[before]
        )
        gaps = np.maximum(np.abs(seen[before] - times), np.abs(seen[after] - times))
        found[gaps > min(0.15, 1.5 * self._frame_seconds)] = np.nan
        return found

    def touches(self, notes: Sequence[Note]) -> list[Touch | None]:
        onsets, pitches = np.array([(note.onset, note.pitch) for note in notes]).reshape(-1, 2).T
        keys = key_centres(pitches)[:, None]
        begins = np.where(is_black(pitches), BLACK_FROM, WHITE_FROM)[:, None]
        lengths = np.array([note.offset - note.onset for note in notes])
        misses = []
        for since in np.linspace(*HELD_SECONDS, 3):
            times = onsets + np.minimum(since, lengths / 2)
            along, into = np.hstack([self.at(side, times) for side in SIDES]).transpose(2, 0, 1)
            misses.append(np.hypot(along - keys, KEY_LENGTH * (into.clip(begins, 1.05) - into)))
        miss = np.nan_to_num(np.mean(misses, axis=0), nan=np.inf)
        nearest, second = np.sort(miss, axis=1)[:, :2].T
        is_sure = (nearest < ON_THE_KEY) & (second > nearest + LEAD)
        return [
            Touch(SIDES[tip // 5], tip % 5 + 1) if sure else None
            for tip, sure in zip(miss.argmin(axis=1).tolist(), is_sure, strict=True)
        ]


def fingertips(sight: Sight | None) -> Fingertips | None:
    """None unless a hand was seen from above, on keys whose numbers are known."""
    tips = Fingertips(sight) if sight and sight.keyboard and sight.keyboard.is_numbered else None
    return tips if tips and tips.hands else None
