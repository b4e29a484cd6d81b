from io import StringIO
from pathlib import Path
from queue import Empty

import pytest
from celery import current_app
from django.contrib.auth import authenticate
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.utils import timezone

from apps.analyses import assigning, jobs, pieces
from apps.analyses.models import Analysis, State
from apps.reviews.services import review_take
from tests.material import SCORE


def submit(school, content):
    return school.send(content, analysed=False)


def outlive_the_lease():
    Analysis.objects.update(lease_ends=timezone.now())


def test_a_job_is_held_by_one_worker_and_a_late_one_cannot_write(school, settings):
    analysis = submit(school, SCORE.read_bytes()).analysis
    stalled = jobs.claim()
    assert jobs.claim() is None
    outlive_the_lease()
    second = jobs.claim()
    files = set(settings.MEDIA_ROOT.glob("analyses/*"))
    jobs.run(stalled)
    assert Analysis.objects.get(id=analysis.id).state == State.RUNNING
    assert set(settings.MEDIA_ROOT.glob("analyses/*")) == files
    jobs.run(second)
    assert Analysis.objects.get(id=analysis.id).overall == 100


def test_a_job_that_kills_its_workers_ends_with_a_message(school):
    analysis = submit(school, SCORE.read_bytes()).analysis
    for _ in range(3):
        assert jobs.claim() == analysis
        outlive_the_lease()
    assert jobs.claim() is None
    analysis.refresh_from_db()
    assert (analysis.state, analysis.error) == (State.FAILED, jobs.OUR_FAULT)


def test_a_file_that_is_not_media_says_so_on_the_page(school, signed_in):
    take = submit(school, b"Dear teacher")
    jobs.work()
    assert "This is not a video or sound file" in signed_in("pupil").get(f"/takes/{take.id}/").text


def test_an_unusable_reference_cannot_be_assigned_and_can_be_removed(school, signed_in):
    piece = pieces.add_piece(
        school=school.group.school, title="Letter", recording=ContentFile(b"Dear pupil", "a")
    )
    sent = piece.recording.path
    jobs.work()
    piece.refresh_from_db()
    with pytest.raises(ValidationError):
        assigning.assign(piece=piece, school_class=school.group)
    removals = [
        signed_in("teacher").post(f"/pieces/{some.id}/remove/").status_code
        for some in (piece, school.piece)
    ]
    assert (removals, Path(sent).exists()) == ([302, 302], False)
    assert list(school.school.pieces.all()) == [school.piece]


def test_marking_places_judges_again_without_the_recording_and_keeps_the_review(school, signed_in):
    review_take(take=school.take, teacher=school.teacher, mark=70)
    Path(school.take.recording.path).unlink()
    places = {"bar_lines": [0, 0.4, 0.9], "sections": [{"time": 0, "name": "Opening"}]}
    client = signed_in("teacher")
    assert (
        client.put(f"/api/pieces/{school.piece.id}/places/", places, "application/json").json()
        == places
    )
    jobs.work()
    school.take.refresh_from_db()
    assert (school.take.analysis.result["findings"][0]["place"], school.take.review.mark) == (
        "bar 3 (Opening)",
        70,
    )


def test_enrolling_prints_a_password_that_works(transactional_db, rf):
    call_command(
        "enrol",
        "newcomer",
        "--school=S",
        "--class=C",
        "--role=teacher",
        stdout=(printed := StringIO()),
    )
    person = authenticate(rf.post("/"), username="newcomer", password=printed.getvalue().split()[1])
    assert person.enrolments.get().role == "teacher"


def test_the_migrations_are_complete(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


@pytest.mark.parametrize("time", ["nan", "inf", -1, "soon"])
def test_a_place_must_be_a_time(school, signed_in, time):
    places = {"bar_lines": [time], "sections": []}
    assert (
        signed_in("teacher")
        .put(f"/api/pieces/{school.piece.id}/places/", places, "application/json")
        .status_code
        == 400
    )


def test_a_half_written_message_does_not_stop_the_worker(settings):
    (settings.HOME / "queue" / "0_torn.celery.msg").touch()
    with current_app.connection_for_read() as connection, pytest.raises(Empty):
        connection.channel()._get("celery")


def test_classes_take_turns_and_our_own_failures_can_be_retried(school, signed_in):
    backlog = [submit(school, SCORE.read_bytes()).analysis for _ in range(3)]
    other = school.members["outsider"].school
    single = pieces.add_piece(school=other, title="New", score=ContentFile(SCORE.read_bytes(), "a"))
    assert [jobs.claim() for _ in range(4)] == [backlog[0], single.analysis, *backlog[1:]]
    for job, error in zip(backlog, (jobs.OUR_FAULT, "This is no video."), strict=False):
        Analysis.objects.filter(id=job.id).update(state=State.FAILED, error=error)
    assert signed_in("admin").get("/jobs/").text.count(">Retry<") == 1
    signed_in("admin").post("/jobs/retry/")
    assert (jobs.claim(), jobs.claim()) == (backlog[0], None)
