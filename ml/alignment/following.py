"""Follows a take through the piece, chord by chord, however the pupil moves about in it.

A hidden Markov model. Its states are the reference's chords, and one for sound that isn't the
piece. Scores are log-odds against that last state, in which notes come at random.
"""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import median_filter

from ml.alignment.chords import Chords
from ml.types import Floats, Indices, Note, UInt8

OFF_THE_PIECE = -1
# Log-probabilities of staying on a chord, going to the next, and passing over one, two...
STEPS = np.array([-3.0, -0.2, -2.6, -3.8, -4.6, -5.4, -6.2, -7.0, -7.8], np.float32)
JUMP, ENTER = len(STEPS), len(STEPS) + 1
JUMP_COST, LEAVE_COST = 7.0, 3.0
# Where a played note comes from: its chord, a chord next to it, a key next to it, or anywhere.
RIGHT, EARLY_OR_LATE, SLIPPED, STRAY = 0.8, 0.05, 0.06, 0.09
STRAY_STROKE = 0.015
# Strokes closer than this are as likely one spread chord as two.
SPREAD_SECONDS, SPREAD_BONUS = 0.14, 2.3
# While the following goes well, only chords within reach are tried, so that cost grows with the
# take's length alone. After a pause or a bad run, the whole piece is, for some strokes.
REACH, PAUSE_SECONDS, SETTLING = 200, 1.0, 10


@dataclass(frozen=True)
class Path:
    # For each chord of the take, the reference's chord or OFF_THE_PIECE.
    places: Indices
    # The chords of the take at which a new stretch begins.
    starts: Indices
    score: float

    def stretches(self) -> list[Indices]:
        parts = np.split(np.arange(len(self.places)), self.starts)
        return [part for part in parts if len(part) and self.places[part[0]] != OFF_THE_PIECE]


@dataclass(frozen=True)
class _Step:
    """How each chord from `first` on was best reached, and which chord led before this stroke."""

    first: int
    moves: UInt8
    leader: int
    best: float
    has_left: bool


class Follower:
    def __init__(self, reference: Chords, *, usual_keys: Floats | None = None) -> None:
        """Scores compare between followers that have the same `usual_keys`."""
        self.reference = reference
        share = np.zeros((128, len(reference)), np.float32)
        for place, chord in enumerate(reference.notes):
            share[[note.pitch for note in chord], place] = 1 / len(chord)
        self.usual_keys = share.mean(axis=1, keepdims=True) if usual_keys is None else usual_keys
        anywhere = 0.9 * self.usual_keys + 0.1 / 88
        beside = sum(np.roll(share, step, axis=1) for step in (-1, 1)) / 2
        slipped = sum(np.roll(share, step, axis=0) for step in (-2, -1, 1, 2)) / 4
        # A slip is never evidence for the piece, however rare its key is otherwise.
        slip_odds = np.minimum(SLIPPED * slipped / anywhere, 0.4)
        self.log_odds = np.log(
            (RIGHT * share + EARLY_OR_LATE * beside) / anywhere + slip_odds + STRAY
        )
        # For each length of step, the seconds that it takes in the reference.
        self.spans = np.array(
            [
                reference.times - reference.times[(np.arange(len(reference)) - step).clip(0)]
                for step in range(1, JUMP)
            ],
            np.float32,
        )

    def follow(self, take: Chords, *, shift: int, paces: Floats | None = None) -> Path:
        """`shift` is in semitones. `paces` is the take's seconds for each of the reference's."""
        walk = Walk(self, shift=shift)
        for index, (chord, time) in enumerate(zip(take.notes, take.times.tolist(), strict=True)):
            walk.step(chord, time, pace=None if paces is None else float(paces[index]))
        return walk.path()

    def paces(self, take: Chords, path: Path) -> Floats:
        """The pace around each chord of the take, going by a first path."""
        known, paces = [], []
        for stretch in path.stretches():
            firsts = stretch[np.diff(path.places[stretch], prepend=-1) > 0]
            times, wanted = take.times[firsts], self.reference.times[path.places[firsts]]
            known += firsts[2:].tolist()
            paces += ((times[2:] - times[:-2]) / (wanted[2:] - wanted[:-2] + 1e-6)).tolist()
        if not known:
            return np.ones(len(take))
        return np.interp(np.arange(len(take)), known, median_filter(paces, 15, mode="mirror"))


class Walk:
    """One take's way through the piece so far. Its path covers the strokes that it remembers."""

    def __init__(self, follower: Follower, *, shift: int, remembers: int | None = None) -> None:
        self.follower, self.shift = follower, shift
        count = len(follower.reference)
        padded = np.full(count + JUMP - 1, -np.inf, np.float32)
        # Each row of `_stepped` is the scores moved on by one more chord.
        self._scores, self._stepped = padded[JUMP - 1 :], sliding_window_view(padded, count)[::-1]
        # The start of the piece is the likeliest place to go to.
        self._landing = np.where(np.arange(count) == 0, -1, -np.log(count) - 1).astype(np.float32)
        self._trail: deque[_Step] = deque(maxlen=remembers)
        self._whole = self._near = slice(0, count)
        self._unsettled, self._time, self._before = SETTLING, -9.0, set[int]()
        self._outside = 0.0
        # The likeliest chord of the reference now, and its score.
        self.leader, self._best = 0, -math.inf

    @property
    def score(self) -> float:
        return max(self._outside, self._best)

    def step(self, chord: list[Note], time: float, *, pace: float | None = None) -> None:
        gap, last_near = time - self._time, self._near
        near = self._near = self._within_reach(gap)
        fit = sum(
            note.confidence
            * self.follower.log_odds[min(127, max(0, note.pitch - self.shift)), near]
            for note in chord
        )
        came = self._ways_in(chord, gap, fit, pace)
        moves, left = came.argmax(axis=0).astype(np.uint8), self._best - LEAVE_COST
        self._trail.append(_Step(near.start, moves, self.leader, self._best, left > self._outside))
        self._outside, self._time = max(self._outside, left), time
        self._before = {note.pitch for note in chord}
        self._scores[last_near] = -np.inf
        self._scores[near] = came.max(axis=0) + fit
        self.leader = near.start + int(self._scores[near].argmax())
        self._best = float(self._scores[self.leader])

    def path(self) -> Path:
        place = self.leader if self._best > self._outside else OFF_THE_PIECE
        return Path(*_traced(place, self._trail), score=self.score)

    def _within_reach(self, gap: float) -> slice:
        is_lost = len(self._trail) < SETTLING or self._best < self._trail[-SETTLING // 2].best + 1
        self._unsettled = SETTLING if is_lost or gap > PAUSE_SECONDS else self._unsettled - 1
        if self._unsettled > 0:
            return self._whole
        return slice(max(0, self.leader - REACH), min(self._whole.stop, self.leader + REACH))

    def _ways_in(
        self, chord: list[Note], gap: float, fit: Floats | int, pace: float | None
    ) -> Floats:
        """(moves, chords within reach): the score of coming to each chord by each move."""
        near = self._near
        came = np.empty((ENTER + 1, near.stop - near.start), np.float32)
        np.add(self._stepped[:, near], STEPS[:, None], out=came[:JUMP])
        if any(note.pitch in self._before for note in chord):
            # A key that is struck again earns nothing more from the same chord.
            came[0] -= np.maximum(fit, 0)
        elif gap < SPREAD_SECONDS:
            came[0] += SPREAD_BONUS
        # Any stroke may be a stray one, and the less sure we are of it, the more likely.
        doubt = 1 - max(note.confidence for note in chord)
        came[0] = np.maximum(
            came[0], self._scores[near] - fit + math.log(min(0.7, STRAY_STROKE + 3 * doubt))
        )
        if pace is not None:
            came[1:JUMP] -= _mistiming(gap, pace * self.follower.spans[:, near])
        # Pupils stop before they jump.
        came[JUMP] = self._best - JUMP_COST + min(3, 3 * gap) + self._landing[near]
        came[ENTER] = self._outside - LEAVE_COST * bool(self._trail) + self._landing[near]
        return came


def _mistiming(gap: float, due: Floats) -> Floats:
    """Capped, and lower for coming late: a hesitation must not derail the path."""
    ratio = np.log((due + 0.06) / (gap + 0.06))
    return np.maximum(np.minimum(2.5 * ratio, 4), np.minimum(-1.5 * ratio, 1.5)) - 0.3


def _traced(place: int, trail: deque[_Step]) -> tuple[Indices, Indices]:
    places, starts = np.empty(len(trail), np.intp), []
    for index, step in reversed(list(enumerate(trail))):
        places[index] = place
        if place == OFF_THE_PIECE:
            if step.has_left:
                starts.append(index)
                place = step.leader
        elif (move := int(step.moves[place - step.first])) < JUMP:
            place -= move
        else:
            starts.append(index)
            place = step.leader if move == JUMP else OFF_THE_PIECE
    return places, np.array(starts[::-1], np.intp)
