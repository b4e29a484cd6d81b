"""Deleting a try, old recordings, or all of a pupil. A row's files go with it."""

from datetime import timedelta

from axes.models import AccessAttempt, AccessLog
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.models import Analysis, State
from apps.files import services as files
from apps.notifications.models import Notification
from apps.privacy.audit import Subject, note
from apps.privacy.models import AuditEntry, Deed
from apps.repertoire.models import Assignment
from apps.schools.access import places_of
from apps.schools.models import Invitation, Membership, School
from apps.takes.models import Part, Take

MOST_EXPIRED_AT_A_TIME = 500


def can_be_discarded(take: Take) -> bool:
    """What a teacher has been given, or has said anything about, is the school's record."""
    return not (
        take.handed_in
        or take.test
        or take.baseline
        or hasattr(take, "review")
        or take.comments.exclude(author=take.pupil_id).exists()
        or take.rulings.exclude(author=take.pupil_id).exists()
    )


@transaction.atomic
def discard_take(take: Take) -> None:
    if not can_be_discarded(take):
        raise ValidationError(_("A try that is handed in, or that a teacher has worked on, stays."))
    _delete(Take.objects.filter(id=take.id))


@transaction.atomic
def erase_pupil(*, pupil: Membership, by: User, name: str) -> None:
    """All that this school holds on them. `name` has to be theirs, as this can't be undone."""
    if name.casefold().split() != str(pupil).casefold().split():
        raise ValidationError(_("That is not this pupil's name, so nothing was erased."))
    person, school = pupil.person, pupil.school
    takes = Take.objects.filter(pupil=person, school_class__school=school)
    # In the order in which uploads and jobs take these locks.
    list(pupil.uploads.select_for_update())
    _lock_analyses(takes)
    list(Membership.objects.select_for_update().filter(id=pupil.id).order_by())
    _delete(takes)
    # Work that is set for nobody in particular is everybody's.
    for work in Assignment.objects.filter(pupils=pupil):
        if work.pupils.count() == 1 and not work.takes.exists():
            Notification.objects.filter(address=f"/assignments/{work.id}/").delete()
            work.delete()
    for invitation in Invitation.objects.filter(children=pupil):
        if invitation.children.count() == 1:
            Notification.objects.filter(address=invitation.address).delete()
            invitation.delete()
    places_of(pupil).delete()
    AuditEntry.objects.filter(school=school, pupil=person).update(pupil=None)
    pupil.delete()
    if not (person.is_superuser or person.memberships.exists()):
        for log in (AccessAttempt, AccessLog):
            log.objects.filter(username=person.username).delete()
        person.delete()
    note(by, Deed.ERASED, Subject(school.id))


def _lock_analyses(takes: QuerySet[Take]) -> None:
    """A job that is finishing either names its files before this, or finds its row gone."""
    list(Analysis.objects.select_for_update().filter(take__in=takes.values("id")).only("id"))


def _delete(takes: QuerySet[Take]) -> None:
    _lock_analyses(takes)
    for take in takes.select_for_update(of=["self"]):
        Notification.objects.filter(address=take.address).delete()
    takes.delete()


def expire_recordings() -> None:
    """What was seen and heard in them stays, so they can still be judged again."""
    for school in School.objects.exclude(keep_videos_days=None):
        old = Take.objects.filter(
            school_class__school=school,
            expired=None,
            created__lt=timezone.now() - timedelta(days=school.keep_videos_days or 0),
            analysis__state__in=[State.DONE, State.FAILED],
        )
        for id in old.values_list("id", flat=True)[:MOST_EXPIRED_AT_A_TIME]:
            _expire(id)


@transaction.atomic
def _expire(id: int) -> None:
    analysis, take = Analysis.objects.filter(take=id), Take.objects.filter(id=id)
    for rows, fields in ((analysis, ("playable", "hands")), (take, ("recording",))):
        files.remove(*rows.select_for_update().values_list(*fields).first() or ())
        rows.update(**dict.fromkeys(fields, ""))
    Part.objects.filter(upload__take=id).delete()
    take.update(expired=timezone.now())
