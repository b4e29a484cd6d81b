from django.db.models import Q, QuerySet

from apps.accounts.models import User
from apps.schools.access import NOTHING, own_pupils, remembered, taught_ids
from apps.schools.models import SchoolClass
from apps.takes.models import Take

_RELATED = ("pupil", "assignment__piece", "school_class__school")


@remembered
def _of_their_family(user: User) -> Q:
    theirs = NOTHING
    for pupil in own_pupils(user):
        classes = SchoolClass.objects.filter(
            school=pupil.school_id, enrolments__person=pupil.person_id
        )
        theirs |= Q(
            pupil=pupil.person_id, school_class__in=list(classes.values_list("id", flat=True))
        )
    return theirs


def visible_takes(user: User) -> QuerySet[Take]:
    """A take is seen by its pupil, their guardians and its class's teachers, and by nobody else."""
    theirs = _of_their_family(user) | Q(school_class__in=taught_ids(user))
    return Take.objects.filter(theirs).select_related(*_RELATED)


def own_takes(user: User) -> QuerySet[Take]:
    return Take.objects.filter(_of_their_family(user)).select_related(*_RELATED)


def takes_to_review(user: User) -> QuerySet[Take]:
    return Take.objects.filter(school_class__in=taught_ids(user)).select_related(*_RELATED)


def queue_of(user: User) -> QuerySet[Take]:
    """Longest waiting first."""
    return takes_to_review(user).exclude(waiting_since=None).order_by("waiting_since", "id")
