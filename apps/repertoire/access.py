from django.db.models import Exists, OuterRef, Q, QuerySet

from apps.accounts.models import User
from apps.repertoire.models import Assignment, Kind, Piece
from apps.schools.access import (
    members_in,
    own_pupils,
    places_of,
    remembered,
    school_ids,
    taught_ids,
)
from apps.schools.models import Membership, Role

_RELATED = ("piece", "school_class__school")


def set_by(user: User) -> QuerySet[Assignment]:
    """The work of the classes that they teach."""
    return Assignment.objects.filter(school_class__in=taught_ids(user)).select_related(*_RELATED)


def set_for(pupil: Membership, *, ever: bool = False) -> QuerySet[Assignment]:
    """With `ever`, also what was set before they left a class."""
    classes = Q(pk__in=[])
    for group, ended in places_of(pupil).values_list("school_class", "ended"):
        if not ended:
            classes |= Q(school_class=group)
        elif ever:
            classes |= Q(school_class=group, created__lt=ended)
    named = Assignment.pupils.through.objects.filter(assignment=OuterRef("id"))
    is_theirs = ~Exists(named) | Exists(named.filter(membership=pupil))
    return Assignment.objects.filter(classes).filter(is_theirs).select_related(*_RELATED)


def pupils_of(assignment: Assignment) -> QuerySet[Membership]:
    everyone, named = (
        members_in(assignment.school_class),
        list(assignment.pupils.values_list("id", flat=True)),
    )
    return everyone.filter(id__in=named) if named else everyone


def recordable_for(user: User, assignment: Assignment) -> QuerySet[Membership]:
    """The pupils whose take they may send: themself, their children, or their class in a lesson."""
    if assignment.school_class.is_closed:
        return Membership.objects.none()
    if assignment.school_class_id in taught_ids(user):
        return pupils_of(assignment)
    return pupils_of(assignment).filter(id__in=own_pupils(user).values("id"))


def practisable(user: User, assignment: int, pupil: int) -> tuple[Assignment, Membership] | None:
    """The work and the pupil, if this person may have them play it live now."""
    work = (
        Assignment.objects.filter(id=assignment, kind=Kind.MUSIC).select_related(*_RELATED).first()
    )
    player = work and recordable_for(user, work).filter(id=pupil).first()
    return (work, player) if work and player and player.can_be_recorded else None


@remembered
def _family_ids(user: User, field: str) -> list[int]:
    return [
        id
        for pupil in own_pupils(user)
        for id in set_for(pupil, ever=True).values_list(field, flat=True)
    ]


def visible_assignments(user: User) -> QuerySet[Assignment]:
    return set_by(user) | Assignment.objects.filter(id__in=_family_ids(user, "id"))


def library_of(user: User) -> QuerySet[Piece]:
    """The pieces that a teacher may assign and change."""
    return Piece.objects.filter(school__in=school_ids(user, Role.TEACHER)).select_related("school")


def visible_pieces(user: User) -> QuerySet[Piece]:
    return library_of(user) | Piece.objects.filter(id__in=_family_ids(user, "piece"))
