"""What importing a roster would do, line by line, and doing it. It only ever adds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.utils.translation import gettext as _

from apps.schools.children import LONGEST_NAME, new_pupils
from apps.schools.invitations import invite
from apps.schools.models import Enrolment, Invitation, Membership, Role, School, SchoolClass
from apps.schools.roster_files import Line

LONGEST_ID = 100


@dataclass
class Step:
    line: Line
    error: str = ""
    # Not saved yet, if the pupil is new.
    pupil: Membership | None = None
    adds_pupil: bool = False
    joins_class: bool = False
    invites: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        parts = [
            _("New pupil.") * self.adds_pupil,
            _("Joins the class.") * (self.joins_class and not self.adds_pupil),
            *(_("Invites %s.") % email for email in self.invites),
        ]
        return self.error or " ".join(filter(None, parts)) or _("No change.")


class _Known:
    """The school's people, with those of the lines so far."""

    def __init__(self, school: School) -> None:
        self.by_id: dict[str, Membership] = {}
        self.by_name: dict[str, list[Membership]] = defaultdict(list)
        # By the identity of a membership, since new ones have no id yet.
        self.classes: dict[int, set[str]] = defaultdict(set)
        self.guardians: dict[int, set[str]] = defaultdict(set)
        pupils = {
            pupil.id: pupil
            for pupil in school.memberships.filter(role=Role.PUPIL).select_related("person")
        }
        for pupil in pupils.values():
            self.add(pupil, str(pupil))
        of_person = {pupil.person_id: pupil for pupil in pupils.values()}
        self.teaching = set()
        # A class that was left counts too, so that an old roster doesn't undo a transfer.
        places = Enrolment.objects.filter(school_class__school=school)
        for person, email, role, name in places.values_list(
            "person", "person__email", "role", "school_class__name"
        ):
            if role == Role.PUPIL:
                self.classes[id(of_person[person])].add(name.casefold())
            else:
                self.teaching.add((email.lower(), name.casefold()))
        invited = Invitation.objects.filter(school=school)
        for email, name in (
            invited.filter(role=Role.TEACHER)
            .exclude(classes=None)
            .values_list("email", "classes__name")
        ):
            self.teaching.add((email, name.casefold()))
        for email, child in invited.filter(role=Role.GUARDIAN).values_list("email", "children"):
            self.guardians[id(pupils.get(child))].add(email)

    def add(self, pupil: Membership, name: str) -> None:
        self.by_name[name.casefold()].append(pupil)
        if pupil.external_id:
            self.by_id[_key(pupil.external_id)] = pupil

    def find(self, line: Line) -> Membership | None:
        namesakes = self.by_name[line.name.casefold()]
        if pupil := self.by_id.get(_key(line.id)):
            if not any(pupil is namesake for namesake in namesakes):
                raise ValidationError(_("This ID belongs to a pupil with another name."))
            return pupil
        namesakes = [pupil for pupil in namesakes if not (line.id and pupil.external_id)]
        there = [
            pupil for pupil in namesakes if line.school_class.casefold() in self.classes[id(pupil)]
        ]
        if len(there) > 1 or (namesakes and not there):
            raise ValidationError(
                _("Another pupil has this name. Give both an ID, or the same ID if they are one.")
            )
        return there[0] if there else None


def plan(school: School, lines: Sequence[Line]) -> list[Step]:
    known, steps = _Known(school), []
    for line in lines:
        try:
            _check(line)
            steps.append(
                _for_pupil(line, known) if line.role == Role.PUPIL else _for_teacher(line, known)
            )
        except ValidationError as error:
            steps.append(Step(line, error=error.messages[0]))
    return steps


@transaction.atomic
def import_roster(school: School, lines: Sequence[Line]) -> list[Step]:
    """Lines with an error are left out."""
    School.objects.select_for_update().get(id=school.id)
    steps = plan(school, lines)
    classes = {group.name.casefold(): group for group in school.classes.all()}
    new = [step for step in steps if step.adds_pupil]
    made = new_pupils(
        school, [(step.line.name, step.pupil.external_id) for step in new if step.pupil]
    )
    real = {id(step.pupil): pupil for step, pupil in zip(new, made, strict=True)}
    places, invitations = (
        [],
        defaultdict[tuple[str, str], dict[str, list]](lambda: defaultdict(list)),
    )
    for step in (step for step in steps if not step.error):
        name, pupil = step.line.school_class, real.get(id(step.pupil), step.pupil)
        if name.casefold() not in classes:
            classes[name.casefold()] = SchoolClass.objects.create(school=school, name=name)
        group = classes[name.casefold()]
        if pupil and step.joins_class:
            places.append(Enrolment(person_id=pupil.person_id, school_class=group, role=Role.PUPIL))
        for email in step.invites:
            if pupil:
                invitations[email, Role.GUARDIAN]["children"].append(pupil)
            else:
                invitations[email, Role.TEACHER]["classes"].append(group)
    Enrolment.objects.bulk_create(places)
    Membership.objects.bulk_update(
        {step.pupil for step in steps if step.pupil and step.pupil.pk and step.line.id},
        ["external_id"],
        500,
    )
    for (email, role), reach in invitations.items():
        invite(school=school, email=email, role=role, **reach)
    return steps


def _key(external_id: str) -> str:
    """A spreadsheet drops a number's leading zeros."""
    return external_id.casefold().lstrip("0") or external_id[:1]


def _check(line: Line) -> None:
    if line.role not in (Role.PUPIL, Role.TEACHER):
        raise ValidationError(_("The role is “%s”, but must be pupil or teacher.") % line.role)
    if not line.name:
        raise ValidationError(_("The name is missing."))
    if not line.school_class:
        raise ValidationError(_("The class is missing."))
    if max(len(line.name), len(line.school_class)) > LONGEST_NAME or len(line.id) > LONGEST_ID:
        raise ValidationError(_("The name, class or ID is too long."))
    if line.role == Role.TEACHER and not line.email:
        raise ValidationError(_("A teacher needs an e-mail address."))
    for email in line.guardians.split() if line.role == Role.PUPIL else [line.email]:
        try:
            validate_email(email if len(email) <= LONGEST_NAME else "")
        except ValidationError as error:
            raise ValidationError(_("“%s” is not an e-mail address.") % email) from error


def _for_pupil(line: Line, known: _Known) -> Step:
    if not (pupil := (found := known.find(line))):
        known.add(pupil := Membership(external_id=line.id), line.name)
    elif pupil.has_left:
        raise ValidationError(_("This pupil has left the school."))
    if line.id and not pupil.external_id:
        pupil.external_id = line.id
        known.by_id[_key(line.id)] = pupil
    classes, guardians = known.classes[id(pupil)], known.guardians[id(pupil)]
    step = Step(
        line,
        pupil=pupil,
        adds_pupil=not found,
        joins_class=line.school_class.casefold() not in classes,
        invites=tuple(sorted(set(line.guardians.split()) - guardians)),
    )
    classes.add(line.school_class.casefold())
    guardians.update(step.invites)
    return step


def _for_teacher(line: Line, known: _Known) -> Step:
    is_new = (place := (line.email, line.school_class.casefold())) not in known.teaching
    known.teaching.add(place)
    return Step(line, invites=(line.email,) * is_new)
