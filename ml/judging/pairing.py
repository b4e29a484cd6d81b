"""Sets each of the pupil's hands beside the teacher's, by DTW over joint angles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ml.alignment.dtw import Warping, warp
from ml.alignment.matching import Passage
from ml.judging.hands import LEAST_SECONDS, RATE, HandSeries
from ml.seeing.geometry import joint_angles
from ml.types import SIDES, Floats, Side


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
    *,
    sides_are_known: bool = False,
) -> list[Pairing]:
    """Without `passages` there was no sound to go by."""
    straight, crossed = (
        [
            pairing
            for side, other in zip(SIDES, order, strict=False)
            if side in pupil and other in teacher
            for pairing in _paired(side, pupil[side], teacher[other], passages)
        ]
        for order in (SIDES, () if sides_are_known else SIDES[::-1])
    )
    # Where no keys showed it, a selfie camera may still have swapped the hands.
    is_mirrored = crossed and (
        not straight or mean_distance(crossed) < 0.8 * mean_distance(straight)
    )
    return crossed if is_mirrored else straight


def mean_distance(pairings: list[Pairing]) -> float:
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
