"""Flat and curled fingers. They count only when they last and are seen from the side."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import median_filter

from ml.alignment.matching import Passage
from ml.judging.hands import LEAST_SECONDS, RATE, HandSeries
from ml.judging.motion import Pairing
from ml.judging.spans import runs
from ml.seeing.geometry import side_on, straightness, stretch
from ml.types import Finding, Floats, Measure, Side, Truths, Verdict

# The camera is within 50 degrees of the row of knuckles.
SIDE_ON = 0.64
FLAT, CURLED = 0.96, 0.62
# A hand that is this wide open, in lengths of the palm, has to flatten.
WIDE_STRETCH = 1.6
# A fault's straightness is this far from the teacher's, or else this far past its limit.
UNLIKE_THE_TEACHER, BY_ITSELF = 0.07, 0.025
# How far YOLOv3's shape class, from 0 to 1, moves those limits. The joints say far more.
DETECTORS_SAY = 0.02
FROM_THE_SIDE = (
    "Hand shape shows only from the side. "
    "Put the phone at one end of the keyboard, a little above the keys."
)


def shape_names(points: Floats, wrong_shape: Floats) -> np.ndarray:
    """For each hand: correct, flat_fingers or curled_fingers; None if the view can't show it."""
    straight, doubt = straightness(points), DETECTORS_SAY * (0.5 - wrong_shape)
    names = np.full(len(points), "correct", object)
    names[(straight > FLAT + doubt) & (stretch(points) < WIDE_STRETCH)] = "flat_fingers"
    names[straight < CURLED - doubt] = "curled_fingers"
    names[side_on(points) < SIDE_ON] = None
    return names


def judge_hand_shape(
    hands: dict[Side, HandSeries], pairings: list[Pairing], passages: Sequence[Passage] | None
) -> Verdict:
    findings, shown = [], 0
    for side, hand in hands.items():
        if np.median(side_on(hand.points)) < SIDE_ON:
            continue
        names = shape_names(hand.points, hand.wrong_shape)
        is_judged = names.astype(bool) & _is_playing(hand.times, passages)
        shown += int(is_judged.sum())
        is_plain = _is_beyond_doubt(hand, [pairing for pairing in pairings if pairing.side == side])
        for kind in ("flat_fingers", "curled_fingers"):
            ticks = np.zeros(round(hand.times[-1] * RATE) + 1, np.uint8)
            ticks[
                np.round(hand.times[(names == kind) & is_judged & is_plain] * RATE).astype(int)
            ] = 1
            for start, end in runs(
                median_filter(ticks, RATE) > 0, at_least=round(LEAST_SECONDS * RATE)
            ):
                findings.append(Finding(kind, start / RATE, end / RATE, hand=side))
    if shown < LEAST_SECONDS * RATE:
        return Measure(reason=FROM_THE_SIDE), []
    faulty = sum(finding.end - finding.time for finding in findings) * RATE
    return Measure(
        100 * max(0, 1 - 0.7 * faulty / shown), details={"seconds_seen": round(shown / RATE, 1)}
    ), findings


def _is_playing(times: Floats, passages: Sequence[Passage] | None) -> Truths:
    """Hands may rest flat before and after."""
    if passages is None:
        return np.ones(len(times), bool)
    edges = np.concatenate([passage.take_times[[0, -1]] for passage in passages])
    return edges.searchsorted(times) % 2 == 1


def _is_beyond_doubt(hand: HandSeries, pairings: list[Pairing]) -> Truths:
    """Plainly unlike the teacher's fingers at that spot or, where those don't show, extreme."""
    straight = straightness(hand.points)
    is_plain = (straight > FLAT + BY_ITSELF) | (straight < CURLED - BY_ITSELF)
    for pairing in pairings:
        ours, theirs = pairing.warping.path.T
        moments = hand.nearest(pairing.pupil.times[ours])[0]
        is_plain[moments] = (
            np.abs(straight[moments] - straightness(pairing.teacher.points)[theirs])
            > UNLIKE_THE_TEACHER
        )
    return is_plain
