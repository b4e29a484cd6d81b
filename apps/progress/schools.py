"""For an admin: classes over time, classes and terms side by side, and who is slipping."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Avg, Count, Q, QuerySet, Sum

from apps.progress.models import ClassDay, Summary
from apps.progress.periods import Period
from apps.schools.models import Membership, Role, School, SchoolClass, Term

FORTNIGHT = timedelta(weeks=2)
# Slipping is a fall of so many points from one fortnight to the next, with so many scores in each.
FALL, FEWEST_SCORES = 10, 2
MOST_TERMS = 6
_TOTALS = {name: Sum(name) for name in ("takes", "seconds", "scored", "score_sum")}


@dataclass
class Totals:
    takes: int = 0
    seconds: float = 0
    scored: int = 0
    score_sum: float = 0

    @property
    def score(self) -> float | None:
        return round(self.score_sum / self.scored, 1) if self.scored else None

    @property
    def minutes(self) -> float:
        return round(self.seconds / 60, 1)

    def add(self, *amounts: Any) -> None:
        for name, amount in zip(_TOTALS, amounts, strict=True):
            setattr(self, name, getattr(self, name) + amount)


@dataclass(frozen=True)
class Trend:
    school_class: SchoolClass
    total: Totals
    # For each week of the period.
    weekly: list[Totals]

    @property
    def scores(self) -> list[float | None]:
        return [week.score for week in self.weekly]


@dataclass(frozen=True)
class Slip:
    pupil: Membership
    before: float | None
    # None if they have stopped.
    now: float | None


def trends(classes: list[SchoolClass], period: Period) -> list[Trend]:
    weeks = {week: place for place, week in enumerate(period.weeks)}
    found = {group.id: Trend(group, Totals(), [Totals() for _ in weeks]) for group in classes}
    for group, week, *amounts in (
        _days(classes, period).values_list("school_class", "week").annotate(*_TOTALS.values())
    ):
        found[group].total.add(*amounts)
        found[group].weekly[weeks[week]].add(*amounts)
    return list(found.values())


def whole_school(school: School, period: Period) -> list[Totals]:
    days = ClassDay.objects.filter(school_class__school=school, day__range=period.days)
    found = {
        week: Totals(*amounts)
        for week, *amounts in days.values_list("week").annotate(*_TOTALS.values())
    }
    return [found.get(week, Totals()) for week in period.weeks]


def by_term(
    school: School, classes: list[SchoolClass]
) -> tuple[list[Term], dict[int, list[Totals]]]:
    """The latest terms, earliest first, and each class's totals in them."""
    terms = list(school.terms.filter(starts__lte=school.today())[:MOST_TERMS])[::-1]
    found: dict[int, list[Totals]] = defaultdict(lambda: [Totals() for _ in terms])
    sums = [
        Sum(name, filter=Q(day__range=(term.starts, term.ends)), default=0)
        for term in terms
        for name in _TOTALS
    ]
    if terms:
        days = _days(classes, Period("", terms[0].starts, terms[-1].ends)).values_list(
            "school_class"
        )
        for group, *amounts in days.annotate(
            **{f"sum{place}": one for place, one in enumerate(sums)}
        ):
            for place, totals in enumerate(found[group]):
                totals.add(*amounts[place * len(_TOTALS) :][: len(_TOTALS)])
    return terms, found


def slipping(school: School) -> list[Slip]:
    """Those whose scores have fallen, and those who practised a fortnight ago and have stopped."""
    turn = school.today() - FORTNIGHT
    earlier, later = Q(day__lte=turn), Q(day__gt=turn)
    rows = (
        Summary.objects.filter(school=school, day__gt=turn - FORTNIGHT)
        .values_list("pupil")
        .annotate(
            before=Avg("score", filter=earlier),
            now=Avg("score", filter=later),
            scores_before=Count("score", filter=earlier),
            scores_now=Count("score", filter=later),
            tries_now=Count("day", filter=later),
        )
    )
    slips = {
        pupil: (before, now)
        for pupil, before, now, scores_before, scores_now, tries_now in rows
        if not tries_now
        or (min(scores_before, scores_now) >= FEWEST_SCORES and before - now >= FALL)
    }
    pupils = school.memberships.filter(
        role=Role.PUPIL, has_left=False, person__in=slips
    ).select_related("person")
    return sorted(
        (Slip(pupil, *slips[pupil.person_id]) for pupil in pupils),
        key=lambda slip: (slip.now or 0) - (slip.before or 0),
    )


def _days(classes: list[SchoolClass], period: Period) -> QuerySet[ClassDay]:
    return ClassDay.objects.filter(school_class__in=classes, day__range=period.days)
