"""Takes, and putting analyses in the queue."""

import hashlib
from dataclasses import asdict
from datetime import timedelta

from celery import current_app
from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.db.models import F, Max, Min, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.analyses.models import OUR_FAULTS, Analysis, State
from apps.analyses.recordings import AS_SENT
from apps.analyses.stored import performance_of
from apps.files import services as files
from apps.repertoire.models import Assignment, Kind
from apps.schools.models import Membership
from apps.takes import services as takes
from apps.takes.models import Take, Upload
from apps.takes.uploads import check_consent
from ml.pipeline.watching import baselines_in
from ml.types import UnusableFileError

# The same file, sent again within this time, is the same take.
DOUBLE_WITHIN = timedelta(minutes=10)


def submit_take(
    *,
    pupil: Membership,
    assignment: Assignment,
    recording: File | Upload,
    hand_in: bool = False,
    test: str = "",
) -> Take:
    if bool(test) == (assignment.kind == Kind.MUSIC):
        raise ValidationError(_("A finger test is sent one finger at a time."))
    check_consent(pupil)
    take = Take(
        assignment=assignment, school_class=assignment.school_class, pupil=pupil.person, test=test
    )
    if isinstance(recording, File):
        take.checksum = _checksum(recording)
        # Copying a large upload takes seconds, so it is done before the database is locked.
        take.recording = files.save(AS_SENT, recording)
    with transaction.atomic():
        if isinstance(recording, Upload):
            recording = whole_upload(recording, pupil=pupil, assignment=assignment)
        # One at a time for each pupil, and never for one who has just been erased.
        if not Membership.objects.select_for_update(no_key=True).filter(id=pupil.id).order_by():
            raise ValidationError(_("This pupil is no longer at the school."))
        if double := recording.take if isinstance(recording, Upload) else _sent_just_now(take):
            files.remove(take.recording.name)
            take = double
        else:
            take.save()
            if isinstance(recording, Upload):
                recording.take = take
                recording.save(update_fields=["take"])
            queue(Analysis(take=take))
            take.announce()
        return takes.hand_in(take) if hand_in else take


def whole_upload(upload: Upload, **purpose: object) -> Upload:
    """Locked, and as it is now."""
    current = Upload.objects.select_for_update().filter(id=upload.id, **purpose).first()
    if not current or current.size not in (None, current.received):
        raise ValidationError(_("That upload is unfinished, or was begun for something else."))
    return current


def _checksum(file: File) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.hexdigest()


def _sent_just_now(take: Take) -> Take | None:
    same = Take.objects.filter(
        pupil=take.pupil_id,
        assignment=take.assignment_id,
        test=take.test,
        checksum=take.checksum,
        created__gt=timezone.now() - DOUBLE_WITHIN,
        review=None,
    )
    return same.exclude(analysis__state=State.FAILED).first()


@transaction.atomic
def set_baseline(take: Take, *, is_baseline: bool) -> Take:
    """The pupil's later takes are judged against the hand position in this one."""
    baseline = None
    if is_baseline:
        if not take.analysis.performance:
            raise ValidationError(_("This take has not been analysed."))
        try:
            hands = baselines_in(performance_of(take.analysis))
        except UnusableFileError as error:
            raise ValidationError(str(error)) from error
        baseline = {side: asdict(hand) for side, hand in hands.items()}
        Take.objects.filter(
            pupil=take.pupil_id, school_class__school=take.school_class.school_id
        ).update(baseline=None)
    take.baseline = baseline
    take.save(update_fields=["baseline"])
    judge_again(Analysis.objects.filter(take=take))
    return take


def queue(analysis: Analysis) -> None:
    """After its own class's waiting jobs, but in the next round if that class has none."""
    own = (
        Q(take__school_class=analysis.take.school_class_id)
        if analysis.take
        else Q(piece__school=analysis.school.id)
    )
    waiting = Analysis.objects.filter(state=State.QUEUED, duration=None)
    turns = waiting.aggregate(now=Min("turn", default=0), last=Max("turn", filter=own))
    analysis.turn = turns["now"] if turns["last"] is None else turns["last"] + 1
    analysis.save()
    _wake_a_worker()


def judge_again(analyses: QuerySet[Analysis]) -> None:
    """From what was seen and heard the first time, where that is stored."""
    _queue_again(analyses.exclude(state=State.FAILED))


def retry(analyses: QuerySet[Analysis]) -> None:
    _queue_again(analyses.filter(state=State.FAILED, error__in=OUR_FAULTS))


def _queue_again(analyses: QuerySet[Analysis]) -> None:
    analyses.update(
        state=State.QUEUED,
        attempt=F("attempt") + 1,
        tries_left=Analysis().tries_left,
        error="",
        queued=timezone.now(),
    )
    _wake_a_worker()


def _wake_a_worker() -> None:
    # If the message is lost, the next sweep finds the job.
    transaction.on_commit(lambda: current_app.send_task("analyses.work", retry=False), robust=True)
