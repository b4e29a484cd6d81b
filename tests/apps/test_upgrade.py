"""What each release stored opens whole."""

import json
import zipfile
from types import SimpleNamespace

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from apps.accounts.models import User
from apps.reviews.services import rule
from apps.takes.access import queue_of
from apps.takes.models import Take
from tests.drills.backups import files_of
from tests.installs import Install, analysed, api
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


def test_a_home_from_the_second_release_opens_and_is_backed_up(tmp_path):
    """It has a reviewed take, and one that was still queued. Both files have a location tag."""
    zipfile.ZipFile(RELEASED / "home-2.zip").extractall(tmp_path)
    with Install(tmp_path) as install:
        server = install.serve()
        token = install.evaluate(
            "AuthToken.objects.create(User.objects.get(username='teacher'))[1]"
        )
        teacher = api(server, SimpleNamespace(token=token.strip()))
        old, queued = (analysed(teacher, take) for take in (1, 2))
        assert (old["score"], old["analysis"]["overall"]) == (70, 41.6)
        assert old["result"]["playing_errors"] == queued["result"]["playing_errors"] == 2
        assert teacher.get("/api/measurements/").json()["count"] == 1
        video = teacher.get(f"/media/{old['analysis']['id']}/playable").content
        assert teacher.get("/api/takes/1/curves/").status_code == 200 and b"ftyp" in video

        teacher.patch("/api/assignments/1/", json={"hands": "right"}).raise_for_status()
        assert analysed(teacher, 1)["result"]["playing_errors"] == 2
        install.evaluate("__import__('apps.analyses.tasks', fromlist=['clean']).clean()")
        assert not any(b"+51.5" in file.read_bytes() for file in tmp_path.glob("media/*/*"))
        assert len(list(tmp_path.glob("media/recordings/*"))) == 2

        install.run("backup", tmp_path / "school.zip")
    restored = Install(tmp_path / "restored")
    restored.run("restore", tmp_path / "school.zip")
    rows = (
        "list(Take.objects.values_list('created', 'recording', 'review__mark', 'analysis__result'))"
    )
    assert restored.evaluate(rows) == install.evaluate(rows)
    assert files_of(restored) == files_of(install)
