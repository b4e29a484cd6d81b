"""How alike two players' hands move, and each joint's curve beside the teacher's."""

from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ml.alignment.dtw import similarity
from ml.judging.hands import HandSeries
from ml.judging.pairing import Pairing, mean_distance
from ml.seeing.geometry import joint_angles, pitch_angles
from ml.text import gettext
from ml.types import SIDES, Floats, Measure

# The distances in movement, in radians over all 19 angles, that score 100 and 0.
SAME, UNLIKE = 0.65, 1.6
# Depth is an estimate, so each radian between the two cameras is allowed this much distance.
PER_TURN = 0.25
# Angles jump about, in the same unit, where fingers are mixed up. Beyond what playing does, that
# is allowed for; beyond the second, nothing can be told.
USUAL_JITTER, MOST_JITTER = 0.25, 0.5
UNCLEAR = gettext(
    "The fingers don't show clearly enough in one of the two videos. "
    "Film with more light, or from higher up."
)
NOT_TOGETHER = gettext(
    "The same hand never shows clearly at the same place in both videos. "
    "Keep both hands in the picture throughout."
)
FINGER_NAMES = ("thumb", "index", "middle", "ring", "little")
JOINT_NAMES = [
    f"{finger} {joint}"
    for finger in FINGER_NAMES
    for joint in ("knuckle", "middle joint", "end joint")
]
MOST_POINTS = 900


def judge_motion(pairings: list[Pairing]) -> Measure:
    if not pairings:
        return Measure(reason=NOT_TOGETHER)
    if not (pairings := [one for one in pairings if _jitters(one).max() < MOST_JITTER]):
        return Measure(reason=UNCLEAR)
    distance = mean_distance(pairings)
    apart = float(np.concatenate([_movement_apart(pairing) for pairing in pairings]).mean())
    details: dict[str, object] = {
        "distance": round(distance, 4),
        "similarity": round(similarity(distance), 4),
        "movement_distance": round(apart, 4),
        "joints": {
            side: _spreads(ours, theirs) for side, (_, ours, theirs) in _curves(pairings).items()
        },
    }
    return Measure(float(np.interp(apart, [SAME, UNLIKE], [100, 0])), details=details)


def joint_curves(pairings: list[Pairing]) -> dict[str, Any]:
    """For each hand, the take's times, and each joint's pitch angle in both recordings."""
    report = {}
    for side, (times, ours, theirs) in _curves(pairings).items():
        some = slice(None, None, 1 + len(times) // MOST_POINTS)
        report[side] = {
            "times": times[some].round(2).tolist(),
            "joints": {
                name: {"take": take.round(1).tolist(), "reference": reference.round(1).tolist()}
                for name, take, reference in zip(
                    JOINT_NAMES, ours[some].T, theirs[some].T, strict=True
                )
            },
        }
    return report


def _movement_apart(pairing: Pairing) -> Floats:
    """Along the path, without each hand's usual angles, which differ with its build."""
    ours, theirs = pairing.warping.path.T
    differences = (
        joint_angles(pairing.pupil.points)[ours] - joint_angles(pairing.teacher.points)[theirs]
    )
    apart = np.linalg.norm(differences - np.median(differences, axis=0), axis=1)
    turned = PER_TURN * abs(pairing.pupil.turn - pairing.teacher.turn)
    return (apart - turned - (_jitters(pairing) - USUAL_JITTER).clip(0).sum()).clip(0)


def _jitters(pairing: Pairing) -> Floats:
    def jitter(hand: HandSeries) -> float:
        angles = joint_angles(hand.points)
        return float(np.linalg.norm(angles - gaussian_filter1d(angles, 1.5, axis=0), axis=1).mean())

    return np.array([jitter(pairing.pupil), jitter(pairing.teacher)])


def _curves(pairings: list[Pairing]) -> dict[str, tuple[Floats, ...]]:
    """Times, and (times, 15) degrees of each player."""
    parts: dict[str, list[tuple[Floats, ...]]] = {side: [] for side in SIDES}
    for pairing in pairings:
        ours, theirs = pairing.warping.path.T
        angles = [
            np.degrees(pitch_angles(hand.points, looks_left=hand.looks_left)).reshape(
                len(hand.times), -1
            )
            for hand in (pairing.pupil, pairing.teacher)
        ]
        beside = theirs[np.unique(ours, return_index=True)[1]]
        parts[pairing.side].append((pairing.pupil.times, angles[0], angles[1][beside]))
    return {
        side: tuple(map(np.concatenate, zip(*some, strict=True)))
        for side, some in parts.items()
        if some
    }


def _spreads(ours: Floats, theirs: Floats) -> dict[str, dict[str, dict[str, float]]]:
    return {
        name: {
            who: {
                "deviation": round(float(curve.std()), 1),
                "range": round(float(np.ptp(curve)), 1),
            }
            for who, curve in (("take", take), ("reference", reference))
        }
        for name, take, reference in zip(JOINT_NAMES, ours.T, theirs.T, strict=True)
    }
