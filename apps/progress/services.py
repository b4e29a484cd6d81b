"""Keeps the summaries true."""

from datetime import date, timedelta
from typing import Any

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Count, Sum
from django.utils import timezone

from apps.progress.models import ClassDay, Summary
from apps.reviews.results import standing_result
from apps.schools.models import SchoolClass
from apps.takes.models import Take
from ml.judging.places import clock
from ml.judging.wording import KINDS

# Without bars, mistakes are counted in stretches of the reference this many seconds long.
STRETCH_SECONDS = 4


def monday(day: date) -> date:
    return day - timedelta(days=day.weekday())


@transaction.atomic
def summarise(take: Take, **_: Any) -> None:
    # One at a time in each class, so that no worker counts a day without another's take.
    SchoolClass.objects.select_for_update(no_key=True).get(id=take.school_class_id)
    take = Take.objects.select_related("analysis", "review", "school_class__school").get(id=take.id)
    school, review = take.school_class.school, getattr(take, "review", None)
    result = standing_result(take) or {"overall": None, "measures": {}, "findings": []}
    faults = [found for found in result["findings"] if KINDS[found["kind"]].group != "practice"]
    day = Summary.objects.filter(take=take).values_list("day", flat=True).first()
    day = day or timezone.localdate(take.created, school.zone)
    Summary(
        take=take,
        school=school,
        school_class=take.school_class,
        assignment_id=take.assignment_id,
        pupil_id=take.pupil_id,
        day=day,
        seconds=take.analysis.duration or 0,
        score=review.mark if review and review.mark is not None else result["overall"],
        standing=(review.outcome or "reviewed") if review else "waiting" * bool(take.handed_in),
        measures={
            name: measure["score"]
            for name, measure in result["measures"].items()
            if measure["score"] is not None
        },
        faults=sorted({found["kind"] for found in faults}),
        places=sorted({place for found in faults if (place := _place(found))}),
    ).save()
    _count_day(take.school_class, day)


def forget(instance: Summary, **_: Any) -> None:
    school_class = SchoolClass.objects.select_for_update(no_key=True).get(
        id=instance.school_class_id
    )
    _count_day(school_class, instance.day)


def summarise_the_rest(**_: Any) -> None:
    """Takes from before there were summaries."""
    migrations = MigrationExecutor(connection)
    if not migrations.migration_plan(migrations.loader.graph.leaf_nodes()):
        for take in Take.objects.filter(summary=None).only("school_class"):
            summarise(take)


def _place(finding: dict[str, Any]) -> str | None:
    if KINDS[finding["kind"]].group not in ("notes", "rhythm") or finding["reference_time"] is None:
        return None
    return finding["bar"] or clock(finding["reference_time"] // STRETCH_SECONDS * STRETCH_SECONDS)


def _count_day(school_class: SchoolClass, day: date) -> None:
    totals = Summary.objects.filter(school_class=school_class, day=day).aggregate(
        takes=Count("take"),
        seconds=Sum("seconds", default=0),
        scored=Count("score"),
        score_sum=Sum("score", default=0),
    )
    ClassDay.objects.update_or_create(
        school_class=school_class, day=day, defaults=totals | {"week": monday(day)}
    )
