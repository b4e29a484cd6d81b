from django.db.models import QuerySet

from apps.accounts.models import User
from apps.schools.models import Role, School, SchoolClass


def classes_of(user: User, *roles: Role) -> QuerySet[SchoolClass]:
    """In any role, unless some are named."""
    return SchoolClass.objects.filter(
        enrolments__person=user, enrolments__role__in=roles or Role.values
    )


def classes_taught_by(user: User) -> QuerySet[SchoolClass]:
    return classes_of(user, Role.TEACHER)


def schools_taught_in(user: User) -> QuerySet[School]:
    return School.objects.filter(id__in=classes_taught_by(user).values("school")).order_by("name")


def teaches(user: User, school_class: SchoolClass) -> bool:
    return classes_taught_by(user).filter(id=school_class.id).exists()
