from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.notifications.services import notify
from apps.schools.services import teachers_of
from apps.takes.models import Take


@transaction.atomic
def hand_in(take: Take) -> Take:
    if take.handed_in:
        return take
    if take.analysis.state == "failed":
        raise ValidationError(_("This recording couldn't be used, so it can't be handed in."))
    _set(take, handed_in=timezone.now(), waiting_since=timezone.now())
    if take.analysis.state == "done":
        replace_earlier(take)
    text = _("%(pupil)s handed in %(work)s.") % {"pupil": take.pupil, "work": take.assignment}
    notify(teachers_of(take.school_class), text, take.address)
    return take


def replace_earlier(take: Take) -> None:
    """Those handed in before it that no teacher has looked at. Only a usable take does this."""
    tries = Take.objects.filter(assignment=take.assignment_id, pupil=take.pupil_id, review=None)
    for earlier in tries.filter(handed_in__lt=take.handed_in):
        _set(earlier, handed_in=None, waiting_since=None)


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
