"""Past weeks of the sample school. Each try is generated as MIDI, and judged like any other."""

import io
import random
from datetime import datetime, timedelta
from pathlib import PurePath

import mido
from django.core.files.base import ContentFile
from django.utils import timezone

from apps.accounts.models import User
from apps.analyses import assigning
from apps.analyses.analysing import FOLDER
from apps.analyses.models import Analysis
from apps.analyses.recordings import CLEANED
from apps.analyses.stored import reference_of
from apps.files import services as files
from apps.finger_tests.models import Measurement
from apps.finger_tests.services import type_spans
from apps.notifications.models import Notification
from apps.repertoire.models import Assignment, Piece
from apps.reviews.models import Outcome, Review
from apps.schools.access import members_in
from apps.schools.models import Enrolment, Membership, Role, School
from apps.takes.models import Take
from ml.judging.dexterity import FINGERS
from ml.judging.span import PAIRS
from ml.types import Note

WEEKS = 14
TICKS_A_SECOND = 960
# So that the lists of pupils to watch have somebody in them.
STOPS, SLIPS = "Demo Pupil 4", "Demo Pupil 7"


def add_history(school: School) -> None:
    chance, now = random.Random(0), timezone.now()
    teacher, news = (
        User.objects.get(username="teacher"),
        list(Notification.objects.values_list("id", flat=True)),
    )
    steady, slips, flat = Take.objects.order_by("id")
    scales = list(school.pieces.filter(recording=""))
    Enrolment.objects.update(began=now - timedelta(weeks=WEEKS + 1))
    for ago in range(WEEKS, 0, -1):
        set_on = now - timedelta(weeks=ago)
        for number, group in enumerate(school.classes.all()):
            is_filmed = not number and ago % 2 == 0
            piece = (
                steady.assignment.piece if is_filmed else scales[(ago // 2 + number) % len(scales)]
            )
            work = assigning.assign(
                piece=piece,
                school_class=group,
                due=(set_on + timedelta(days=6)).date(),
                pass_mark=75,
            )
            Assignment.objects.filter(id=work.id).update(created=set_on)
            for pupil in members_in(group):
                if str(pupil) == STOPS and ago <= 2:
                    continue
                care = (
                    0.1
                    if str(pupil) == SLIPS and ago <= 2
                    else 1 - ago / WEEKS * chance.uniform(0.5, 0.9)
                )
                for day in sorted(chance.sample(range(1, 7), chance.choice([1, 1, 2]))):
                    if is_filmed and pupil.person_id in (steady.pupil_id, flat.pupil_id):
                        take = _like((flat, slips, steady)[(ago < 9) + (ago < 7)], pupil, work)
                    else:
                        take = _played(pupil, work, care, chance)
                    _date(take, set_on + timedelta(days=day))
                Take.objects.filter(id=take.id).update(handed_in=take.created)
                Review.objects.create(
                    take=take,
                    teacher=teacher,
                    outcome=Outcome.ACCEPTED if care > 0.1 or ago > 2 else Outcome.AGAIN,
                )
    Notification.objects.exclude(id__in=news).delete()


def add_finger_tests(school: School) -> None:
    """Made-up measurements, with no recordings behind them."""
    chance, now = random.Random(0), timezone.now()
    teacher = User.objects.get(username="teacher")
    for pupil in school.memberships.filter(role=Role.PUPIL):
        usual, reach = chance.gauss(1600, 110), chance.uniform(0.8, 1.1)
        Measurement.objects.bulk_create(
            Measurement(
                pupil=pupil,
                test=finger,
                value=round(
                    usual
                    + 70 * abs(int(finger[1]) - 2)
                    - 90 * (finger[0] == "R")
                    + 14 * (ago - 9)
                    + chance.gauss(0, 40)
                ),
                created=now - timedelta(weeks=ago),
                is_latest=ago == 1,
            )
            for ago in (13, 9, 5, 1)
            for finger in FINGERS
        )
        spans = {
            pair: round(reach * (int(pair[3]) - int(pair[1]) + 1 + 2 * (pair[1] == "1")) * 1.7)
            for pair in PAIRS
        }
        type_spans(pupil=pupil, teacher=teacher, spans=spans)


def _like(filmed: Take, pupil: Membership, work: Assignment) -> Take:
    """It has copies of that take's files, so it is judged without being decoded."""
    take = Take(assignment=work, school_class=work.school_class, pupil=pupil.person)
    take.recording = files.save(CLEANED, filmed.recording)
    take.save()
    analysis = Analysis(take=take, duration=filmed.analysis.duration)
    for field in files.file_fields(Analysis):
        if file := getattr(filmed.analysis, field):
            setattr(analysis, field, files.save(FOLDER, file, PurePath(file.name).suffix))
    analysis.save()
    return take


def _played(pupil: Membership, work: Assignment, care: float, chance: random.Random) -> Take:
    assert work.piece
    take = Take(assignment=work, school_class=work.school_class, pupil=pupil.person)
    take.recording = files.save(CLEANED, ContentFile(_midi(_notes(work.piece), care, chance)))
    take.save()
    Analysis.objects.create(take=take)
    return take


def _date(take: Take, moment: datetime) -> None:
    take.created = moment
    take.save(update_fields=["created"])


def _notes(piece: Piece) -> tuple[Note, ...]:
    sound = reference_of(piece).sound
    assert sound
    return sound.notes


def _midi(notes: tuple[Note, ...], care: float, chance: random.Random) -> bytes:
    """With more slips and stops the less `care` there is, and most where the hand turns."""
    events, late, onset = [], 0.0, 0.0
    for note in notes:
        risk = (1.1 - care) * (
            0.5 if note.finger == 1 and note.written and 6 < note.written < 8 else 0.06
        )
        if note.onset > onset:
            onset, late = (
                note.onset,
                late + (chance.random() < risk) + chance.gauss(0, 0.05 * (1.1 - care)),
            )
        pitch = note.pitch + (chance.random() < risk) * chance.choice([-1, 1, 2])
        loudness = round(note.velocity + chance.gauss(0, 5))
        events += [
            (1 + note.onset + late, pitch, loudness),
            (1 + note.offset + late - 0.05, pitch, 0),
        ]
    track, clock = mido.MidiTrack(), 0
    for time, pitch, velocity in sorted(events):
        track.append(
            mido.Message(
                "note_on", note=pitch, velocity=velocity, time=round(time * TICKS_A_SECOND) - clock
            )
        )
        clock = round(time * TICKS_A_SECOND)
    mido.MidiFile(tracks=[track]).save(file=(file := io.BytesIO()))
    return file.getvalue()
