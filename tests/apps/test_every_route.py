"""Every page, API route, socket and media file, as every kind of person."""

from types import SimpleNamespace
from uuid import uuid4

import pytest
from django.core import signing
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, reset_queries, transaction
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse
from knox.models import AuthToken

from apps.analyses import assigning, jobs, pieces
from apps.analyses.models import OUR_FAULT, Analysis
from apps.finger_tests.services import type_spans
from apps.live.media import FIELDS
from apps.live.routing import SOCKETS
from apps.privacy.audit import note_watching
from apps.privacy.models import AuditEntry
from apps.reviews import services as reviews
from apps.schools.invitations import invite
from apps.takes.uploads import begin
from ml.pipeline.briefs import WEIGHTS
from tests.apps.conftest import PEOPLE
from tests.apps.sockets import first_answer
from tests.material import CLIPS, SCORE, pdf

SIGNED_IN = set(PEOPLE)
ANYONE = SIGNED_IN | {"stranger"}
SCHOOL = SIGNED_IN - {"outsider"}
TEACHER, ADMIN, STAFF = {"teacher"}, {"admin"}, {"teacher", "admin"}
FAMILY, LIBRARY = {"pupil", "guardian"}, {"teacher", "colleague"}
TAKE = FAMILY | TEACHER
CLASS = TAKE | {"classmate"}


def upload(content=b"Name,Class\nNew Pupil,Class"):
    return SimpleUploadedFile("file", content)


@pytest.fixture
def things(school):
    take = school.send(CLIPS / "flat-fingers.mp4")
    finding = {
        name: take.analysis.result["findings"][0][name] for name in ("kind", "time", "end", "hand")
    }
    with (CLIPS / "teacher.mp4").open("rb") as video:
        spare = pieces.add_piece(
            school=school.school, title="Spare", recording=upload(video.read())
        )
    jobs.work()
    pieces.attach_sheet(piece=school.piece, sheet=upload(pdf()))
    type_spans(pupil=school.members["pupil"], teacher=school.teacher, spans={"R1-5": 12})
    note_watching(school.teacher, take)
    Analysis.objects.filter(take=school.send(SCORE, hand_in=False)).update(
        state="failed", error=OUR_FAULT
    )
    return SimpleNamespace(
        **vars(school) | {"take": take},
        member=school.members["pupil"],
        finding=finding,
        upload=begin(
            sender=school.pupil, size=3, assignment=school.assignment, pupil=school.members["pupil"]
        ),
        spare=spare,
        untried=assigning.assign(piece=school.piece, school_class=school.group),
        term=school.school.terms.create(name="Term", starts="2020-01-01", ends="2020-03-01"),
        invitation=invite(school=school.school, email="new@example.org", role="teacher"),
        review=reviews.review_take(take=take, teacher=school.teacher, mark=80),
        ruling=reviews.rule(take=take, author=school.teacher, verdict="confirmed", **finding),
        comment=reviews.add_comment(
            take=take, author=school.teacher, voice=upload((CLIPS / "steady.mp4").read_bytes())
        ),
        token=AuthToken.objects.create(school.pupil)[0],
    )


def pages(it):
    """Each route's name, and its requests: (method, arguments, data, who may)."""
    get = lambda who, *route, **query: [("get", route, query, who)]  # noqa: E731
    post = lambda who, *route, **data: [("post", route, data, who)]  # noqa: E731
    take, group, school, member = it.take.id, it.group.id, it.school.id, it.member.id
    work = {"hands": "both", "view": "any"} | dict.fromkeys(WEIGHTS, 1)
    return {
        **dict.fromkeys(
            ["health", "readiness", "words", "sign-in", "class-sign-in", "reset", "api-schema"],
            get(ANYONE),
        ),
        **dict.fromkeys(["home", "password", "account", "notifications", "queue"], get(SIGNED_IN)),
        "api-metrics": get(set()),
        "jobs": get(ADMIN | {"outsider"}),
        "retry": post(ADMIN),
        "set-up": get(set()),
        "sign-out": post(set()),
        "reset-link": get(ANYONE, "x", "y"),
        "invitation": get(ANYONE, it.invitation.secret) + get(set(), "guess"),
        "revoke-token": post({"pupil"}, it.token.token_key),
        "library": get(LIBRARY | {"outsider"})
        + post(LIBRARY, school=school, title="New", score=upload()),
        "piece": get(LIBRARY, it.piece.id)
        + post(LIBRARY, it.piece.id, title="Slow", recording=upload()),
        "attach-sheet": post(LIBRARY, it.spare.id, sheet=upload(pdf())),
        "trim": post(LIBRARY, it.spare.id, start=1),
        "remove-piece": post(LIBRARY, it.spare.id),
        "assignment": get(CLASS, it.assignment.id)
        + post(TAKE, it.assignment.id, pupil=member, recording=upload()),
        "practice": get(TAKE, it.assignment.id, member),
        "edit-assignment": get(TEACHER, it.assignment.id) + post(TEACHER, it.assignment.id, **work),
        "withdraw-assignment": post(TEACHER, it.untried.id),
        "take": get(TAKE, take) + post(TEACHER, take, mark=1),
        "hand-in": post(FAMILY, it.send(SCORE, hand_in=False).id),
        "discard": post(FAMILY, it.send(SCORE, hand_in=False).id),
        "comment": post(TAKE, take, text="Hello"),
        "rule": post(TEACHER, take, verdict="dismissed", **it.finding),
        "baseline": post(TEACHER, take),
        "still": get(TAKE, take, time=3, hand="right"),
        "joints": get(TEACHER, take, time=3),
        "class": get(STAFF, group),
        "assign": get(TEACHER, group) + get(TEACHER, group, piece=it.piece.id),
        "watch": get(TEACHER, group) + get(TEACHER, group, pupil=member),
        "copy-assignments": post(TEACHER, group, assignments=it.assignment.id),
        "register": get(STAFF, group),
        "add-pupils": post(STAFF, group, names="New Pupil"),
        "cards": post(STAFF, group, pupils=it.members["classmate"].id),
        "change-class": post(ADMIN, group, name="Renamed"),
        "class-export": get(STAFF, group, "gradebook")
        + get(STAFF, group, "takes")
        + get(STAFF, group, "fingers"),
        **dict.fromkeys(["pupil", "report"], get(FAMILY | STAFF, member)),
        **dict.fromkeys(["privacy", "whole-export"], get(FAMILY | ADMIN, member)),
        "erase": post(ADMIN, member, name="Pupil"),
        "consent": post({"guardian", "admin"}, member),
        "pupil-export": get(FAMILY | STAFF, member, "history")
        + get(FAMILY | STAFF, member, "fingers"),
        **dict.fromkeys(["dashboard", "slipping", "models", "people", "audit"], get(ADMIN, school)),
        "school-settings": get(ADMIN, school)
        + post(ADMIN, school, name="Renamed", time_zone="UTC"),
        "switch-weights": post(ADMIN, school),
        "invitations": get(ADMIN, school)
        + post(ADMIN, school, email="a@example.org", role="admin"),
        "roster": get(ADMIN, school),
        "import-roster": post(
            ADMIN, school, lines=signing.dumps([[2, "New", "Class"]], salt="roster")
        ),
        "school-export": [
            get(ADMIN, school, table)[0]
            for table in ("people", "enrolments", "weeks", "terms", "slipping")
        ],
        "hands": get(FAMILY | STAFF, member),
        "type-spans": post(TEACHER, member, **{"R1-5": 7}),
        "finger-test": get(TAKE, member, "R2") + post(TAKE, member, "R2", recording=upload()),
        "class-hands": get(STAFF, group),
        "norms": get(ADMIN, school),
        "choose-norms": post(ADMIN, school),
        "term": get(ADMIN, it.term.id) + post(ADMIN, it.term.id, remove=""),
        "withdraw-invitation": post(ADMIN, it.invitation.id),
        "member": get(ADMIN, member) + post(ADMIN, member, email="mum@example.org"),
        "leave": post(ADMIN, member),
        "remove-guardian": post(ADMIN, member, it.guardian.id),
    }


def resources(it):
    """Each resource's example, who sees it, and then each other action's data and who may."""
    school, group, take = {"school": it.school.id}, it.group.id, {"take": it.take.id}
    term = school | {"name": "New", "starts": "2021-01-01", "ends": "2021-02-01"}
    work = {"piece": it.piece.id, "school_class": group}
    return {
        "schools": (
            it.school,
            SCHOOL,
            {
                "create": ({"name": "New", "email": "a@example.org"}, set()),
                "update": ({"name": "Renamed"}, ADMIN),
                "get dashboard": ({}, ADMIN),
                "get slipping": ({}, ADMIN),
                "post roster": ({"roster": upload(), "confirm": True}, ADMIN),
                "get weights": ({}, ADMIN),
                "put weights": ({"weights": None}, ADMIN),
            },
        ),
        "terms": (
            it.term,
            SCHOOL,
            {"create": (term, ADMIN), "update": (term, ADMIN), "destroy": ({}, ADMIN)},
        ),
        "classes": (
            it.group,
            CLASS | ADMIN,
            {
                "create": (school | {"name": "New"}, ADMIN),
                "update": (school | {"name": "New"}, ADMIN),
                "get gradebook": ({}, STAFF),
                "post pupils": ({"names": ["New"]}, STAFF),
                "post cards": ({"pupils": [it.members["classmate"].id]}, STAFF),
            },
        ),
        "members": (
            it.member,
            FAMILY | STAFF,
            {
                "destroy": ({}, ADMIN),
                "put consent": ({"may_record": False}, {"guardian", "admin"}),
                "post transfer": ({"source": group}, ADMIN),
                "get export": ({}, FAMILY | ADMIN),
                "post erase": ({"name": "Pupil"}, ADMIN),
                "get history": ({}, FAMILY | STAFF),
            },
        ),
        "audit": (AuditEntry.objects.first(), ADMIN, {}),
        "uploads": (
            it.upload,
            {"pupil"},
            {
                "create": ({"assignment": it.assignment.id, "pupil": it.pupil.id, "size": 9}, TAKE),
                "put part": ({"start": 0, "content": upload(b"123")}, {"pupil"}),
            },
        ),
        "enrolments": (it.pupil.enrolments.get(), STAFF, {}),
        "invitations": (
            it.invitation,
            ADMIN,
            {
                "create": (school | {"email": "a@example.org", "role": "admin"}, ADMIN),
                "destroy": ({}, ADMIN),
            },
        ),
        "notifications": (
            it.pupil.notifications.first(),
            {"pupil"},
            {"post read": ({}, SIGNED_IN)},
        ),
        "pieces": (
            it.piece,
            CLASS | LIBRARY,
            {
                "create": (school | {"title": "New", "score": upload()}, LIBRARY),
                "update": (school | {"title": "New"}, LIBRARY),
                "destroy": ({}, LIBRARY, it.spare),
                "post scales": (
                    school | {"key": "C major", "octaves": 1, "hands": "both"},
                    LIBRARY,
                ),
                "put sheet": ({"sheet": upload(pdf())}, LIBRARY, it.spare),
                "post trim": ({"start": 1}, LIBRARY, it.spare),
                "get places": ({}, LIBRARY),
                "put places": ({"bar_lines": [], "sections": []}, LIBRARY),
                "get corrections": ({}, LIBRARY),
                "put corrections": ({"added": [], "removed": []}, LIBRARY),
                "get notes": ({}, CLASS | LIBRARY),
            },
        ),
        "assignments": (
            it.untried,
            CLASS,
            {
                "create": (work, TEACHER),
                "update": (work, TEACHER),
                "destroy": ({}, TEACHER),
                "post copy": ({}, TEACHER),
                "get trouble": ({}, TEACHER),
            },
        ),
        "takes": (
            it.take,
            TAKE,
            {
                "create": (
                    {"assignment": it.assignment.id, "pupil": it.pupil.id, "recording": upload()},
                    TAKE,
                ),
                "post hand_in": ({}, FAMILY, it.send(SCORE, hand_in=False)),
                "destroy": ({}, FAMILY, it.send(SCORE, hand_in=False)),
                "put baseline": ({"is_baseline": True}, TEACHER),
                "put joints": ({"row": 0, "moved": {"8": [5, 5]}}, TEACHER),
                "get notes": ({}, TAKE),
                "get curves": ({}, TAKE),
                "get pitch": ({"time": 1, "pitch": 64}, TAKE),
            },
        ),
        "measurements": (
            it.member.measurements.get(),
            FAMILY | STAFF,
            {
                "post tries": ({"pupil": it.member.id, "test": "R2", "recording": upload()}, TAKE),
                "put spans": ({"pupil": it.member.id, "spans": {"R1-5": 7}}, TEACHER),
                "get spread": ({"school_class": group}, STAFF),
                "get fit": (work, TEACHER),
                "get norms": (school, ADMIN),
                "put norms": (school, ADMIN),
            },
        ),
        "reviews": (it.review, TAKE, {"create": (take | {"mark": 1}, TEACHER)}),
        "comments": (it.comment, TAKE, {"create": (take | {"text": "Hello"}, TAKE)}),
        "rulings": (
            it.ruling,
            TAKE,
            {"create": (take | it.finding | {"verdict": "dismissed"}, TEACHER)},
        ),
    }


def every_pattern(resolver):
    for pattern in resolver.url_patterns:
        yield from every_pattern(pattern) if isinstance(pattern, URLResolver) else [pattern]


def requests_for(pattern, page_table, api_table):
    """A route that neither table knows raises KeyError."""
    if not (actions := getattr(pattern.callback, "actions", None)):
        for method, route, data, who in page_table[pattern.name]:
            yield method, reverse(pattern.name, args=route), data, who, None
        return
    example, readers, others = api_table[pattern.callback.cls.__name__.lower()]
    for method, action in list(actions.items()):
        if method != "head":
            name = action.removeprefix("partial_")
            known = {"list": ({}, readers), "retrieve": ({}, readers)} | others
            data, who, subject = (*(known.get(name) or known[f"{method} {name}"]), example)[:3]
            address = reverse(
                pattern.name, args=[subject.id] * ("pk" in pattern.pattern.regex.groupindex)
            )
            yield method, address, data, who, subject.id if action == "list" else None


def is_let_in(client, method, address, data, listed):
    """A read has to be answered, and a write has to write."""
    files = [value for value in data.values() if hasattr(value, "seek")]
    for file in files:
        file.seek(0)
    options = {"data": data}
    if method != "get" and address.startswith("/api/"):
        body = encode_multipart(BOUNDARY, data) if files and method == "put" else data
        options = {"data": body, "content_type": MULTIPART_CONTENT if files else "application/json"}
    reset_queries()
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        response = getattr(client, method)(address, **options)
        transaction.set_rollback(True)
    assert response.status_code in (200, 201, 204, 302, 400, 403, 404), address
    if method != "get":
        writes = [
            query["sql"]
            for query in queries
            if query["sql"].startswith(("INSERT", "UPDATE", "DELETE"))
        ]
        return any("django_session" not in sql and "axes_" not in sql for sql in writes)
    return response.status_code == 200 and (
        not listed or str(listed) in [str(row["id"]) for row in response.json()["results"]]
    )


def client_of(things, name):
    client = Client()
    if name != "stranger":
        client.force_login(getattr(things, name), "django.contrib.auth.backends.ModelBackend")
    return client


def test_every_route(things, settings):
    page_table, api_table = pages(things), resources(things)
    requests = [
        request
        for pattern in every_pattern(get_resolver())
        for request in requests_for(pattern, page_table, api_table)
    ]
    cookies = {
        name: client_of(things, name).cookies.output(header="", attrs=[]).partition(";")[0].strip()
        for name in ANYONE
    }

    analysis, reference = things.take.analysis.id, things.piece.analysis.id
    media = {
        "playable": (analysis, TAKE),
        "hands": (analysis, TAKE),
        "notation": (reference, CLASS | LIBRARY),
        "sheet": (things.piece.id, CLASS | LIBRARY),
        "voice": (things.comment.id, TAKE),
    }
    for field in FIELDS:
        id, who = media[field]
        answers = {
            name: first_answer(
                "http", f"/media/{id}/{field}", {"cookie": cookies[name], "range": "bytes=0-3"}
            )
            for name in ANYONE
        }
        assert answers == {name: 206 if name in who else 404 for name in ANYONE}, field
    work, member, group = things.assignment.id, things.member.id, things.group.id
    sockets = {
        "progress": (f"/ws/analyses/{analysis}/", TAKE),
        "practice": (f"/ws/assignments/{work}/live/{member}/{{}}/", TAKE),
        "grid": (f"/ws/classes/{group}/live/", TEACHER),
        "close-up": (f"/ws/classes/{group}/live/{member}/", TEACHER),
    }
    # A full server still lets in, to say so, exactly those who may play.
    settings.LIVE_PUPILS = 0
    for address, who in (sockets[socket.name] for socket in SOCKETS):
        for origin, allowed in (("http://localhost", who), ("http://elsewhere.test", set())):
            answers = {
                name: first_answer(
                    "websocket",
                    address.format(uuid4()),
                    {"cookie": cookies[name], "origin": origin},
                )
                for name in ANYONE
            }
            assert {name for name in ANYONE if answers[name] == "websocket.accept"} == allowed

    wrong = {}
    clients = {name: client_of(things, name) for name in ANYONE}
    # Signing out ends the session, so it goes last.
    for method, address, data, who, listed in sorted(
        requests, key=lambda one: ("sign-out" in one[1], one[0] != "get")
    ):
        let_in = {
            name for name in ANYONE if is_let_in(clients[name], method, address, data, listed)
        }
        if let_in != who:
            wrong[method, address] = {"also": let_in - who, "not": who - let_in}
    assert wrong == {}
