"""Runs inside an installation, and fills it quicker than its pages could."""

import json
from pathlib import Path

from django.conf import settings
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.core.files.base import ContentFile
from django.core.management import call_command
from knox.models import AuthToken

from apps.accounts.models import User
from apps.analyses import assigning, jobs, pieces
from apps.analyses.models import Analysis
from apps.schools.services import enrol, join
from ml.media.kinds import is_score
from tests.servers import eventually

PASSWORD = "not-a-secret"


def stock(school, *, references, pupils):
    call_command("migrate", verbosity=0)
    password = PBKDF2PasswordHasher().encode(PASSWORD, settings.SECRET_KEY[:30], iterations=1)

    def add(name, role, **more):
        person = User.objects.create(
            username=f"{name}@{school}".lower(), first_name=name, password=password, **more
        )
        return enrol(person, school=school, school_class="Class", role=role)

    teacher = add("Teacher", "teacher", is_superuser=True)
    join(teacher.person, teacher.school, "admin")
    members, group = (
        [add(f"Pupil{n}", "pupil") for n in range(pupils)],
        teacher.school.classes.get(),
    )
    made = [
        pieces.add_piece(
            school=teacher.school,
            title=f"Piece {number}",
            **{
                "score" if is_score(path) else "recording": ContentFile(path.read_bytes(), "file")
                for path in map(Path, files)
            },
        )
        for number, files in enumerate(references)
    ]
    jobs.work()
    eventually(lambda: all(one.is_finished for one in Analysis.objects.filter(piece__in=made)))
    work = [
        assigning.assign(piece=teacher.school.pieces.get(id=piece.id), school_class=group).id
        for piece in made
    ]
    people = [
        {
            "member": member.id,
            "account": [member.person.username, PASSWORD],
            "token": AuthToken.objects.create(member.person)[1],
        }
        for member in (teacher, *members)
    ]
    where = {"id": teacher.school_id, "group": group.id}
    print(json.dumps(where | {"teacher": people[0], "pupils": people[1:], "work": work}))
