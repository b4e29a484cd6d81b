"""Ids are fetched into lists first: Postgres plans an OR of subqueries as a scan of the table."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.accounts.models import User
from apps.schools.models import (
    INVITATIONS_LAST,
    Enrolment,
    Invitation,
    Membership,
    Role,
    School,
    SchoolClass,
    Term,
    usual_time_zone,
)

NOTHING = Q(pk__in=[])


Lookup = TypeVar("Lookup", bound=Callable[..., Any])


def remembered(lookup: Lookup) -> Lookup:
    """One page asks the same of the same person many times."""

    @wraps(lookup)
    def look_up(user: User, *given: Any) -> Any:
        memory = {} if user.remembered is None else user.remembered
        if (lookup, given) not in memory:
            memory[lookup, given] = lookup(user, *given)
        return memory[lookup, given]

    return cast("Lookup", look_up)


@remembered
def school_ids(user: User, *roles: Role) -> list[int]:
    """In any role, unless some are named."""
    memberships = user.memberships.filter(has_left=False, role__in=roles or Role.values)
    return list(memberships.order_by().values_list("school", flat=True))


def schools_of(user: User, *roles: Role) -> QuerySet[School]:
    return School.objects.filter(id__in=school_ids(user, *roles))


def schools_run_by(user: User) -> QuerySet[School]:
    return schools_of(user, Role.ADMIN)


def schools_taught_in(user: User) -> QuerySet[School]:
    return schools_of(user, Role.TEACHER)


@remembered
def taught_ids(user: User) -> list[int]:
    enrolments = user.enrolments.filter(role=Role.TEACHER, ended=None)
    return list(enrolments.values_list("school_class", flat=True))


def classes_taught_by(user: User) -> QuerySet[SchoolClass]:
    return SchoolClass.objects.filter(id__in=taught_ids(user)).select_related("school")


def managed_classes(user: User) -> QuerySet[SchoolClass]:
    """Those whose pupils and figures they see: as the teacher, or as the school's admin."""
    theirs = Q(id__in=taught_ids(user)) | Q(school__in=school_ids(user, Role.ADMIN))
    return SchoolClass.objects.filter(theirs).select_related("school")


def classes_run_by(user: User) -> QuerySet[SchoolClass]:
    return SchoolClass.objects.filter(school__in=school_ids(user, Role.ADMIN))


@remembered
def own_pupils(user: User) -> QuerySet[Membership]:
    """Themself where they learn, and their children."""
    ids = [
        *user.memberships.filter(role=Role.PUPIL).order_by().values_list("id", flat=True),
        *user.children.order_by().values_list("id", flat=True),
    ]
    return Membership.objects.filter(id__in=ids, has_left=False).select_related("person", "school")


def places_of(pupil: Membership) -> QuerySet[Enrolment]:
    return Enrolment.objects.filter(
        person=pupil.person_id, school_class__school=pupil.school_id, role=pupil.role
    )


def visible_classes(user: User) -> QuerySet[SchoolClass]:
    learning = [
        place.school_class_id
        for pupil in own_pupils(user)
        for place in places_of(pupil).filter(ended=None)
    ]
    return managed_classes(user) | SchoolClass.objects.filter(id__in=learning)


def members_in(school_class: SchoolClass, role: Role = Role.PUPIL) -> QuerySet[Membership]:
    people = school_class.enrolments.filter(role=role, ended=None).values("person")
    members = Membership.objects.filter(school=school_class.school_id, role=role, person__in=people)
    return members.select_related("person", "school")


def managed_pupils(user: User) -> QuerySet[Membership]:
    return taught_pupils(user) | members_run_by(user).filter(role=Role.PUPIL)


@remembered
def taught_pupils(user: User) -> QuerySet[Membership]:
    theirs = NOTHING
    places = Enrolment.objects.filter(
        school_class__in=taught_ids(user), role=Role.PUPIL, ended=None
    )
    pairs = list(places.values_list("school_class__school", "person"))
    for school in {school for school, _ in pairs}:
        theirs |= Q(
            school=school, person__in=[person for where, person in pairs if where == school]
        )
    return Membership.objects.filter(theirs, role=Role.PUPIL).select_related("person", "school")


def visible_pupils(user: User) -> QuerySet[Membership]:
    return managed_pupils(user) | Membership.objects.filter(
        id__in=[pupil.id for pupil in own_pupils(user)]
    )


def members_run_by(user: User) -> QuerySet[Membership]:
    return Membership.objects.filter(school__in=school_ids(user, Role.ADMIN)).select_related(
        "person", "school"
    )


def visible_members(user: User) -> QuerySet[Membership]:
    return visible_pupils(user) | members_run_by(user) | Membership.objects.filter(person=user)


def pupils_to_consent_for(user: User) -> QuerySet[Membership]:
    """An admin records what a guardian signed. An adult, with an e-mail, answers alone."""
    ids = [pupil.id for pupil in own_pupils(user) if pupil.person != user or user.email]
    return members_run_by(user).filter(role=Role.PUPIL) | Membership.objects.filter(id__in=ids)


def visible_enrolments(user: User) -> QuerySet[Enrolment]:
    return Enrolment.objects.filter(school_class__in=managed_classes(user).values("id"))


def visible_terms(user: User) -> QuerySet[Term]:
    return Term.objects.filter(school__in=school_ids(user))


def invitations_run_by(user: User) -> QuerySet[Invitation]:
    return Invitation.objects.filter(school__in=school_ids(user, Role.ADMIN), accepted_by=None)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(accepted_by=None, sent__gt=timezone.now() - INVITATIONS_LAST)


@remembered
def usual_zone(user: User) -> str:
    zones = user.memberships.order_by("has_left", "id").values_list("school__time_zone", flat=True)
    return zones.first() or usual_time_zone()
