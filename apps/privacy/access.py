from django.db.models import QuerySet

from apps.accounts.models import User
from apps.privacy.models import AuditEntry
from apps.schools.access import members_run_by, school_ids
from apps.schools.models import Membership, Role


def pupils_to_erase(user: User) -> QuerySet[Membership]:
    return members_run_by(user).filter(role=Role.PUPIL)


def family_of(user: User) -> QuerySet[Membership]:
    """Themself where they learn, and their children, even after they have left."""
    ids = [
        *user.memberships.values_list("id", flat=True),
        *user.children.values_list("id", flat=True),
    ]
    return Membership.objects.filter(id__in=ids, role=Role.PUPIL).select_related("person", "school")


def pupils_to_export(user: User) -> QuerySet[Membership]:
    return pupils_to_erase(user) | family_of(user)


def is_family(user: User, pupil: Membership) -> bool:
    return family_of(user).filter(id=pupil.id).exists()


def audit_run_by(user: User) -> QuerySet[AuditEntry]:
    entries = AuditEntry.objects.filter(school__in=school_ids(user, Role.ADMIN))
    return entries.select_related("actor", "pupil")


def audit_of(pupil: Membership) -> QuerySet[AuditEntry]:
    entries = AuditEntry.objects.filter(school=pupil.school_id, pupil=pupil.person_id)
    return entries.select_related("actor", "pupil")
