"""Adults join by a link. Whoever holds it joins: an address alone never opens an account."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.services import add_adult
from apps.notifications.services import mail
from apps.schools.access import open_invitations
from apps.schools.models import Invitation, Membership, Role, School, SchoolClass
from apps.schools.services import join, place, saved


@transaction.atomic
def invite(
    *,
    school: School,
    email: str,
    role: str,
    classes: Iterable[SchoolClass] = (),
    children: Iterable[Membership] = (),
) -> Invitation:
    """Inviting someone again adds to their open invitation, and sends it again."""
    if any(row.school_id != school.id for row in (*classes, *children)):  # type: ignore[attr-defined]
        raise ValidationError(_("Choose among this school's classes and pupils."))
    if (role == Role.GUARDIAN) != bool(children) or (
        classes and role in (Role.ADMIN, Role.GUARDIAN)
    ):
        raise ValidationError(
            _("A guardian is invited for a child; a teacher or a pupil, to a class.")
        )
    fields = {"school": school, "email": email.lower(), "role": role}
    invitation = saved(
        Invitation.objects.filter(**fields, accepted_by=None).first() or Invitation(**fields),
        sent=timezone.now(),
    )
    invitation.classes.add(*classes)
    invitation.children.add(*children)
    text = _("%(school)s invites you to Toccata, as %(role)s.") % {
        "school": school,
        "role": Role(role).label,
    }
    mail([(email, text, invitation.address)])
    return invitation


@transaction.atomic
def add_school(*, name: str, time_zone: str, email: str) -> Invitation:
    return invite(
        school=saved(School(), name=name, time_zone=time_zone), email=email, role=Role.ADMIN
    )


@transaction.atomic
def accept(
    *, invitation: Invitation, person: User | None = None, name: str = "", password: str = ""
) -> User:
    """As `person`, or else with a new account."""
    person = person or add_adult(name=name, email=invitation.email, password=password)
    if not open_invitations().filter(id=invitation.id).update(accepted_by=person):
        raise ValidationError(_("This invitation has been used, or is too old."))
    member = join(person, invitation.school, invitation.role)
    for school_class in invitation.classes.all():
        place(member=member, school_class=school_class)
    person.children.add(*invitation.children.all())
    return person
