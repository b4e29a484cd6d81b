"""What the joints say of a hand's shape, and which fault that is, if any."""

from dataclasses import dataclass

import numpy as np

from ml.seeing.geometry import rises, straightness, stretch
from ml.types import Floats

# The columns of `traits`, all in degrees.
TRAITS = SLOPE, ARCH, CURL = range(3)
# A hand that is this wide open, in lengths of the palm, has to flatten.
WIDE_STRETCH = 1.6
# How far YOLOv3's shape class, from 0 to 1, moves a fault's severity. The joints say far more.
DETECTORS_SAY = 0.5
# It alone makes a fault of a hand that is this near to one, when it is this sure.
NEARLY, DETECTOR_IS_SURE = -0.25, 0.9


@dataclass(frozen=True)
class Fault:
    trait: int
    # Whether too much of the trait is the fault, or too little.
    sign: int
    # Where good technique ends.
    limit: float
    # How far from a good hand at the same angle, the teacher's or the pupil's own, is a fault.
    margin: float


FAULTS = {
    "flat_fingers": Fault(CURL, -1, 29, 18),
    "curled_fingers": Fault(CURL, 1, 82, 20),
    "collapsed_knuckles": Fault(ARCH, -1, -10, 14),
    "dropped_wrist": Fault(SLOPE, 1, 30, 8),
    "raised_wrist": Fault(SLOPE, -1, -18, 8),
}
# Sunken knuckles under a wrist that is no higher than this slope are a collapsed palm.
LEVEL_PALM = -4
# A knuckle that gives way leaves its finger bent by at least this much.
LEAST_CURL = 45
# Seen from in front or behind, a hand's roll passes for a slope, of up to this many degrees.
END_ON_SLACK = 20


def finger_traits(points: Floats) -> Floats:
    """(..., TRAITS, 3 long fingers): the palm's slope up from the wrist, the knuckle's arch, and
    the finger's curl, as the one bend in its middle that would shorten it as much."""
    palms, fingers = rises(points)
    curls = 2 * np.arccos(straightness(points).clip(0, 1))
    return np.degrees(np.stack([palms, palms - fingers, curls], axis=-2))


def traits(points: Floats) -> Floats:
    return finger_traits(points).mean(axis=-1)


def severities(
    values: Floats, *, end_on: Floats, own: Floats | None = None, teachers: Floats | None = None
) -> Floats:
    """(moments, FAULTS) in margins; over 0 is a fault. `own` is the pupil's good position, which
    replaces the limits. `teachers` is the teacher's hand at each moment, or NaN: it only
    excuses."""
    columns = []
    for fault in FAULTS.values():
        value = fault.sign * values[:, fault.trait]
        slack = END_ON_SLACK * end_on * (fault.trait == SLOPE)
        limit = (
            fault.sign * fault.limit + slack
            if own is None
            else fault.sign * own[fault.trait] + fault.margin
        )
        excused = (
            -np.inf if teachers is None else fault.sign * teachers[:, fault.trait] + fault.margin
        )
        columns.append((value - np.fmax(limit, excused)) / fault.margin)
    return np.column_stack(columns)


def shape_names(
    points: Floats, values: Floats, severity: Floats, wrong_shape: Floats
) -> np.ndarray:
    """For each moment, "correct" or its worst fault."""
    kinds = list(FAULTS)
    severity = severity + DETECTORS_SAY * (wrong_shape[:, None] - 0.5)
    is_wide = stretch(points) > WIDE_STRETCH
    for kind in ("flat_fingers", "collapsed_knuckles"):
        severity[is_wide, kinds.index(kind)] = -np.inf
    # Curling a finger lifts its first bone, and a bent wrist tips it, with no knuckle giving way.
    has_cause = (
        severity[:, [kinds.index(kind) for kind in ("curled_fingers", "dropped_wrist")]] > 0
    ).any(axis=1)
    is_raised = values[:, SLOPE] < FAULTS["raised_wrist"].limit
    severity[
        has_cause | is_raised | (values[:, CURL] < LEAST_CURL), kinds.index("collapsed_knuckles")
    ] = -np.inf
    worst, names = severity.max(axis=1), np.array(kinds, object)[severity.argmax(axis=1)]
    names[(names == "collapsed_knuckles") & (values[:, SLOPE] > LEVEL_PALM)] = "collapsed_palm"
    names[worst <= 0] = "correct"
    names[(worst <= 0) & (worst > NEARLY) & (wrong_shape > DETECTOR_IS_SURE)] = "wrong_hand_shape"
    return names


def worst_finger(kind: str, points: Floats) -> int | None:
    """None for a fault of the wrist or of the whole hand."""
    if not (fault := FAULTS.get(kind)) or fault.trait == SLOPE:
        return None
    return 2 + int(np.median(fault.sign * finger_traits(points)[:, fault.trait], axis=0).argmax())
