"""A sample school. Its clips are rendered and synthesised, and are analysed like any others."""

from datetime import timedelta
from pathlib import Path

from django.contrib.auth.hashers import make_password
from django.core.files import File
from django.db import transaction

from apps.accounts.models import User
from apps.analyses import assigning, jobs, pieces, services
from apps.demo.history import WEEKS, add_finger_tests, add_history
from apps.repertoire.models import Piece
from apps.reviews.services import add_comment, review_take
from apps.schools.children import add_pupils
from apps.schools.models import Membership, Role, School, SchoolClass, Term
from apps.schools.services import enrol, give_consent, join
from apps.takes.models import Take

CLIPS = Path(__file__).with_name("clips")
SCHOOL, BEGINNERS, IMPROVERS = "Demo School (sample data)", "Demo Beginners", "Demo Improvers"
PASSWORD = "toccata-demo"
PEOPLE = {
    "teacher": "Demo Teacher",
    "pupil1": "Demo Pupil 1",
    "pupil2": "Demo Pupil 2",
    "guardian": "Demo Guardian",
    "admin": "Demo Admin",
}
TAKES = (("pupil1", "steady.mp4"), ("pupil1", "slips.mp4"), ("pupil2", "flat-fingers.mp4"))
SCALES = ("C major", "G major", "A minor", "F major")


def sign_ins() -> list[str]:
    return [
        f"  {username:8} password {PASSWORD}"
        for username in PEOPLE
        if User.objects.filter(username=username).exists()
    ]


def stock_school() -> None:
    """Each step is whole or not at all, so a start that was interrupted carries on."""
    if not Piece.objects.exists():
        _add_people_and_pieces()
    jobs.work()
    if not Take.objects.exists():
        _add_takes()
    jobs.work()
    if not Term.objects.exists() and (school := School.objects.filter(name=SCHOOL).first()):
        _add_terms_and_history(school)
    jobs.work()


@transaction.atomic
def _add_people_and_pieces() -> None:
    password = make_password(PASSWORD)
    people = {
        name: User.objects.create(username=name, first_name=shown, password=password)
        for name, shown in PEOPLE.items()
    }
    for group in (BEGINNERS, IMPROVERS):
        school = enrol(
            people["teacher"], school=SCHOOL, school_class=group, role=Role.TEACHER
        ).school
    join(people["admin"], school, Role.ADMIN)
    join(people["guardian"], school, Role.GUARDIAN)
    for name in ("pupil1", "pupil2"):
        pupil = enrol(people[name], school=SCHOOL, school_class=BEGINNERS, role=Role.PUPIL)
        pupil.guardians.add(people["guardian"])
        give_consent(pupil=pupil, by=people["guardian"], may_record=True, may_train=True)
    for group, numbers in ((BEGINNERS, (3, 4)), (IMPROVERS, (5, 6, 7, 8))):
        add_pupils(
            school_class=school.classes.get(name=group),
            names=[f"Demo Pupil {number}" for number in numbers],
        )
    with (
        (CLIPS / "teacher.mp4").open("rb") as recording,
        (CLIPS / "ode-to-joy.musicxml").open("rb") as score,
    ):
        pieces.add_piece(
            school=school, title="Ode to Joy", recording=File(recording), score=File(score)
        )
    for key in SCALES:
        pieces.add_scale(school=school, key=key, octaves=2, hands="both")


@transaction.atomic
def _add_takes() -> None:
    group, teacher = SchoolClass.objects.get(name=BEGINNERS), User.objects.get(username="teacher")
    assignment = assigning.assign(
        piece=Piece.objects.get(title="Ode to Joy"),
        school_class=group,
        instructions="Hands together, at a walking pace. Keep your fingers round.",
        due=group.school.today() + timedelta(days=3),
        tempo=116,
        pass_mark=80,
    )
    for username, clip in TAKES:
        with (CLIPS / clip).open("rb") as recording:
            pupil = Membership.objects.get(person__username=username)
            take = services.submit_take(
                pupil=pupil, assignment=assignment, recording=File(recording), hand_in=True
            )
        if clip == "steady.mp4":
            add_comment(take=take, author=teacher, time=9, text="Lovely change of tone here.")
            review_take(
                take=take,
                teacher=teacher,
                mark=95,
                outcome="again",
                comment="Steady. Now film it from above.",
            )


@transaction.atomic
def _add_terms_and_history(school: School) -> None:
    today = school.today()
    turn = today - timedelta(weeks=WEEKS - 3)
    school.terms.create(
        name="Last term (sample)", starts=turn - timedelta(weeks=4), ends=turn - timedelta(days=1)
    )
    school.terms.create(name="This term (sample)", starts=turn, ends=today + timedelta(weeks=1))
    add_history(school)
    add_finger_tests(school)
