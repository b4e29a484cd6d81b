"""A school of any size. Every take shares the files and the result of one real analysis."""

import random
from datetime import timedelta

from django.core.files import File
from django.db import connection
from django.db.models import Count, Sum
from django.utils import timezone

from apps.accounts.models import User
from apps.analyses import assigning, jobs, pieces, services
from apps.analyses.models import Analysis
from apps.finger_tests.models import Measurement
from apps.notifications.models import Notification
from apps.progress.models import ClassDay, Summary
from apps.progress.services import monday
from apps.repertoire.models import Assignment
from apps.reviews.models import Review
from apps.reviews.services import add_comment
from apps.schools.access import members_in
from apps.schools.children import add_pupils
from apps.schools.invitations import invite
from apps.schools.services import enrol, join
from apps.takes.models import Take
from ml.judging.dexterity import FINGERS
from tests.material import CLIPS, SCORE

CLASSES_A_TEACHER = 5


def seed(name, *, classes, pupils_a_class, weeks, takes_a_pupil):
    """Returns a take, and its pupil's teacher, guardian and admin, by role."""
    chance, now = random.Random(0), timezone.now()
    teachers = [
        User.objects.create(username=f"{name} {number}")
        for number in range(0, classes, CLASSES_A_TEACHER)
    ]
    for number in range(classes):
        school = enrol(
            teachers[number // CLASSES_A_TEACHER],
            school=name,
            school_class=f"Class {number:03}",
            role="teacher",
        ).school
    for term in range(3):
        ends = now.date() - timedelta(weeks=13 * term)
        school.terms.create(name=f"Term {term}", starts=ends - timedelta(days=90), ends=ends)
    groups = {
        group: add_pupils(
            school_class=group, names=[f"Sample {number}" for number in range(pupils_a_class)]
        )
        for group in school.classes.all()
    }
    with (CLIPS / "teacher.mp4").open("rb") as video, SCORE.open("rb") as score:
        piece = pieces.add_piece(
            school=school, title="Ode", recording=File(video), score=File(score)
        )
    jobs.work()
    piece.refresh_from_db()
    group, (pupil, *_) = next(iter(groups.items()))
    with (CLIPS / "slips.mp4").open("rb") as video:
        work = assigning.assign(piece=piece, school_class=group)
        real = services.submit_take(
            pupil=pupil, assignment=work, recording=File(video), hand_in=True
        )
    jobs.work()
    real = Take.objects.get(id=real.id)
    add_comment(take=real, author=teachers[0], text="Good.")
    invite(school=school, email="sample@example.org", role="teacher")
    for number, (group, pupils) in enumerate(groups.items()):
        _add_takes(
            group, pupils, teachers[number // CLASSES_A_TEACHER], real, weeks, takes_a_pupil, chance
        )
        Measurement.objects.bulk_create(
            Measurement(pupil=one, test=finger, value=chance.gauss(1500, 180), is_latest=is_latest)
            for one in pupils
            for finger in FINGERS
            for is_latest in (False, False, True)
        )
        members_in(group).update(spans={"R1-5": 12})
        group.enrolments.update(began=now - timedelta(weeks=weeks))
    _copy_analysis(real)
    days = Summary.objects.filter(school=school).values("school_class_id", "day")
    totals = days.annotate(
        takes=Count("take"), seconds=Sum("seconds"), scored=Count("score"), score_sum=Sum("score")
    )
    ClassDay.objects.filter(school_class__school=school).delete()
    ClassDay.objects.bulk_create(ClassDay(**row, week=monday(row["day"])) for row in totals)
    people = {
        role: User.objects.create(username=f"{name} {role}") for role in ("admin", "guardian")
    }
    for role, person in people.items():
        join(person, school, role)
    pupil.guardians.add(people["guardian"])
    return real, people | {"teacher": teachers[0], "pupil": pupil.person}


def _add_takes(group, pupils, teacher, real, weeks, takes_a_pupil, chance):
    now, like = timezone.now(), real.summary
    works = Assignment.objects.bulk_create(
        Assignment(
            piece=real.assignment.piece,
            school_class=group,
            title=f"Week {week}",
            due=(now - timedelta(weeks=weeks - week - 1)).date(),
        )
        for week in range(weeks)
    )
    for work in works:
        work.created = now - timedelta(days=(now.date() - work.due).days + 8)
    Assignment.objects.bulk_update(works, ["created"])
    takes = Take.objects.bulk_create(
        Take(
            assignment=(work := works[number * weeks // takes_a_pupil]),
            school_class=group,
            pupil=pupil.person,
            handed_in=now if number % 2 else None,
            waiting_since=now if number % 2 and work is works[-1] else None,
        )
        for number in range(takes_a_pupil)
        for pupil in pupils
    )
    handed_in = [take for take in takes if take.handed_in]
    Review.objects.bulk_create(
        Review(take=take, teacher=teacher, outcome="accepted")
        for take in handed_in
        if not take.waiting_since
    )
    Notification.objects.bulk_create(
        Notification(person=teacher, text="Handed in.", address=take.address) for take in handed_in
    )
    Summary.objects.bulk_create(
        Summary(
            take=take,
            school_id=group.school_id,
            school_class=group,
            assignment=take.assignment,
            pupil=take.pupil,
            day=take.assignment.due - timedelta(days=chance.randrange(7)),
            score=chance.uniform(50, 100),
            standing="accepted" * bool(take.handed_in),
            **{name: getattr(like, name) for name in ("seconds", "measures", "faults", "places")},
        )
        for take in takes
    )


def _copy_analysis(real):
    """In SQL, as the results come to a gigabyte."""
    columns = ", ".join(
        f'"{field.column}"' for field in Analysis._meta.fields if field.name not in ("id", "take")
    )
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO analyses_analysis (take_id, {columns}) SELECT take.id, {columns} "
            "FROM takes_take take, analyses_analysis WHERE take_id = %s AND NOT EXISTS "
            "(SELECT 1 FROM analyses_analysis made WHERE made.take_id = take.id)",
            [real.id],
        )
        cursor.execute("VACUUM ANALYZE")
        cursor.execute("CHECKPOINT")
