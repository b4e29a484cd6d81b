from types import SimpleNamespace

import pytest
from django.core.files.base import ContentFile

import toccata.celery  # noqa: F401
from apps.accounts.models import User
from apps.analyses import assigning, jobs, pieces, services
from apps.schools.services import enrol, join
from apps.takes.models import Take
from tests.material import SCORE

PEOPLE = {
    "teacher": ("School", "Class", "teacher"),
    "pupil": ("School", "Class", "pupil"),
    "classmate": ("School", "Class", "pupil"),
    "guardian": ("School", None, "guardian"),
    "colleague": ("School", "Other class", "teacher"),
    "admin": ("School", None, "admin"),
    "outsider": ("Other school", "Class", "teacher"),
}
# One wrong key, in the first bar.
SLIPPED = SCORE.read_bytes().replace(b"<step>F</step>", b"<step>A</step>", 1)


@pytest.fixture
def school(transactional_db):
    """An analysed take. The score stands in for both recordings, because it is quick to read."""
    people = {name: User.objects.create_user(name, first_name=name.title()) for name in PEOPLE}
    members = {
        name: enrol(people[name], school=school, school_class=group, role=role)
        for name, (school, group, role) in PEOPLE.items()
    }
    join(people["outsider"], members["outsider"].school, "admin")
    members["pupil"].guardians.add(people["guardian"])
    where = members["pupil"].school
    group = where.classes.get(name="Class")
    piece = pieces.add_piece(
        school=where, title="<b>Ode</b>", score=ContentFile(SCORE.read_bytes(), "score")
    )
    jobs.work()
    piece.refresh_from_db()
    assignment = assigning.assign(piece=piece, school_class=group)

    def send(content, *, by="pupil", work=assignment, hand_in=True, analysed=True):
        content = content if isinstance(content, bytes) else content.read_bytes()
        members[by].refresh_from_db()
        # Each call stands for another try, though the file is the same.
        Take.objects.update(checksum="")
        take = services.submit_take(
            pupil=members[by],
            assignment=work,
            recording=ContentFile(content, "take"),
            hand_in=hand_in,
        )
        if analysed:
            jobs.work()
        return Take.objects.get(id=take.id)

    return SimpleNamespace(
        **people,
        members=members,
        school=where,
        group=group,
        piece=piece,
        assignment=assignment,
        send=send,
        take=send(SLIPPED),
    )


@pytest.fixture
def signed_in(school, client):
    def as_person(name):
        client.force_login(getattr(school, name), "django.contrib.auth.backends.ModelBackend")
        return client

    return as_person
