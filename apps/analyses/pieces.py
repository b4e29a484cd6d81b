"""A school's library: adding references, and a teacher's changes to them."""

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.utils.translation import gettext as _

from apps.analyses.models import Analysis, State
from apps.analyses.recordings import AS_SENT
from apps.analyses.services import judge_again, queue, whole_upload
from apps.files import services as files
from apps.repertoire.models import Hands, Piece
from apps.schools.models import School
from apps.takes.models import Upload
from ml.media.sheets import as_sheet
from ml.scores.scales import scale_score
from ml.types import SIDES, UnusableFileError

SHORTEST_SECONDS = 2


def add_piece(
    *,
    school: School,
    title: str,
    recording: File | Upload | None = None,
    score: File | None = None,
    original: Piece | None = None,
) -> Piece:
    """Another performance of an `original` has its score too."""
    if original and (original.school_id != school.id or not recording):
        raise ValidationError(
            _("Another performance needs a recording, and a piece of this school.")
        )
    if not (recording or score):
        raise ValidationError(_("Choose a recording, a score, or both."))
    piece = Piece(school=school, title=title, original=original and (original.original or original))
    if isinstance(recording, File):
        piece.recording = files.save(AS_SENT, recording)
    if score := score or (original.score if original else None):
        piece.score = files.save("scores", score)
    with transaction.atomic():
        upload = whole_upload(recording, pupil=None) if isinstance(recording, Upload) else None
        if upload and upload.piece:
            files.remove(piece.score.name)
            return upload.piece
        piece.save()
        if upload:
            upload.piece = piece
            upload.save(update_fields=["piece"])
        queue(Analysis(piece=piece))
    return piece


def add_scale(
    *, school: School, key: str, octaves: int, hands: str, is_arpeggio: bool = False
) -> Piece:
    sides = tuple(side for side in SIDES if hands in (side, Hands.BOTH))
    title = _("%(key)s %(kind)s, %(octaves)d oct., %(hands)s") % {
        "key": key,
        "kind": _("arpeggio") if is_arpeggio else _("scale"),
        "octaves": octaves,
        "hands": Hands(hands).label.lower(),
    }
    score = scale_score(key, octaves=octaves, hands=sides, is_arpeggio=is_arpeggio)
    return school.pieces.filter(title=title).first() or add_piece(
        school=school, title=title, score=ContentFile(score, "scale")
    )


def attach_sheet(*, piece: Piece, sheet: File) -> Piece:
    with files.on_disk(sheet) as path:
        try:
            content, suffix = as_sheet(path)
        except UnusableFileError as error:
            raise ValidationError(str(error)) from error
    former, piece.sheet = piece.sheet.name, files.save("sheets", ContentFile(content), suffix)
    with transaction.atomic():
        piece.save(update_fields=["sheet"])
        files.remove(former)
    return piece


@transaction.atomic
def trim(*, piece: Piece, start: float | None = None, end: float | None = None) -> Piece:
    """In seconds of the recording as it plays now. With neither, the whole upload comes back."""
    if not piece.recording or piece.assignments.exists() or not piece.analysis.is_finished:
        raise ValidationError(
            _("A recording can be trimmed once it is analysed, and until it is assigned.")
        )
    before, kept = piece.trim[0] if piece.trim else 0, []
    if start is not None or end is not None:
        length = piece.analysis.duration or 0
        kept = [before + (start or 0), before + min(length, length if end is None else end)]
        if kept[1] - kept[0] < SHORTEST_SECONDS:
            raise ValidationError(_("Keep at least %d seconds.") % SHORTEST_SECONDS)
    shift = before - (kept[0] if kept else 0)
    piece.trim = kept
    piece.bar_lines = [time + shift for time in piece.bar_lines if time + shift >= 0]
    for field in ("sections", "added_notes", "removed_notes"):
        setattr(
            piece,
            field,
            [[time + shift, what] for time, what in getattr(piece, field) if time + shift >= 0],
        )
    piece.save()
    Analysis.objects.filter(piece=piece).update(state=State.QUEUED, error="")
    judge_again(Analysis.objects.filter(piece=piece))
    return piece


def mark_places(piece: Piece, *, bar_lines: list[float], sections: list[tuple[float, str]]) -> None:
    _change(piece, bar_lines=sorted(set(bar_lines)), sections=sorted(sections))


def correct_notes(
    piece: Piece, *, added: list[tuple[float, int]], removed: list[tuple[float, int]]
) -> None:
    _change(piece, added_notes=sorted(set(added)), removed_notes=sorted(set(removed)))


@transaction.atomic
def _change(piece: Piece, **fields: object) -> None:
    vars(piece).update(fields)
    piece.save(update_fields=list(fields))
    judge_again(Analysis.objects.filter(take__assignment__piece=piece))


def remove_piece(piece: Piece) -> None:
    if piece.assignments.exists() or piece.performances.exists() or not piece.analysis.is_finished:
        raise ValidationError(
            _("A piece that is assigned, being analysed, or has other performances stays.")
        )
    piece.delete()
