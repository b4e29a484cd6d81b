"""Uploads in parts, double submits, and the limits in front of them."""

from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils import timezone

from apps.accounts.services import set_up_code
from apps.analyses import jobs, tasks
from apps.files import services as files
from apps.takes import uploads
from apps.takes.models import Part, Take, Upload
from apps.web.rates import limiter
from ml.live.stream import Samples
from tests.apps.sockets import first_answer
from tests.material import SCORE

PADDED = SCORE.read_bytes() + b" " * 600_000


def put(client, upload, start, end):
    fields = {"start": start, "content": SimpleUploadedFile("part", PADDED[start:end])}
    return client.put(
        f"/api/uploads/{upload}/part/", encode_multipart(BOUNDARY, fields), MULTIPART_CONTENT
    )


@pytest.mark.parametrize("what", ["takes", "pieces"])
def test_an_upload_resumes_and_sending_it_twice_makes_one(school, signed_in, what):
    client = signed_in("pupil" if what == "takes" else "teacher")
    purpose = {"assignment": school.assignment.id} if what == "takes" else {}

    def begin():
        return client.post("/api/uploads/", purpose | {"size": len(PADDED), "label": "a"}).json()

    id = begin()["id"]
    fields = {"upload": id} | (purpose or {"school": school.school.id, "title": "New"})
    answers = [put(client, id, start, start + 300_000) for start in (0, 0, 600_000)]
    assert [answer.json()["received"] for answer in answers] == [300_000] * 3
    assert (begin()["id"], begin()["received"]) == (id, 300_000)
    assert put(client, id, 300_000, 300_010).status_code == 400
    assert "unfinished" in client.post(f"/api/{what}/", fields).text
    put(client, id, 300_000, None)
    first = client.post(f"/api/{what}/", fields).json()
    jobs.work()
    again = client.post(f"/api/{what}/", fields).json()
    assert (again["id"], again["analysis"]["state"], Part.objects.count()) == (
        first["id"],
        "done",
        0,
    )
    made = Upload.objects.get()
    assert (made.take or made.piece).recording.read() == PADDED


def test_an_upload_serves_only_the_pupil_that_it_was_begun_for(school, signed_in):
    client, work = signed_in("teacher"), {"assignment": school.assignment.id}
    id = client.post(
        "/api/uploads/", work | {"size": len(PADDED), "pupil": school.pupil.id}
    ).json()["id"]
    put(client, id, 0, None)
    assert (
        "something else"
        in client.post("/api/takes/", work | {"upload": id, "pupil": school.classmate.id}).text
    )
    page = f"/assignments/{school.assignment.id}/"
    for recording, words in ((id, "is gone"), ("nonsense", "not a valid UUID")):
        form = {"pupil": school.members["pupil"].id, "recording": recording}
        assert words in signed_in("pupil").post(page, form).text


def test_the_same_file_twice_is_one_take_until_some_time_has_passed(school, signed_in):
    def send():
        fields = {"assignment": school.assignment.id, "recording": SimpleUploadedFile("a", PADDED)}
        return signed_in("pupil").post("/api/takes/", fields).json()["id"]

    first = send()
    assert send() == first
    Take.objects.update(created=timezone.now() - timedelta(minutes=11))
    assert send() != first


def test_what_was_given_up_goes_but_a_live_performance_becomes_a_take(school):
    purpose = {
        "sender": school.pupil,
        "assignment": school.assignment,
        "pupil": school.members["pupil"],
    }
    begun, live = uploads.begin(size=9, **purpose), uploads.connect(id=Upload().id, **purpose)
    for upload in (begun, live):
        assert uploads.add_part(upload, ContentFile(bytes(Samples(8000, bytes(16000)))))
    tasks.tidy()
    assert (Upload.objects.count(), Take.objects.count()) == (2, 1)
    Upload.objects.update(touched=timezone.now() - timedelta(days=2))
    tasks.tidy()
    jobs.work()
    assert Upload.objects.get().take.analysis.duration == pytest.approx(1, abs=0.1)
    assert not uploads.add_part(live, ContentFile(b"late")) and not Part.objects.exists()


def test_size_permission_and_room_are_checked_before_the_body_is_read(
    school, signed_in, monkeypatch
):
    def answer(who, path, megabytes=50):
        cookie = f"sessionid={signed_in(who).cookies['sessionid'].value}"
        return first_answer(
            "http", path, {"cookie": cookie, "content-length": str(megabytes * 10**6)}
        )

    page = f"/assignments/{school.assignment.id}/"
    assert [answer(who, page) for who in ("pupil", "colleague", "admin")] == [200, 403, 403]
    assert [answer("pupil", path) for path in ("/pieces/", "/account/", "/nowhere")] == [
        403,
        413,
        413,
    ]
    assert (
        answer("pupil", page, 2001),
        answer("admin", f"/schools/{school.school.id}/roster/"),
    ) == (413, 413)
    monkeypatch.setattr(files, "free_bytes", lambda: 10**8)
    assert answer("pupil", page) == 507
    school.school.memberships.update(may_record=False)
    assert answer("pupil", page) == answer("teacher", "/api/takes/") == 403


@pytest.fixture
def fresh_limits():
    limiter.storage.reset()
    yield
    limiter.storage.reset()


def test_guessing_class_codes_and_asking_too_often_are_stopped(
    school, client, settings, fresh_limits
):
    guesses = [
        client.post("/class/", {"code": f"C{n}", "username": "a", "password": "b"})
        for n in range(101)
    ]
    assert [guess.status_code for guess in guesses[-2:]] == [200, 429]
    assert client.post("/class/", REMOTE_ADDR="192.0.2.1").status_code == 200
    assert [client.post("/reset/").status_code for _ in range(21)][-2:] == [200, 429]
    settings.REQUESTS_A_MINUTE = 2
    answers = [client.get("/api/takes/") for _ in range(3)]
    assert (answers[1].status_code, answers[2].status_code, answers[2]["Retry-After"]) == (
        403,
        429,
        "60",
    )


def test_a_public_server_is_set_up_only_with_its_code(db, client, settings):
    settings.IS_PUBLIC = True
    pages = ("/set-up/", "/set-up/?code=guess", f"/set-up/?code={set_up_code()}")
    assert [client.get(page).status_code for page in pages] == [403, 403, 200]
