"""A live performance: what it is judged against, and how it becomes an ordinary take."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from apps.analyses.services import submit_take
from apps.analyses.stored import asked_of_pupil, baselines_for, tuned_weights
from apps.repertoire.models import Assignment
from apps.schools.access import taught_ids
from apps.schools.models import Membership
from apps.takes.models import Take, Upload
from ml.live.lessons import Lesson

# How long a page may take to connect again.
ABANDONED_AFTER = timedelta(minutes=5)


def lesson_for(pupil: Membership, assignment: Assignment) -> Lesson:
    return Lesson(
        asked_of_pupil(pupil, assignment), baselines_for(pupil), tuned_weights(pupil.school)
    )


@transaction.atomic
def finish(upload: Upload) -> Take | None:
    """None if nothing was played, or if consent has been withdrawn; then nothing is kept."""
    row = Upload.objects.filter(id=upload.id)
    if not (current := row.select_for_update().first()):
        return None
    assert current.pupil and current.assignment
    try:
        if current.received:
            return submit_take(
                pupil=current.pupil,
                assignment=current.assignment,
                recording=current,
                hand_in=current.assignment.school_class_id in taught_ids(current.sender),
            )
    except ValidationError:
        pass
    row.delete()
    return None


def finish_abandoned() -> None:
    before = timezone.now() - ABANDONED_AFTER
    for upload in Upload.objects.filter(size=None, take=None, touched__lt=before):
        finish(upload)
