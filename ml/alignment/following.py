"""Follows a take through the piece, chord by chord, however the pupil moves about in it.

A hidden Markov model. Its states are the reference's chords, and one for sound that isn't the
piece. Scores are log-odds against that last state, in which notes come at random.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import median_filter

from ml.alignment.chords import Chords
from ml.types import Floats, Indices

OFF_THE_PIECE = -1
# Log-probabilities of staying on a chord, going to the next, and passing over one, two...
STEPS = np.array([-3.0, -0.2, -2.6, -3.8, -4.6, -5.4, -6.2, -7.0, -7.8])
JUMP, ENTER = len(STEPS), len(STEPS) + 1
JUMP_COST, LEAVE_COST = 7.0, 3.0
# Where a played note comes from: its chord, a chord next to it, a key next to it, or anywhere.
RIGHT, EARLY_OR_LATE, SLIPPED, STRAY = 0.8, 0.05, 0.06, 0.09
STRAY_STROKE = 0.015
# Strokes closer than this are as likely one spread chord as two.
SPREAD_SECONDS = 0.14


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


class Follower:
    def __init__(self, reference: Chords) -> None:
        self.reference = reference
        share = np.zeros((128, len(reference)), np.float32)
        for place, chord in enumerate(reference.notes):
            share[[note.pitch for note in chord], place] = 1 / len(chord)
        anywhere = 0.9 * share.mean(axis=1, keepdims=True) + 0.1 / 88
        beside = sum(np.roll(share, step, axis=1) for step in (-1, 1)) / 2
        slipped = sum(np.roll(share, step, axis=0) for step in (-2, -1, 1, 2)) / 4
        # A slip is never evidence for the piece, however rare its key is otherwise.
        slip_odds = np.minimum(SLIPPED * slipped / anywhere, 0.4)
        self._log_odds = np.log(
            (RIGHT * share + EARLY_OR_LATE * beside) / anywhere + slip_odds + STRAY
        )
        # For each length of step, the seconds that it takes in the reference.
        self._spans = np.array(
            [
                reference.times - reference.times[(np.arange(len(reference)) - step).clip(0)]
                for step in range(1, JUMP)
            ],
            np.float32,
        )

    def follow(self, take: Chords, *, shift: int, paces: Floats | None = None) -> Path:
        """`shift` is in semitones. `paces` is the take's seconds for each of the reference's."""
        count = len(self.reference)
        # Each row of `came` is the last scores moved on by one more step; then come the leaps.
        padded = np.full(count + JUMP - 1, -np.inf, np.float32)
        scores, stepped = (
            padded[JUMP - 1 :],
            np.lib.stride_tricks.sliding_window_view(padded, count)[::-1],
        )
        came = np.empty((ENTER + 1, count), np.float32)
        # The start of the piece is the likeliest place to go to.
        landing = np.where(np.arange(count) == 0, -1, -np.log(count) - 1).astype(np.float32)
        moves = np.empty((len(take), count), np.uint8)
        bests, has_left = np.zeros(len(take), np.intp), np.zeros(len(take), bool)
        outside, before = 0.0, set[int]()
        for index, (chord, gap) in enumerate(
            zip(take.notes, np.diff(take.times, prepend=-9), strict=True)
        ):
            bests[index] = scores.argmax()
            best = float(scores[bests[index]])
            pitches = {note.pitch for note in chord}
            fit = sum(
                note.confidence * self._log_odds[min(127, max(0, note.pitch - shift))]
                for note in chord
            )
            np.add(stepped, STEPS[:, None], out=came[:JUMP], casting="unsafe")
            if pitches & before:
                # A key that is struck again earns nothing more from the same chord.
                came[0] -= np.maximum(fit, 0)
            elif gap < SPREAD_SECONDS:
                came[0] += 2.3
            # Any stroke may be a stray one, and the less sure we are of it, the more likely.
            doubt = 1 - max(note.confidence for note in chord)
            np.maximum(
                came[0], scores - fit + np.log(min(0.7, STRAY_STROKE + 3 * doubt)), out=came[0]
            )
            if paces is not None:
                came[1:JUMP] -= self._mistiming(gap, paces[index])
            # Pupils stop before they jump.
            came[JUMP] = best - JUMP_COST + min(3, 3 * gap) + landing
            came[ENTER] = outside - LEAVE_COST * (index > 0) + landing
            has_left[index] = best - LEAVE_COST > outside
            outside = max(outside, best - LEAVE_COST)
            moves[index] = came.argmax(axis=0)
            scores[:] = came.max(axis=0) + fit
            before = pitches
        place = int(scores.argmax()) if scores.max() > outside else OFF_THE_PIECE
        return Path(
            *_traced(place, moves, bests, has_left), score=max(outside, float(scores.max()))
        )

    def _mistiming(self, gap: float, pace: float) -> Floats:
        """Capped, and lower for coming late: a hesitation must not derail the path."""
        ratio = np.log((np.float32(pace) * self._spans + 0.06) / np.float32(gap + 0.06))
        return np.maximum(np.minimum(2.5 * ratio, 4), np.minimum(-1.5 * ratio, 1.5)) - 0.3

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


def _traced(
    place: int, moves: np.ndarray, bests: Indices, has_left: np.ndarray
) -> tuple[Indices, Indices]:
    places, starts = np.empty(len(moves), np.intp), []
    for index in reversed(range(len(moves))):
        places[index] = place
        if place == OFF_THE_PIECE:
            if has_left[index]:
                starts.append(index)
                place = int(bests[index])
        elif (move := int(moves[index, place])) < JUMP:
            place -= move
        else:
            starts.append(index)
            place = int(bests[index]) if move == JUMP else OFF_THE_PIECE
    return places, np.array(starts[::-1], np.intp)
