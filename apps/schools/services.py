from apps.accounts.models import User
from apps.schools.models import Enrolment, School, SchoolClass


def enrol(person: User, *, school: str, school_class: str, role: str) -> SchoolClass:
    """Creates the school and the class if they are new."""
    where, _ = School.objects.get_or_create(name=school)
    group, _ = SchoolClass.objects.get_or_create(school=where, name=school_class)
    Enrolment.objects.update_or_create(person=person, school_class=group, defaults={"role": role})
    return group
