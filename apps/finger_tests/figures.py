"""A pupil's fingers over time, a class's spread, and a school's own norms."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from scipy.stats import kstest

from apps.analyses.stored import brief_of, reference_of
from apps.finger_tests.models import Measurement, SchoolNorms
from apps.repertoire.models import Assignment
from apps.schools.access import members_in
from apps.schools.models import Membership, School, SchoolClass
from ml.judging.dexterity import FINGERS, Norms
from ml.judging.places import placed
from ml.judging.span import out_of_reach, stretches
from ml.types import Finding

FEWEST_PUPILS = 30
# The lower ends of the bands that a class's scores are counted in.
BANDS = (0, 50, 60, 70, 80, 90)


@dataclass(frozen=True)
class Finger:
    name: str
    # Each try's time, milliseconds and score, earliest first.
    tries: list[tuple[datetime, int, float]]

    @property
    def change(self) -> int | None:
        """In milliseconds, since the first try."""
        return self.tries[-1][1] - self.tries[0][1] if len(self.tries) > 1 else None


@dataclass(frozen=True)
class Spread:
    name: str
    pupils: int
    mean: float
    deviation: float | None
    least: int
    most: int


@dataclass(frozen=True)
class Fit:
    pupils: int
    mean: float
    deviation: float
    # The Kolmogorov-Smirnov test against the normal curve of that mean and deviation.
    distance: float
    p_value: float


def norms_of(school: School) -> Norms:
    own = SchoolNorms.objects.filter(school=school).first()
    return Norms(own.mean, own.deviation) if own else Norms()


def fingers_of(pupil: Membership) -> list[Finger]:
    norms, tries = norms_of(pupil.school), defaultdict(list)
    for test, created, value in (
        pupil.measurements.filter(test__in=FINGERS)
        .order_by("created")
        .values_list("test", "created", "value")
    ):
        tries[test].append((created, value, norms.score(value)))
    return [Finger(name, tries[name]) for name in FINGERS]


def latest_in(school_class: SchoolClass) -> dict[str, list[int]]:
    """For each test, its pupils' latest values."""
    values = defaultdict(list)
    for test, value in Measurement.objects.filter(
        pupil__in=members_in(school_class).values("id"), is_latest=True
    ).values_list("test", "value"):
        values[test].append(value)
    return values


def spreads(values: dict[str, list[int]], tests: tuple[str, ...]) -> list[Spread]:
    return [
        Spread(
            test,
            len(some),
            round(float(np.mean(some)), 1),
            round(float(np.std(some, ddof=1)), 1) if len(some) > 1 else None,
            min(some),
            max(some),
        )
        for test in tests
        if (some := values.get(test))
    ]


def distribution(milliseconds: list[int], norms: Norms) -> list[int]:
    """How many scores fall in each of the BANDS."""
    return np.histogram([norms.score(value) for value in milliseconds], [*BANDS, 101])[0].tolist()


def fitted_norms(school: School) -> Fit | None:
    """From each present pupil's latest try with each finger. None with too few pupils."""
    latest = Measurement.objects.filter(
        pupil__school=school, pupil__has_left=False, is_latest=True, test__in=FINGERS
    )
    pupils, times = np.array(latest.order_by().values_list("pupil", "value")).reshape(-1, 2).T
    if len(set(pupils.tolist())) < FEWEST_PUPILS or not np.ptp(times):
        return None
    mean, deviation = float(times.mean()), float(times.std(ddof=1))
    test = kstest((times - mean) / deviation, "norm", method="asymp")
    return Fit(
        len(set(pupils.tolist())),
        round(mean, 1),
        round(deviation, 1),
        round(float(test.statistic), 4),
        round(float(test.pvalue), 4),
    )


def beyond_reach(assignment: Assignment) -> list[tuple[Membership, list[str]]]:
    """The class's pupils who can't reach some of its chords, with where those are.

    The assignment needn't be saved."""
    pupils = list(members_in(assignment.school_class).exclude(spans={}))
    if not (assignment.piece and pupils):
        return []
    reference = reference_of(assignment.piece)
    brief = brief_of(assignment, reference)
    asked = [
        stretch
        for stretch in stretches(reference)
        if brief.includes(stretch.notes[0])
        and (brief.hand or stretch.pair)[0].upper() == stretch.pair[0]
    ]
    places = {
        stretch: placed(
            Finding("", 0, 0, reference_time=stretch.notes[0].onset), reference.landmarks
        ).place
        for stretch in asked
    }
    found = [
        (pupil, list(dict.fromkeys(places[one] for one in out_of_reach(asked, pupil.spans))))
        for pupil in pupils
    ]
    return [(pupil, where) for pupil, where in found if where]
