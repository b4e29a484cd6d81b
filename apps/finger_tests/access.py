from django.db.models import QuerySet

from apps.accounts.models import User
from apps.finger_tests.models import Measurement
from apps.schools.access import own_pupils, taught_pupils, visible_pupils
from apps.schools.models import Membership


def visible_measurements(user: User) -> QuerySet[Measurement]:
    return Measurement.objects.filter(pupil__in=visible_pupils(user).values("id"))


def testable_pupils(user: User) -> QuerySet[Membership]:
    """Themself, their children, or their class in a lesson."""
    return taught_pupils(user) | Membership.objects.filter(
        id__in=[pupil.id for pupil in own_pupils(user)]
    )
