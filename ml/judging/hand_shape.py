"""Flat and curled fingers. They count only when they last and are seen from the side."""

import numpy as np
from scipy.ndimage import median_filter

from ml.judging.hands import LEAST_SECONDS, RATE, HandSeries
from ml.judging.motion import Pairing
from ml.judging.spans import runs
from ml.seeing.geometry import side_on, straightness, stretch
from ml.types import Finding, Floats, Measure, Side, Verdict

# The camera is within 50 degrees of the row of knuckles.
SIDE_ON = 0.64
FLAT, CURLED = 0.96, 0.62
# A hand that is this wide open, in lengths of the palm, has to flatten.
WIDE_STRETCH = 1.6
# A fault's straightness is at least this far from the teacher's at that spot.
UNLIKE_THE_TEACHER = 0.07
NO_TEACHER = "The reference doesn't show your teacher's hands from the side to compare with."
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


def judge_hand_shape(hands: dict[Side, HandSeries], pairings: list[Pairing]) -> Verdict:
    """Our straightness is too rough to stand alone, so it is always set beside the teacher's."""
    findings, shown = [], 0
    for pairing in pairings:
        hand, (ours, theirs) = pairing.pupil, pairing.warping.path.T
        if not (_is_side_on(hand) and _is_side_on(pairing.teacher)):
            continue
        names = shape_names(hand.points, hand.wrong_shape)
        shown += int(names.astype(bool).sum())
        apart = np.zeros(len(names))
        apart[ours] = straightness(hand.points)[ours] - straightness(pairing.teacher.points)[theirs]
        for kind, sign in (("flat_fingers", 1), ("curled_fingers", -1)):
            is_fault = (names == kind) & (sign * apart > UNLIKE_THE_TEACHER)
            ticks = np.zeros(round(hand.times[-1] * RATE) + 1, np.uint8)
            ticks[np.round(hand.times[is_fault] * RATE).astype(int)] = 1
            for start, end in runs(
                median_filter(ticks, RATE) > 0, at_least=round(LEAST_SECONDS * RATE)
            ):
                findings.append(Finding(kind, start / RATE, end / RATE, hand=pairing.side))
    if shown < LEAST_SECONDS * RATE:
        return Measure(
            reason=NO_TEACHER if any(map(_is_side_on, hands.values())) else FROM_THE_SIDE
        ), []
    faulty = sum(finding.end - finding.time for finding in findings) * RATE
    return Measure(
        100 * max(0, 1 - 0.7 * faulty / shown), details={"seconds_seen": round(shown / RATE, 1)}
    ), findings


def _is_side_on(hand: HandSeries) -> bool:
    return bool(np.median(side_on(hand.points)) >= SIDE_ON)
