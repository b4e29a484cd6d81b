"""How alike two players' hands move: DTW over joint angles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ml.alignment.dtw import Warping, similarity, warp
from ml.alignment.matching import Passage
from ml.judging.hands import LEAST_SECONDS, RATE, HandSeries
from ml.seeing.geometry import joint_angles, side_on
from ml.types import SIDES, Floats, Measure, Side

# The distances in movement, in radians over all 19 angles, that score 100 and 0.
SAME, UNLIKE = 0.4, 1.6
# Depth is an estimate, so angles compare only between views that are about this near, in radians.
MOST_TURN = 0.5
ANOTHER_VIEW = (
    "This was filmed from another angle than the reference. Put the phone where your teacher's was."
)
NOT_TOGETHER = (
    "The same hand never shows clearly at the same place in both videos. "
    "Keep both hands in the picture throughout."
)


@dataclass(frozen=True)
class Pairing:
    """One of the pupil's hands over one passage, and the teacher's at the same places."""

    side: Side
    pupil: HandSeries
    teacher: HandSeries
    warping: Warping


def pair_hands(
    pupil: dict[Side, HandSeries],
    teacher: dict[Side, HandSeries],
    passages: Sequence[Passage] | None,
) -> list[Pairing]:
    """Without `passages` there was no sound to go by."""
    straight, crossed = (
        [
            pairing
            for side, other in zip(SIDES, order, strict=True)
            if side in pupil and other in teacher
            for pairing in _paired(side, pupil[side], teacher[other], passages)
        ]
        for order in (SIDES, SIDES[::-1])
    )
    # A selfie camera swaps the hands. That mustn't count against the pupil.
    is_mirrored = crossed and (not straight or _distance(crossed) < 0.8 * _distance(straight))
    return crossed if is_mirrored else straight


def judge_motion(pairings: list[Pairing]) -> Measure:
    if not pairings:
        return Measure(reason=NOT_TOGETHER)
    distance = _distance(pairings)
    details: dict[str, object] = {
        "distance": round(distance, 4),
        "similarity": round(similarity(distance), 4),
    }
    if not (comparable := list(filter(_is_filmed_alike, pairings))):
        return Measure(reason=ANOTHER_VIEW, details=details)
    apart = float(np.concatenate([_movement_apart(pairing) for pairing in comparable]).mean())
    return Measure(
        float(np.interp(apart, [SAME, UNLIKE], [100, 0])),
        details=details | {"movement_distance": round(apart, 4)},
    )


def _is_filmed_alike(pairing: Pairing) -> bool:
    ours, theirs = (
        np.median(np.arcsin(side_on(hand.points))) for hand in (pairing.pupil, pairing.teacher)
    )
    return bool(abs(ours - theirs) < MOST_TURN)


def _movement_apart(pairing: Pairing) -> Floats:
    """Along the path, without each hand's usual angles, which differ with its build."""
    ours, theirs = pairing.warping.path.T
    differences = (
        joint_angles(pairing.pupil.points)[ours] - joint_angles(pairing.teacher.points)[theirs]
    )
    return np.linalg.norm(differences - np.median(differences, axis=0), axis=1)


def _distance(pairings: list[Pairing]) -> float:
    return sum(pairing.warping.cost for pairing in pairings) / sum(
        len(pairing.warping.path) for pairing in pairings
    )


def _paired(
    side: Side, pupil: HandSeries, teacher: HandSeries, passages: Sequence[Passage] | None
) -> Iterator[Pairing]:
    if passages is None:
        yield Pairing(
            side, pupil, teacher, warp(joint_angles(pupil.points), joint_angles(teacher.points))
        )
    for passage in passages or ():
        ours, theirs = _during(pupil, passage.take_times), _during(teacher, passage.reference_times)
        ours = ours.part(teacher.nearest(passage.to_reference(ours.times))[1])
        theirs = theirs.part(pupil.nearest(passage.to_take(theirs.times))[1])
        if min(len(ours.times), len(theirs.times)) >= LEAST_SECONDS * RATE:
            guide = theirs.nearest(passage.to_reference(ours.times))[0].astype(float)
            yield Pairing(
                side,
                ours,
                theirs,
                warp(joint_angles(ours.points), joint_angles(theirs.points), guide=guide),
            )


def _during(hand: HandSeries, times: Floats) -> HandSeries:
    return hand.part(np.arange(*hand.times.searchsorted(times[[0, -1]])))
