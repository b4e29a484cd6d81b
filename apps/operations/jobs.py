"""The jobs that are waiting, running or failed."""

from django.db.models import Q, QuerySet

from apps.accounts.models import User
from apps.analyses.models import Analysis, State
from apps.schools.access import school_ids
from apps.schools.models import Role

UNDONE = (State.QUEUED, State.RUNNING, State.FAILED)


def jobs_run_by(user: User) -> QuerySet[Analysis]:
    """Their schools', or all of them for whoever set the server up."""
    jobs = Analysis.objects.filter(state__in=UNDONE)
    if user.is_superuser:
        return jobs
    schools = school_ids(user, Role.ADMIN)
    return jobs.filter(Q(piece__school__in=schools) | Q(take__school_class__school__in=schools))
