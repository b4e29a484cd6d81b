"""Takes, and putting analyses in the queue."""

from dataclasses import asdict

from celery import current_app
from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from apps.analyses.models import Analysis, State
from apps.analyses.stored import performance_of
from apps.repertoire.models import Assignment, Kind, Piece
from apps.schools.models import Membership
from apps.takes import services as takes
from apps.takes.models import Take
from ml.pipeline.watching import baselines_in
from ml.types import UnusableFileError


def submit_take(
    *,
    pupil: Membership,
    assignment: Assignment,
    recording: File,
    hand_in: bool = False,
    test: str = "",
) -> Take:
    if bool(test) == (assignment.kind == Kind.MUSIC):
        raise ValidationError(_("A finger test is sent one finger at a time."))
    if not pupil.can_be_recorded:
        raise ValidationError(
            _("There is no consent to record %s. A guardian can give it on their home page.")
            % pupil
        )
    take = Take(
        assignment=assignment, school_class=assignment.school_class, pupil=pupil.person, test=test
    )
    store(take, recording=recording)
    with transaction.atomic():
        take.save()
        queue(Analysis(take=take))
        take.announce()
        return takes.hand_in(take) if hand_in else take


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


def store(subject: Piece | Take, **files: File | None) -> None:
    """Copying a large upload takes seconds, so it is done before the database is locked."""
    for field, file in files.items():
        if file:
            getattr(subject, field).save("upload", file, save=False)


def queue(analysis: Analysis) -> None:
    analysis.save()
    _wake_a_worker()


def judge_again(analyses: QuerySet[Analysis]) -> None:
    """From what was seen and heard the first time, where that is stored."""
    analyses.exclude(state=State.FAILED).update(
        state=State.QUEUED, attempt=F("attempt") + 1, tries_left=Analysis().tries_left
    )
    _wake_a_worker()


def _wake_a_worker() -> None:
    # If the message is lost, the next sweep finds the job.
    transaction.on_commit(lambda: current_app.send_task("analyses.work", retry=False), robust=True)
