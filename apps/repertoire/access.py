from django.db.models import Q, QuerySet

from apps.accounts.models import User
from apps.repertoire.models import Assignment, Piece
from apps.schools.access import classes_of, schools_taught_in
from apps.schools.models import Role


def assignments_of(user: User, *roles: Role) -> QuerySet[Assignment]:
    assignments = Assignment.objects.filter(school_class__in=classes_of(user, *roles))
    return assignments.select_related("piece", "school_class")


def library_of(user: User) -> QuerySet[Piece]:
    """The pieces that a teacher may assign and change."""
    return Piece.objects.filter(school__in=schools_taught_in(user))


def visible_pieces(user: User) -> QuerySet[Piece]:
    assigned = assignments_of(user).values("piece")
    return Piece.objects.filter(Q(school__in=schools_taught_in(user)) | Q(id__in=assigned))
