"""Schools, their terms and classes, and who is in which."""

from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.services import add_adult
from apps.schools.access import members_in, places_of
from apps.schools.models import Enrolment, Membership, Role, School, SchoolClass, Term

Row = TypeVar("Row", bound=Model)


def saved(row: Row, **fields: Any) -> Row:
    """With those fields changed, once the model's own checks pass."""
    for name, value in fields.items():
        setattr(row, name, value)
    row.full_clean()
    row.save()
    return row


@transaction.atomic
def found_first_school(
    *, school: str, time_zone: str, name: str, email: str, password: str
) -> User:
    """Its founder runs it and teaches in it, and may add other schools to the server."""
    where = saved(School(), name=school, time_zone=time_zone)
    founder = add_adult(name=name, email=email, password=password)
    if User.objects.exclude(id=founder.id).exists():
        raise ValidationError(_("This server has been set up already."))
    saved(founder, is_superuser=True)
    for role in (Role.ADMIN, Role.TEACHER):
        join(founder, where, role)
    return founder


def join(person: User, school: School, role: str) -> Membership:
    return Membership.objects.update_or_create(
        person=person, school=school, role=role, defaults={"has_left": False}
    )[0]


def save_term(term: Term, **fields: Any) -> Term:
    with transaction.atomic():
        saved(term, **fields)
        if term.school.terms.exclude(id=term.id).filter(
            starts__lte=term.ends, ends__gte=term.starts
        ):
            raise ValidationError(_("These days overlap another term's."))
    return term


@transaction.atomic
def add_class(*, school: School, name: str, teacher: Membership | None = None) -> SchoolClass:
    school_class = saved(SchoolClass(), school=school, name=name)
    if teacher:
        place(member=teacher, school_class=school_class)
    return school_class


@transaction.atomic
def place(*, member: Membership, school_class: SchoolClass) -> Enrolment:
    if (
        member.school_id != school_class.school_id
        or member.has_left
        or member.role not in (Role.TEACHER, Role.PUPIL)
    ):
        raise ValidationError(
            _("Only this school's teachers and pupils can be put in its classes.")
        )
    present = Enrolment.objects.filter(person=member.person, school_class=school_class, ended=None)
    end_places(present.exclude(role=member.role))
    return present.first() or Enrolment.objects.create(
        person=member.person, school_class=school_class, role=member.role
    )


def end_places(enrolments: QuerySet[Enrolment]) -> None:
    enrolments.filter(ended=None).update(ended=timezone.now())


@transaction.atomic
def transfer(
    *, member: Membership, source: SchoolClass | None, target: SchoolClass | None
) -> Membership:
    """Out of one class, into another, or both."""
    if source == target:
        raise ValidationError(_("Choose a class to leave, another to join, or both."))
    end_places(places_of(member).filter(school_class=source))
    if target:
        place(member=member, school_class=target)
    return member


@transaction.atomic
def leave(member: Membership) -> None:
    """Their work stays with the school."""
    admins = (
        member.school.memberships.select_for_update()
        .filter(role=Role.ADMIN, has_left=False)
        .order_by()
    )
    if list(admins) == [member]:
        raise ValidationError(_("A school needs an admin. Invite another one first."))
    end_places(places_of(member))
    if member.role == Role.GUARDIAN:
        member.person.children.remove(*member.person.children.filter(school=member.school))
    saved(member, has_left=True)


def give_consent(
    *, pupil: Membership, by: User, may_record: bool, may_train: bool = False
) -> Membership:
    return saved(
        pupil,
        may_record=may_record,
        may_train=may_train and may_record,
        consent_by=by,
        consent_at=timezone.now(),
    )


@transaction.atomic
def enrol(person: User, *, school: str, school_class: str | None, role: str) -> Membership:
    """Creates the school and the class if they are new. Such a school doesn't ask for consent."""
    where = School.objects.get_or_create(name=school, defaults={"needs_consent": False})[0]
    member = join(person, where, role)
    if school_class:
        place(
            member=member,
            school_class=SchoolClass.objects.get_or_create(school=where, name=school_class)[0],
        )
    return member


def families_of(pupils: QuerySet[Membership]) -> QuerySet[User]:
    """The pupils, and their guardians."""
    guardians = Membership.guardians.through.objects.filter(membership__in=pupils.values("id"))
    ids = [*pupils.values_list("person", flat=True), *guardians.values_list("user", flat=True)]
    return User.objects.filter(id__in=ids)


def teachers_of(school_class: SchoolClass) -> list[User]:
    return [member.person for member in members_in(school_class, Role.TEACHER)]
