"""A whole term, as each role lives it."""

import email
import re
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from playwright.sync_api import expect

from tests.browser.steps import fill, follow, press, shows, until
from tests.material import CLIPS, SCORE, ffmpeg
from tests.servers import free_port

PASSWORD = "four words in a row"
ROSTER = """Autumn

NAME;CLASS;PARENT EMAIL
Sample One;Grade 1;parent@example.org
Sample Two;Grade 1;parent@example.org
;Grade 1;
Sample Three;Grade 2;
"""


@pytest.fixture
def inbox():
    letters = []

    async def keep(server, session, envelope):
        letters.append(email.message_from_bytes(envelope.content))
        return "250 OK"

    server = Controller(SimpleNamespace(handle_DATA=keep), "127.0.0.1", free_port())
    server.start()
    yield SimpleNamespace(letters=letters, address=f"smtp://127.0.0.1:{server.port}")
    server.stop()


@pytest.mark.parametrize("width", [390, pytest.param(1280, marks=pytest.mark.slow)])
def test_a_term(start, chromium, inbox, width, tmp_path):
    server = start("serve", EMAIL_URL=inbox.address)
    new_person = chromium(CLIPS / "steady.mp4")
    admin, teacher, guardian, pupil = (new_person(server, width=width) for _ in range(4))
    found_the_school(admin)
    invitation = admin.locator("li", has_text="teacher@example.org").locator("code").inner_text()
    join(teacher, invitation, "Sample Teacher")
    give_the_teacher_a_class(admin)
    card = prepare_the_class(teacher)
    while not (
        letters := [letter for letter in inbox.letters if letter["To"] == "parent@example.org"]
    ):
        guardian.wait_for_timeout(200)
    join(
        guardian,
        re.search(r"/invitations/\S+", letters[0].get_payload(decode=True).decode())[0],
        "Sample Parent",
    )
    consent_and_upload(
        guardian, ffmpeg("-i", CLIPS / "flat-fingers.mp4", "-t", "9", tmp_path / "phone.mov")
    )
    practise(pupil, card, ffmpeg("-i", CLIPS / "slips.mp4", "-vn", tmp_path / "slips.m4a"))
    review_by_keyboard(teacher)
    answer_the_teacher(pupil)
    label_posture(teacher)
    plan_next_week(teacher)
    close_the_term(admin, guardian)


def found_the_school(admin):
    admin.goto("/")
    shows(admin, "Set up your school")
    fill(
        admin,
        **{
            "School's name": "Sample School",
            "Your name": "Sample Admin",
            "e-mail": "admin@example.org",
            "Password": PASSWORD,
        },
    )
    press(admin, "Create the school")
    shows(admin, "Getting started")
    follow(admin, "Add a class")
    today = date.today()
    fill(
        admin,
        **{
            "Term's name": "Autumn",
            "First day": today - timedelta(30),
            "Last day": today + timedelta(30),
        },
    )
    press(admin, "Add term")
    shows(admin, "Saved.")
    follow(admin, "Roster")
    admin.locator("[name=roster]").set_input_files(
        {"name": "r.csv", "mimeType": "text/csv", "buffer": ROSTER.encode("utf-8-sig")}
    )
    press(admin, "Preview")
    shows(admin, "The name is missing.")
    press(admin, "Import the good rows")
    shows(admin, "New pupils: 3. Rows left out: 1.")
    follow(admin, "Invitations")
    fill(admin, **{"E-mail address": "teacher@example.org"})
    press(admin, "Invite")
    shows(admin, "teacher@example.org is invited.")


def join(page, link, name):
    page.goto(link)
    shows(page, "is invited as")
    fill(page, name=name, Password=PASSWORD)
    press(page, "Join")
    shows(page, "Welcome to Sample School.")


def give_the_teacher_a_class(admin):
    follow(admin, "People")
    admin.get_by_label("Find").fill("teach")
    expect(admin.locator("#found li")).to_have_count(1)
    follow(admin, "Sample Teacher")
    admin.get_by_label("Joins").select_option(label="Grade 1")
    press(admin, "Move")
    shows(admin, "Moved.")


def record(page, seconds):
    press(page, "Record here")
    press(page, "Start")
    page.get_by_text(f"● 0:{seconds:02}").wait_for()
    press(page, "Stop")
    page.get_by_text("Recorded.").wait_for()


def prepare_the_class(teacher):
    teacher.goto("/")
    follow(teacher, "Add pupils")
    shows(teacher, "no consent")
    press(teacher, "Make cards")
    shows(teacher, "Print them now.")
    card = teacher.locator(".sign-in-card", has_text="Sample One").locator("code").all_inner_texts()

    follow(teacher, "Pieces")
    shows(teacher, "No pieces here.")
    fill(teacher, Title="Ode to Joy")
    teacher.get_by_label("The score").set_input_files(SCORE)
    teacher.get_by_label("Your recording").set_input_files(CLIPS / "teacher.mp4")
    press(teacher, "Add piece")
    teacher.get_by_text("Printed score").first.click()
    teacher.locator("[name=sheet]").set_input_files(CLIPS.parents[2] / "docs" / "result.png")
    press(teacher, "Attach")
    shows(teacher, "Open the printed score")
    follow(teacher, "Assign to Grade 1")
    shows(teacher, "What counts")
    fill(
        teacher,
        Instructions="Round fingers.",
        Due=date.today() + timedelta(6),
        tempo=112,
        **{"Pass mark": 70},
    )
    press(teacher, "Assign")
    shows(teacher, "There is no consent to record Sample One.")

    follow(teacher, "Pieces")
    fill(teacher, Title="Recorded here")
    record(teacher, 6)
    press(teacher, "Add piece")
    teacher.get_by_text("Trim", exact=True).click()
    fill(teacher, **{"Keep from second": 1})
    press(teacher, "Trim it")
    shows(teacher, "Undo the trim")
    teacher.get_by_text("Correct the notes heard").click()
    teacher.locator("#heard button").first.click()
    press(teacher, "Save notes")
    shows(teacher, "Saved.")

    follow(teacher, "Pieces")
    press(teacher, "Make it")
    follow(teacher, "Assign to Grade 1")
    press(teacher, "Assign")
    shows(teacher, "Assigned to Grade 1.")
    return card


def consent_and_upload(guardian, video):
    for _ in range(2):
        follow(guardian, "Give consent")
        guardian.get_by_label("May be recorded").check()
        press(guardian, "Save consent")
        shows(guardian, "may be recorded.")
        guardian.goto("/")
    guardian.get_by_role("link", name="Ode to Joy").nth(1).click()
    guardian.get_by_label("Your video").set_input_files(video)
    press(guardian, "Send this try")
    shows(guardian, "fingers were flat")
    expect(guardian.locator("h1")).to_contain_text("Sample Two")
    until(guardian, "() => document.querySelector('.finding img').naturalWidth")


def practise(pupil, card, recording):
    pupil.goto("/")
    follow(pupil, "I have a class code")
    shows(pupil, "Sign in with your card")
    fill(pupil, **dict(zip(("Class code", "Name on your card", "Password"), card, strict=True)))
    press(pupil, "Sign in")
    shows(pupil, "To practise")
    follow(pupil, "C major scale")
    press(pupil, "Hear it")
    press(pupil, "Stop")
    follow(pupil, "Grade 1", "Ode to Joy")
    shows(pupil, "Round fingers.")
    pupil.get_by_label("Speed").select_option("0.5")
    pupil.get_by_label("Loop").check()
    pupil.evaluate(
        "() => Object.assign(document.getElementById('reference'), { currentTime: 17.5 }).play()"
    )
    until(
        pupil,
        "() => reference.currentTime < 5 && reference.playbackRate == 0.5",
    )
    record(pupil, 8)
    press(pupil, "Send this try")
    shows(pupil, "Draft score")
    follow(pupil, "Have another go")
    pupil.get_by_label("Your video").set_input_files(recording)
    press(pupil, "Send this try")
    press(pupil, "Hand this one in")
    shows(pupil, "Handed in.")
    press(pupil, "I played that right")
    shows(pupil, "“I played that right”")
    assert pupil.request.get("/takes/1/").status == 404


def review_by_keyboard(teacher):
    teacher.goto("/queue/")
    shows(teacher, "Sample One")
    teacher.keyboard.press("Enter")
    shows(teacher, "Your review")
    draft = int(teacher.locator("#overall").inner_text())
    teacher.keyboard.type("jd")
    expect(teacher.locator("#playing-errors")).to_have_text("2")
    assert int(teacher.locator("#overall").inner_text()) > draft
    teacher.keyboard.type("cMind the D.\n")
    teacher.locator(".thread").wait_for()
    press(teacher, "Record your voice")
    teacher.get_by_text("● 0:01").wait_for()
    press(teacher, "Stop")
    press(teacher, "Add comment")
    teacher.locator(".thread audio").wait_for()
    teacher.keyboard.type("m81")
    teacher.keyboard.press("Escape")
    teacher.keyboard.type("a")
    shows(teacher, "That was the last.")


def answer_the_teacher(pupil):
    follow(pupil, "News")
    shows(pupil, "accepted")
    follow(pupil, "accepted")
    expect(pupil.locator("#mark")).to_have_text("81")
    assert pupil.request.get(pupil.locator(".thread audio").get_attribute("src")).ok
    fill(pupil, **{"Your reply": "I will."})
    press(pupil, "Reply")
    shows(pupil, "I will.")
    follow(pupil, "Toccata", "Progress")
    shows(pupil, "Overall score")


def label_posture(teacher):
    teacher.goto("/takes/1/")
    press(teacher, "Confirm")
    shows(teacher, "Confirmed")
    teacher.get_by_text("Posture and joints").click()
    teacher.get_by_label("Fault").select_option("dropped_wrist")
    fill(teacher, **{"From second": 2, "To second": 4})
    press(teacher, "Add this fault")
    shows(teacher, "wrist dropped")
    press(teacher, "Correct the joints in this frame")
    joint = teacher.get_by_label("Finger 2, joint 4").first
    joint.hover()
    teacher.mouse.down()
    teacher.mouse.move(*(joint.bounding_box()[axis] + 30 for axis in "xy"))
    teacher.mouse.up()
    moved = joint.get_attribute("cx")
    press(teacher, "Save joints")
    shows(teacher, "Saved.")
    teacher.reload()
    expect(joint).to_have_attribute("cx", moved)


def plan_next_week(teacher):
    follow(teacher, "Toccata", "Grade 1 gradebook")
    shows(teacher, "accepted")
    teacher.get_by_label("C major").uncheck()
    press(teacher, "Set these again, a week later")
    shows(teacher, "set again: 1")
    follow(teacher, "Set work", "for my ear alone")
    fill(teacher, Title="Make up a tune")
    press(teacher, "Assign")
    teacher.get_by_label("Who is playing").select_option(label="Sample Two")
    record(teacher, 2)
    press(teacher, "Send this try")
    press(teacher, "Ask for another try")
    shows(teacher, "Saved for Sample Two.")


def close_the_term(admin, guardian):
    follow(admin, "People", "Sample One")
    admin.get_by_label("Leaves").select_option(label="Grade 1")
    admin.get_by_label("Joins").select_option(label="Grade 2")
    press(admin, "Move")
    for tab, text in (
        ("Slipping", "Nobody is slipping"),
        ("Models", "Shipped weights"),
        ("Dashboard", "Mean score"),
    ):
        follow(admin, tab)
        shows(admin, text)
    follow(admin, "Grade 1")
    with admin.expect_download() as download:
        admin.get_by_role("link", name="gradebook", exact=True).click()
    assert '"accepted",2,81' in download.value.path().read_text()

    follow(guardian, "Toccata", "Progress")
    guardian.get_by_label("May be recorded").uncheck()
    press(guardian, "Save consent")
    shows(guardian, "may not be recorded.")
    follow(guardian, "Term report")
    shows(guardian, "accepted")
    assert len(re.findall(rb"/Type /Page\b", guardian.pdf())) == 1
