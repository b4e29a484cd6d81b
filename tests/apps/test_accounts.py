import re

import pytest
from django.core import mail
from django.core.exceptions import ValidationError
from django.utils import timezone
from knox.models import AuthToken

from apps.accounts.models import User
from apps.notifications.services import send_waiting_mail
from apps.schools import children, services
from apps.schools.invitations import invite
from apps.schools.models import INVITATIONS_LAST, Invitation
from tests.apps.sockets import first_answer
from tests.material import SCORE


def test_the_schema_is_whole_and_open(db, client, capsys):
    paths = client.get("/api/schema/", headers={"Accept": "application/json"}).json()["paths"]
    assert {
        f"/api/{name}/" for name in ("classes", "pieces", "assignments", "takes", "reviews")
    } <= set(paths)
    assert capsys.readouterr().err == ""


def test_a_token_opens_the_api_and_media_until_it_is_revoked(school, client):
    row, token = AuthToken.objects.create(school.pupil)
    headers, notation = (
        {"authorization": f"Token {token}"},
        f"/media/{school.piece.analysis.id}/notation",
    )
    assert client.get("/api/takes/", headers=headers).json()["count"] == 1
    assert client.get("/api/takes/?is_waiting=false", headers=headers).json()["count"] == 0
    assert first_answer("http", notation, headers) == 200
    row.delete()
    assert client.get("/api/takes/", headers=headers).status_code == 403
    assert first_answer("http", notation, headers) == 404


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


def test_a_card_signs_a_child_in_until_a_new_one_is_made(school, client):
    namesakes = children.add_pupils(school_class=school.group, names=["Zoë One", "Zoë Two"])
    first, second = children.make_cards(namesakes)
    assert [card.pupil.sign_in_name for card in (first, second)] == ["zoe", "zoe2"]

    def sign_in(code, password):
        return client.post(
            "/class/", {"code": code, "username": "Zoë ", "password": password}
        ).status_code

    assert sign_in(school.school.classes.get(name="Other class").code, first.password) == 200
    assert sign_in(school.group.code, second.password) == 200
    assert sign_in(school.group.code.lower(), first.password) == 302
    children.make_cards(namesakes[:1])
    assert client.get("/").url.startswith("/sign-in/")
    assert [sign_in(school.group.code, first.password) for _ in range(10)][-1] == 429


def test_a_teacher_cannot_reset_an_account_that_is_more_than_their_pupil(school):
    services.join(school.pupil, school.members["outsider"].school, "admin")
    with pytest.raises(ValidationError, match="of their own"):
        children.make_cards([school.members["pupil"]])


def test_an_invitation_is_mailed_works_once_and_leads_to_a_password_reset(school, client, settings):
    settings.SENDS_MAIL = True
    invite(school=school.school, email="New@Example.org", role="teacher", classes=[school.group])
    send_waiting_mail()
    send_waiting_mail()
    (link,) = (re.search(r"/invitations/\S+", letter.body)[0] for letter in mail.outbox)
    assert client.post(link, {"name": "New", "password": "short"}).status_code == 200
    assert client.post(link, {"name": "New", "password": "four words in a row"}).status_code == 302
    assert client.get(school.take.address).status_code == 200
    client.logout()
    assert client.get(link).status_code == 404

    client.post("/reset/", {"email": "new@example.org"})
    form = client.get(re.search(r"/reset/\S+", mail.outbox[-1].body)[0]).url
    client.post(form, {"new_password1": "another long one", "new_password2": "another long one"})
    assert (
        client.post(
            "/sign-in/", {"username": "NEW@example.org", "password": "another long one"}
        ).status_code
        == 302
    )


def test_an_old_invitation_is_gone(school, client):
    invitation = invite(school=school.school, email="new@example.org", role="admin")
    Invitation.objects.update(sent=timezone.now() - INVITATIONS_LAST)
    assert client.get(invitation.address).status_code == 404


def test_only_the_first_visitor_founds_a_school(db, client):
    fields = {
        "school": "S",
        "time_zone": "Asia/Tokyo",
        "name": "N",
        "email": "n@example.org",
        "password": "four words in a row",
    }
    assert client.get("/", follow=True).request["PATH_INFO"] == "/set-up/"
    assert client.post("/set-up/", fields).status_code == 302
    assert (
        client.post("/set-up/", fields | {"school": "T", "email": "t@example.org"}).status_code
        == 404
    )
    assert {member.role for member in User.objects.get().memberships.all()} == {"admin", "teacher"}


def test_nobody_records_a_pupil_without_consent(school, signed_in):
    services.saved(school.school, needs_consent=True)
    pupil = school.members["pupil"].id
    for may_record in (None, True, False):
        if may_record is not None:
            signed_in("guardian").put(
                f"/api/members/{pupil}/consent/", {"may_record": may_record}, "application/json"
            )
        for sender in ("pupil", "guardian", "teacher"):
            with SCORE.open("rb") as recording:
                fields = {
                    "assignment": school.assignment.id,
                    "pupil": school.pupil.id,
                    "recording": recording,
                }
                assert signed_in(sender).post("/api/takes/", fields).status_code == (
                    201 if may_record else 400
                )


def test_a_transfer_keeps_history_and_moves_access(school, signed_in):
    pupil, other = school.members["pupil"], school.school.classes.get(name="Other class")
    services.transfer(member=pupil, source=school.group, target=other)
    assert [bool(place.ended) for place in school.pupil.enrolments.all()] == [True, False]
    assert [
        signed_in(name).get(school.take.address).status_code
        for name in ("pupil", "teacher", "colleague")
    ] == [200, 200, 404]
    assert (
        "Send this try" not in signed_in("pupil").get(f"/assignments/{school.assignment.id}/").text
    )
    assert signed_in("colleague").get(f"/api/members/{pupil.id}/history/").json()["tries"] == 1
    assert "Pupil" in signed_in("teacher").get(f"/classes/{school.group.id}/gradebook.csv").text


@pytest.mark.parametrize("name", ["teacher", "guardian", "pupil"])
def test_whoever_leaves_loses_access(school, signed_in, name):
    services.leave(school.members[name])
    assert signed_in(name).get(school.take.address).status_code == 404


def test_the_last_admin_stays(school):
    with pytest.raises(ValidationError, match="needs an admin"):
        services.leave(school.members["admin"])


def test_times_are_the_schools(school, signed_in):
    services.saved(school.school, time_zone="Pacific/Kiritimati")
    there = timezone.localtime(school.take.created, school.school.zone)
    assert f"{there:%H:%M}" in signed_in("pupil").get(school.take.address).text
    assert signed_in("pupil").get("/api/takes/").json()["results"][0]["created"].endswith("+14:00")
