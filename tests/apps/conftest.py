from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile

import toccata.celery  # noqa: F401
from apps.accounts.models import User
from apps.analyses import jobs, services
from apps.schools.services import enrol
from tests.material import SCORE

PEOPLE = {
    "teacher": ("School", "Class", "teacher"),
    "pupil": ("School", "Class", "pupil"),
    "classmate": ("School", "Class", "pupil"),
    "colleague": ("School", "Other class", "teacher"),
    "stranger": ("Other school", "Class", "teacher"),
}


@pytest.fixture
def school(transactional_db):
    """An analysed take. The score stands in for both recordings, because it is quick to read."""
    people = {name: User.objects.create_user(name) for name in PEOPLE}
    classes = {
        name: enrol(people[name], school=school, school_class=group, role=role)
        for name, (school, group, role) in PEOPLE.items()
    }
    group = classes["teacher"]
    piece = services.add_piece(
        school=group.school, title="<b>Ode</b>", score=ContentFile(SCORE.read_bytes(), "score")
    )
    jobs.work()
    piece.refresh_from_db()
    assignment = services.assign(piece=piece, school_class=group)
    slipped = SCORE.read_bytes().replace(b"<step>F</step>", b"<step>A</step>", 1)
    take = services.submit_take(
        pupil=people["pupil"], assignment=assignment, recording=ContentFile(slipped, "take")
    )
    jobs.work()
    take.refresh_from_db()
    return SimpleNamespace(**people, group=group, piece=piece, assignment=assignment, take=take)


@pytest.fixture
def signed_in(school, client):
    def as_person(name):
        client.force_login(getattr(school, name), "django.contrib.auth.backends.ModelBackend")
        return client

    return as_person
