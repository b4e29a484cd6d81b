"""What the first release stored opens whole."""

import json

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from apps.accounts.models import User
from apps.reviews.services import rule
from apps.takes.access import queue_of
from apps.takes.models import Take
from tests.material import REPOSITORY

RELEASED = REPOSITORY / "tests" / "released"
FIRST_RELEASE = [
    (app, "0001_initial")
    for app in ("accounts", "schools", "repertoire", "takes", "analyses", "reviews")
]


def test_a_school_from_the_first_release(transactional_db, client):
    with connection.schema_editor() as editor:
        for table in connection.introspection.table_names():
            editor.execute(f'DROP TABLE "{table}"')
    old = MigrationExecutor(connection).migrate(FIRST_RELEASE).apps

    def add(model, **fields):
        return old.get_model(model).objects.create(**fields)

    school = add("schools.School", name="School")
    group, _ = (add("schools.SchoolClass", school=school, name=name) for name in "AB")
    teacher, pupil = (add("accounts.User", username=role) for role in ("teacher", "pupil"))
    for person in (teacher, pupil):
        add("schools.Enrolment", person=person, school_class=group, role=person.username)
    piece = add("repertoire.Piece", school=school, title="Ode")
    work = add("repertoire.Assignment", piece=piece, school_class=group)
    stored = default_storage.save(
        "old.npz", ContentFile((RELEASED / "performance-1.npz").read_bytes())
    )
    result = json.loads((RELEASED / "assessment-1.json").read_text())
    add("analyses.Analysis", piece=piece, state="done", performance=stored)
    reviewed, waiting = (add("takes.Take", assignment=work, pupil=pupil) for _ in range(2))
    for take in (reviewed, waiting):
        add(
            "analyses.Analysis",
            take=take,
            state="done",
            duration=20,
            performance=stored,
            result=result,
            overall=result["overall"],
        )
    add("reviews.Review", take=reviewed, teacher=teacher, mark=70, comment="Nearly.")

    call_command("migrate", verbosity=0)

    teacher, waiting = User.objects.get(username="teacher"), Take.objects.get(id=waiting.id)
    assert list(queue_of(teacher)) == [waiting] and waiting.member().get().can_be_recorded
    for username in ("teacher", "pupil"):
        client.force_login(
            User.objects.get(username=username), "django.contrib.auth.backends.ModelBackend"
        )
        assert [take["score"] for take in client.get("/api/takes/").json()["results"]] == [
            result["overall"],
            70,
        ]
        assert "Nearly." in client.get(f"/takes/{reviewed.id}/").text
        assert all(
            client.get(page).status_code == 200
            for page in ("/", f"/assignments/{work.id}/", f"/api/takes/{waiting.id}/curves/")
        )
    now = client.get(f"/api/takes/{waiting.id}/").json()["result"]
    assert all(
        after.items() >= before.items()
        for before, after in zip(result["findings"], now["findings"], strict=True)
    )
    rule(
        take=waiting,
        author=teacher,
        verdict="dismissed",
        **{
            name: result["findings"][0][name]
            for name in ("kind", "time", "end", "pitch", "expected", "hand")
        },
    )
    assert Take.objects.get(id=waiting.id).summary.score > result["overall"]
