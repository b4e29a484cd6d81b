import pytest
from asgiref.sync import async_to_sync
from asgiref.testing import ApplicationCommunicator
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.reviews.models import Review
from apps.takes.models import Take
from toccata.asgi import application

EVERYONE = ("teacher", "pupil", "classmate", "colleague", "stranger")
RESOURCES = ("classes", "pieces", "assignments", "takes", "reviews")


def test_who_sees_what(school, signed_in):
    review = Review.objects.create(take=school.take, teacher=school.teacher)
    take, piece, assignment = school.take.id, school.piece.id, school.assignment.id
    allowed = {
        f"/takes/{take}/": {"teacher", "pupil"},
        f"/api/takes/{take}/": {"teacher", "pupil"},
        f"/api/takes/{take}/notes/": {"teacher", "pupil"},
        f"/api/reviews/{review.id}/": {"teacher", "pupil"},
        f"/assignments/{assignment}/": {"teacher", "pupil", "classmate"},
        f"/api/assignments/{assignment}/": {"teacher", "pupil", "classmate"},
        f"/api/classes/{school.group.id}/": {"teacher", "pupil", "classmate"},
        f"/api/pieces/{piece}/": {"teacher", "pupil", "classmate", "colleague"},
        f"/pieces/{piece}/": {"teacher", "colleague"},
        f"/api/pieces/{piece}/places/": {"teacher", "colleague"},
    }
    for name in EVERYONE:
        client = signed_in(name)
        assert {path: client.get(path).status_code for path in allowed} == {
            path: 200 if name in people else 404 for path, people in allowed.items()
        }
        is_theirs = name in ("teacher", "pupil")
        assert [
            client.get(f"/api/{listed}/").json()["count"] for listed in ("takes", "reviews")
        ] == [is_theirs] * 2
        assert (f"/takes/{take}/" in client.get(f"/assignments/{assignment}/").text) == is_theirs


def test_without_signing_in(school, client):
    assert [client.get(f"/api/{name}/").status_code for name in RESOURCES] == [403] * 5
    assert client.get(f"/takes/{school.take.id}/").url.startswith("/sign-in/")
    assert client.get("/healthz").status_code == 200
    paths = client.get("/api/schema/", headers={"Accept": "application/json"}).json()["paths"]
    assert {f"/api/{name}/" for name in RESOURCES} <= set(paths)


def test_who_may_do_what(school, signed_in):
    def actions():
        file = SimpleUploadedFile("a.mp4", b"video")
        return {
            "takes": (
                {"assignment": school.assignment.id, "recording": file},
                {"pupil", "classmate"},
            ),
            "reviews": ({"take": school.take.id, "mark": 80}, {"teacher"}),
            "assignments": (
                {"piece": school.piece.id, "school_class": school.group.id},
                {"teacher"},
            ),
            "pieces": (
                {"school": school.group.school_id, "title": "New", "recording": file},
                {"teacher", "colleague"},
            ),
        }

    for name in EVERYONE:
        for resource in actions():
            fields, people = actions()[resource]
            assert signed_in(name).post(f"/api/{resource}/", fields).status_code == (
                201 if name in people else 400
            )
    signed_in("pupil").post(f"/takes/{school.take.id}/", {"mark": 100})
    assert (Review.objects.get().mark, Take.objects.count()) == (80, 3)


@async_to_sync
async def first_answer(kind, path, headers):
    scope = {"type": kind, "method": "GET", "path": path, "query_string": b""}
    talk = ApplicationCommunicator(
        application, scope | {"headers": [(k.encode(), v.encode()) for k, v in headers.items()]}
    )
    await talk.send_input({"type": "websocket.connect" if kind == "websocket" else "http.request"})
    answer = await talk.receive_output(5)
    talk.stop()
    return answer.get("status", answer["type"])


@pytest.mark.parametrize("name", [*EVERYONE, None])
def test_media_and_sockets_have_the_same_gate(school, signed_in, name):
    analysis, is_theirs = school.take.analysis, name in ("teacher", "pupil")
    analysis.playable = analysis.performance.name
    analysis.save()
    headers = {"cookie": f"sessionid={signed_in(name).cookies['sessionid'].value}"} if name else {}
    assert first_answer(
        "http", f"/media/{analysis.id}/playable", headers | {"range": "bytes=0-9"}
    ) == (206 if is_theirs else 404)
    for origin in ("http://localhost", "http://elsewhere.test"):
        answer = first_answer(
            "websocket", f"/ws/analyses/{analysis.id}/", headers | {"origin": origin}
        )
        assert (answer == "websocket.accept") == (is_theirs and "localhost" in origin)


@pytest.mark.parametrize(("size", "status"), [(5_000_000, 403), (5_000_000_000, 413)])
def test_a_large_body_is_refused_before_it_is_read(transactional_db, size, status):
    assert first_answer("http", "/sign-in/", {"content-length": str(size)}) == status


def test_guessing_a_password_locks_that_name_alone(school, client):
    school.pupil.set_password("right")
    school.pupil.save()
    answers = [
        client.post("/sign-in/", {"username": "teacher", "password": "guess"}).status_code
        for _ in range(10)
    ]
    assert answers == [200] * 9 + [429]
    assert client.post("/sign-in/", {"username": "pupil", "password": "right"}).status_code == 302


def test_titles_and_comments_stay_text(school, signed_in):
    signed_in("teacher").post(f"/takes/{school.take.id}/", {"mark": 0, "comment": "<b>Again</b>"})
    page = signed_in("pupil").get(f"/takes/{school.take.id}/").text
    assert "&lt;b&gt;Ode" in page and "&lt;b&gt;Again" in page and 'id="mark">0<' in page
