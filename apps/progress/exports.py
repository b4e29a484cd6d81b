"""A school's records and figures as tables, and a table as CSV."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Sequence

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.finger_tests.figures import norms_of
from apps.finger_tests.models import Measurement
from apps.progress import classes, pupils, schools
from apps.progress.models import Summary
from apps.progress.periods import Period
from apps.schools.access import members_in
from apps.schools.models import Enrolment, Membership, School, SchoolClass
from ml.judging.dexterity import FINGERS
from ml.pipeline.briefs import WEIGHTS

Table = Iterator[Sequence[object]]
# A spreadsheet runs a cell that starts with one of these.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_csv(table: Iterable[Sequence[object]]) -> bytes:
    """With a byte-order mark, without which Excel misreads names."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in table)
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, int | float) or value is None:
        return round(value, 1) if isinstance(value, float) else value
    return f"'{value}" if str(value).lstrip(" ").startswith(FORMULA_STARTS) else str(value)


def people(school: School, period: Period) -> Table:
    yield (
        _("Name"),
        _("Role"),
        _("ID"),
        _("E-mail"),
        _("Has left"),
        _("May be recorded"),
        _("May be used for training"),
    )
    for one in school.memberships.select_related("person"):
        yield (
            one,
            one.role,
            one.external_id,
            one.person.email,
            one.has_left,
            one.may_record,
            one.may_train,
        )


def enrolments(school: School, period: Period) -> Table:
    yield _("Name"), _("Role"), _("Class"), _("Joined"), _("Left")
    for place in Enrolment.objects.filter(school_class__school=school).select_related(
        "person", "school_class"
    ):
        days = (
            moment and timezone.localdate(moment, school.zone)
            for moment in (place.began, place.ended)
        )
        yield place.person, place.role, place.school_class, *days


def weeks(school: School, period: Period) -> Table:
    yield _("Class"), _("Week"), _("Tries"), _("Minutes"), _("Mean score")
    for trend in schools.trends(list(school.classes.all()), period):
        for week, totals in zip(period.weeks, trend.weekly, strict=True):
            yield trend.school_class, week, totals.takes, totals.seconds / 60, totals.score


def terms(school: School, period: Period) -> Table:
    yield (
        _("Class"),
        _("Term"),
        _("First day"),
        _("Last day"),
        _("Tries"),
        _("Minutes"),
        _("Mean score"),
    )
    latest, found = schools.by_term(school, groups := list(school.classes.all()))
    for group in groups:
        for term, totals in zip(latest, found[group.id], strict=True):
            yield (
                group,
                term,
                term.starts,
                term.ends,
                totals.takes,
                totals.seconds / 60,
                totals.score,
            )


def slipping(school: School, period: Period) -> Table:
    yield _("Name"), _("Mean score before"), _("Mean score now")
    for slip in schools.slipping(school):
        yield slip.pupil, slip.before, slip.now


def gradebook(school_class: SchoolClass, period: Period) -> Table:
    yield _("Name"), _("Work"), _("Due"), _("Standing"), _("Tries"), _("Score")
    assignments, rows = classes.gradebook(school_class, period)
    for pupil, grades in rows:
        for assignment, grade in zip(assignments, grades, strict=True):
            if grade.label:
                yield pupil, assignment, assignment.due, grade.label, grade.tries, grade.score


def takes(school_class: SchoolClass, period: Period) -> Table:
    yield _("Name"), _("Work"), _("Day"), _("Seconds"), _("Standing"), _("Score"), *WEIGHTS
    summaries = Summary.objects.filter(school_class=school_class, day__range=period.days)
    for row in summaries.select_related("pupil", "assignment").order_by("take_id"):
        yield (
            row.pupil,
            row.assignment,
            row.day,
            row.seconds,
            row.standing,
            row.score,
            *map(row.measures.get, WEIGHTS),
        )


def history(pupil: Membership, period: Period) -> Table:
    found = pupils.history(pupil, period)
    yield _("Week"), _("Minutes"), *found.scores
    yield from zip(found.weeks, found.minutes, *found.scores.values(), strict=True)


def _measurements(school: School, measurements: QuerySet[Measurement]) -> Table:
    yield _("Name"), _("Day"), _("Fingers"), _("Milliseconds"), _("Score"), _("Semitones")
    norms = norms_of(school)
    for one in measurements.select_related("pupil__person").order_by("created"):
        values = (
            (one.value, norms.score(one.value), None)
            if one.test in FINGERS
            else (None, None, one.value)
        )
        yield one.pupil, timezone.localdate(one.created, school.zone), one.test, *values


def fingers_of_a_class(school_class: SchoolClass, period: Period) -> Table:
    return _measurements(
        school_class.school, Measurement.objects.filter(pupil__in=members_in(school_class))
    )


def fingers_of_a_pupil(pupil: Membership, period: Period) -> Table:
    return _measurements(pupil.school, pupil.measurements.all())


OF_A_SCHOOL: dict[str, Callable[[School, Period], Table]] = {
    table.__name__: table for table in (people, enrolments, weeks, terms, slipping)
}
OF_A_CLASS: dict[str, Callable[[SchoolClass, Period], Table]] = {
    "gradebook": gradebook,
    "takes": takes,
    "fingers": fingers_of_a_class,
}
OF_A_PUPIL: dict[str, Callable[[Membership, Period], Table]] = {
    "history": history,
    "fingers": fingers_of_a_pupil,
}
