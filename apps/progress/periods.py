"""The days that a figure covers."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.utils.translation import gettext as _

from apps.progress.services import monday
from apps.schools.models import School, Term

WITHOUT_TERMS = timedelta(weeks=13)


@dataclass(frozen=True)
class Period:
    name: str
    starts: date
    ends: date
    term: Term | None = None

    @property
    def days(self) -> tuple[date, date]:
        return self.starts, self.ends

    @property
    def weeks(self) -> list[date]:
        first = monday(self.starts)
        return [first + timedelta(weeks=week) for week in range((self.ends - first).days // 7 + 1)]


def period_of(school: School, term_id: int | None = None) -> Period:
    """That term; else the term that is running; else the last three months."""
    today = school.today()
    terms = (
        school.terms.filter(id=term_id)
        if term_id
        else school.terms.filter(starts__lte=today, ends__gte=today)
    )
    if term := terms.first():
        return Period(term.name, term.starts, term.ends, term)
    return Period(_("The last three months"), today - WITHOUT_TERMS, today)
