"""For a teacher: the gradebook, the bars that go wrong, and who has stopped practising."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from django.db.models import Max, Q, QuerySet

from apps.progress.models import STANDINGS, Summary
from apps.progress.periods import Period
from apps.repertoire.models import Assignment
from apps.schools.access import members_in
from apps.schools.models import Enrolment, Membership, Role, School, SchoolClass

STOPPED_AFTER = timedelta(days=7)


@dataclass
class Grade:
    """Of the take that was last handed in."""

    standing: str = "not_started"
    tries: int = 0
    take: int | None = None
    score: float | None = None
    is_under_pass_mark: bool = False

    @property
    def label(self) -> str:
        return str(STANDINGS[self.standing])

    @property
    def is_done(self) -> bool:
        return self.standing in ("waiting", "reviewed", "accepted")


def grades(
    summaries: QuerySet[Summary], assignments: list[Assignment]
) -> dict[tuple[int, int], Grade]:
    """By the pupil's user id and the assignment's."""
    marks = {assignment.id: assignment.pass_mark or 0 for assignment in assignments}
    found: dict[tuple[int, int], Grade] = defaultdict(Grade)
    rows = summaries.filter(assignment__in=marks).order_by("take_id")
    for pupil, assignment, take, score, standing in rows.values_list(
        "pupil", "assignment", "take", "score", "standing"
    ):
        grade = found[pupil, assignment]
        grade.tries += 1
        if standing:
            grade.standing, grade.take, grade.score = standing, take, score
            grade.is_under_pass_mark = score is not None and round(score) < marks[assignment]
        elif not grade.take:
            grade.standing = "practising"
    return found


def set_during(
    assignments: QuerySet[Assignment], period: Period, school: School
) -> QuerySet[Assignment]:
    """By its due date, or else by when it was set."""
    start, end = (
        datetime.combine(day, moment, school.zone)
        for day, moment in zip(period.days, (time.min, time.max), strict=True)
    )
    is_open_ended = not period.term or period.ends >= school.today()
    due = Q(due__gte=period.starts) if is_open_ended else Q(due__range=period.days)
    return assignments.filter(due | Q(due=None, created__range=(start, end))).order_by(
        "created", "id"
    )


def gradebook(
    school_class: SchoolClass, period: Period
) -> tuple[list[Assignment], list[tuple[Membership, list[Grade]]]]:
    """Those who have left the class stand in it as long as they have work there."""
    assignments = list(set_during(school_class.assignments.all(), period, school_class.school))
    found = grades(Summary.objects.all(), assignments)
    named = defaultdict(set)
    for assignment, pupil in Assignment.pupils.through.objects.filter(
        assignment__in=assignments
    ).values_list("assignment", "membership"):
        named[assignment].add(pupil)
    present = set(members_in(school_class).values_list("person", flat=True))
    people = present | {pupil for pupil, _assignment in found}
    pupils = school_class.school.memberships.filter(
        role=Role.PUPIL, person__in=people
    ).select_related("person")

    def grade(pupil: Membership, assignment: int) -> Grade:
        is_set = pupil.person_id in present and (
            not named[assignment] or pupil.id in named[assignment]
        )
        return found.get((pupil.person_id, assignment)) or Grade(
            "not_started" if is_set else "not_set"
        )

    return assignments, [
        (pupil, [grade(pupil, work.id) for work in assignments]) for pupil in pupils
    ]


def trouble_spots(assignment: Assignment) -> tuple[int, list[tuple[str, int]]]:
    """How many pupils have a judged try, and where several went wrong in their latest."""
    judged = Summary.objects.filter(assignment=assignment, measures__has_key="notes").order_by(
        "take_id"
    )
    latest = dict(judged.values_list("pupil", "places"))
    counts = Counter(place for places in latest.values() for place in places)
    return len(latest), [(place, count) for place, count in counts.most_common(8) if count > 1]


def stopped_practising(classes: QuerySet[SchoolClass]) -> list[tuple[Membership, date | None]]:
    """Pupils with no try for a week, though they have had work for as long; with their last try."""
    stopped: list[tuple[Membership, date | None]] = []
    for school in School.objects.filter(id__in=classes.values("school")):
        since = datetime.combine(school.today() - STOPPED_AFTER, time.max, school.zone)
        with_work = classes.filter(
            school=school,
            is_closed=False,
            assignments__created__lt=since,
            assignments__is_standing=False,
        )
        places = Enrolment.objects.filter(
            school_class__in=with_work.values("id"), role=Role.PUPIL, began__lt=since, ended=None
        )
        pupils = list(
            school.memberships.filter(
                role=Role.PUPIL, person__in=places.values("person")
            ).select_related("person")
        )
        tries = Summary.objects.filter(
            school=school, pupil__in=[pupil.person_id for pupil in pupils]
        )
        last = dict(tries.values_list("pupil").annotate(Max("day")))
        stopped += [
            (pupil, last.get(pupil.person_id))
            for pupil in pupils
            if last.get(pupil.person_id, date.min) <= since.date()
        ]
    return sorted(stopped, key=lambda pair: pair[1] or date.min)
