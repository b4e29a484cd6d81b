"""Everything that needs an analysis, or needs one to be ready."""

from celery import current_app
from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.db.models import F

from apps.accounts.models import User
from apps.analyses.models import Analysis, State
from apps.repertoire.models import Assignment, Piece
from apps.schools.models import School, SchoolClass
from apps.takes.models import Take


def add_piece(
    *, school: School, title: str, recording: File | None = None, score: File | None = None
) -> Piece:
    if not (recording or score):
        raise ValidationError("Choose a recording, a score, or both.")
    piece = Piece(school=school, title=title, recording=recording, score=score)
    _save_and_queue(piece, Analysis(piece=piece))
    return piece


def assign(*, piece: Piece, school_class: SchoolClass, instructions: str = "") -> Assignment:
    if piece.school_id != school_class.school_id:
        raise ValidationError("This piece belongs to another school.")
    if piece.analysis.state != State.DONE:
        raise ValidationError("A piece can be assigned once its reference has been analysed.")
    return Assignment.objects.create(
        piece=piece, school_class=school_class, instructions=instructions
    )


def submit_take(*, pupil: User, assignment: Assignment, recording: File) -> Take:
    take = Take(assignment=assignment, pupil=pupil, recording=recording)
    _save_and_queue(take, Analysis(take=take))
    return take


@transaction.atomic
def mark_places(piece: Piece, *, bar_lines: list[float], sections: list[tuple[float, str]]) -> None:
    """The piece's takes are judged again, from what was seen and heard the first time."""
    piece.bar_lines, piece.sections = sorted(set(bar_lines)), sorted(sections)
    piece.save(update_fields=["bar_lines", "sections"])
    takes = Analysis.objects.filter(
        take__assignment__piece=piece, state__in=[State.RUNNING, State.DONE]
    )
    takes.update(state=State.QUEUED, attempt=F("attempt") + 1, tries_left=Analysis().tries_left)
    _wake_a_worker()


def remove_unusable_piece(piece: Piece) -> None:
    if piece.analysis.state != State.FAILED:
        raise ValidationError("Only a piece whose reference couldn't be used can be removed.")
    piece.delete()
    for file in (piece.recording, piece.score):
        file.delete(save=False)


def _save_and_queue(subject: Piece | Take, analysis: Analysis) -> None:
    # Copying a large upload takes seconds, and mustn't hold the database's write lock.
    for file in (subject.recording, getattr(subject, "score", None)):
        if file:
            file.save("upload", file.file, save=False)
    with transaction.atomic():
        subject.save()
        analysis.save()
        _wake_a_worker()


def _wake_a_worker() -> None:
    # If the message is lost, the next sweep finds the job.
    transaction.on_commit(lambda: current_app.send_task("analyses.work", retry=False), robust=True)
