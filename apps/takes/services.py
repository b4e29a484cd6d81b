from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.notifications.services import notify
from apps.schools.services import teachers_of
from apps.takes.models import Take


@transaction.atomic
def hand_in(take: Take) -> Take:
    """It takes the place of an earlier one that no teacher has looked at yet."""
    if take.handed_in:
        return take
    tries = Take.objects.filter(assignment=take.assignment_id, pupil=take.pupil_id)
    for earlier in tries.filter(review=None).exclude(handed_in=None):
        _set(earlier, handed_in=None, waiting_since=None)
    _set(take, handed_in=timezone.now(), waiting_since=timezone.now())
    text = _("%(pupil)s handed in %(work)s.") % {"pupil": take.pupil, "work": take.assignment}
    notify(teachers_of(take.school_class), text, take.address)
    return take


def put_in_queue(take: Take) -> None:
    _set(take, waiting_since=take.waiting_since or timezone.now())


def take_out_of_queue(take: Take, *, is_handed_in: bool) -> None:
    _set(
        take,
        waiting_since=None,
        handed_in=(take.handed_in or take.created) if is_handed_in else None,
    )


def _set(take: Take, **fields: object) -> None:
    vars(take).update(fields)
    take.save(update_fields=list(fields))
    take.announce()
