"""One pupil's history."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from statistics import fmean
from typing import Any

from apps.progress.classes import Grade, grades, set_during
from apps.progress.models import Summary
from apps.progress.periods import Period
from apps.progress.services import monday
from apps.repertoire.access import set_for
from apps.repertoire.models import Assignment
from apps.schools.models import Membership
from ml.judging.wording import KINDS
from ml.pipeline.briefs import WEIGHTS

# A fault is fixed once so many tries in a row that could have shown it don't.
CLEAN_TRIES = 2


@dataclass(frozen=True)
class History:
    weeks: list[date]
    # For "score" and each measure that was ever judged, its mean in each week.
    scores: dict[str, list[float | None]]
    minutes: list[float]
    tries: int
    # The work's title, and the kind of fault.
    fixed: list[tuple[str, str]]
    # The ids and titles of the pieces that were played.
    pieces: list[tuple[int, str]]


def history(pupil: Membership, period: Period, *, piece: int | None = None) -> History:
    summaries = Summary.objects.filter(
        pupil=pupil.person_id, school=pupil.school_id, day__range=period.days
    )
    fields = (
        "day",
        "seconds",
        "score",
        "measures",
        "faults",
        "assignment__piece",
        "assignment__piece__title",
    )
    every = list(summaries.order_by("day", "take_id").values(*fields))
    rows = [row for row in every if piece in (None, row["assignment__piece"])]
    scores: dict[str, dict[date, list[float]]] = {
        name: defaultdict(list) for name in ("score", *WEIGHTS)
    }
    seconds: dict[date, float] = defaultdict(float)
    for row in rows:
        seconds[monday(row["day"])] += row["seconds"]
        for name, score in ({"score": row["score"]} | row["measures"]).items():
            if score is not None:
                scores[name][monday(row["day"])].append(score)
    return History(
        weeks=period.weeks,
        scores={
            name: [
                round(fmean(weekly[week]), 1) if week in weekly else None for week in period.weeks
            ]
            for name, weekly in scores.items()
            if weekly
        },
        minutes=[round(seconds[week] / 60, 1) for week in period.weeks],
        tries=len(rows),
        fixed=_fixed(rows),  # type: ignore[arg-type]
        pieces=sorted(
            {
                (row["assignment__piece"], row["assignment__piece__title"])
                for row in every
                if row["assignment__piece"]
            }
        ),
    )


def work_of(pupil: Membership, period: Period | None = None) -> list[tuple[Assignment, Grade]]:
    """In that period, in any class that they were in; or else the latest in their classes now."""
    if period:
        assignments = list(set_during(set_for(pupil, ever=True), period, pupil.school))
    else:
        assignments = list(
            set_for(pupil).filter(school_class__is_closed=False).order_by("-created")[:60]
        )
    found = grades(Summary.objects.filter(pupil=pupil.person_id), assignments)
    return [(assignment, found[pupil.person_id, assignment.id]) for assignment in assignments]


def _fixed(rows: list[dict[str, Any]]) -> list[tuple[str, str]]:
    clean: dict[tuple[str, str], int] = {}
    for row in rows:
        title = row["assignment__piece__title"]
        for piece, kind in clean:
            clean[piece, kind] += piece == title and KINDS[kind].group in row["measures"]
        clean |= {(title, kind): 0 for kind in row["faults"]}
    return [fault for fault, tries in clean.items() if tries >= CLEAN_TRIES]
