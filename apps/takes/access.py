from django.db.models import Q, QuerySet

from apps.accounts.models import User
from apps.repertoire.access import assignments_of
from apps.schools.models import Role
from apps.takes.models import Take


def visible_takes(user: User) -> QuerySet[Take]:
    """A take is seen by its pupil and by its class's teachers, and by nobody else."""
    return Take.objects.filter(Q(pupil=user) | Q(assignment__in=assignments_of(user, Role.TEACHER)))


def takes_to_review(user: User) -> QuerySet[Take]:
    return Take.objects.filter(assignment__in=assignments_of(user, Role.TEACHER))
