"""A sample school. Its clips are rendered and synthesised, and are analysed like any others."""

from pathlib import Path

from django.core.files import File
from django.db import transaction

from apps.accounts.models import User
from apps.analyses import jobs, services
from apps.repertoire.models import Piece
from apps.reviews.services import review_take
from apps.schools.models import Role, SchoolClass
from apps.schools.services import enrol
from apps.takes.models import Take

CLIPS = Path(__file__).with_name("clips")
PASSWORD = "toccata-demo"
PEOPLE = {"teacher": "Demo Teacher", "pupil1": "Demo Pupil 1", "pupil2": "Demo Pupil 2"}
TAKES = (("pupil1", "slips.mp4"), ("pupil2", "flat-fingers.mp4"), ("pupil1", "steady.mp4"))


def sign_ins() -> list[str]:
    return [f"  {username:8} password {PASSWORD}" for username in PEOPLE]


def stock_school() -> None:
    """Each step is whole or not at all, so a start that was interrupted carries on."""
    if not Piece.objects.exists():
        _add_people_and_piece()
    jobs.work()
    if not Take.objects.exists():
        _add_takes()
    jobs.work()


@transaction.atomic
def _add_people_and_piece() -> None:
    for username, name in PEOPLE.items():
        person = User.objects.create_user(username, password=PASSWORD, first_name=name)
        role = Role.TEACHER if username == "teacher" else Role.PUPIL
        group = enrol(person, school="Demo School", school_class="Demo Beginners", role=role)
    with (
        (CLIPS / "teacher.mp4").open("rb") as recording,
        (CLIPS / "ode-to-joy.musicxml").open("rb") as score,
    ):
        services.add_piece(
            school=group.school, title="Ode to Joy", recording=File(recording), score=File(score)
        )


@transaction.atomic
def _add_takes() -> None:
    instructions = "Hands together, at a walking pace. Keep your fingers round."
    assignment = services.assign(
        piece=Piece.objects.get(), school_class=SchoolClass.objects.get(), instructions=instructions
    )
    for username, clip in TAKES:
        with (CLIPS / clip).open("rb") as recording:
            take = services.submit_take(
                pupil=User.objects.get(username=username),
                assignment=assignment,
                recording=File(recording),
            )
    review_take(
        take=take,
        teacher=User.objects.get(username="teacher"),
        mark=95,
        comment="Much steadier. On to the next line!",
    )
