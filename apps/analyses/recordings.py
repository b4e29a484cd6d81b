"""Makes what arrived into the recording that is kept: whole, with no location or device tags."""

from contextlib import ExitStack, suppress
from pathlib import Path

from django.db import transaction

from apps.analyses.models import State
from apps.files import services as files
from apps.repertoire.models import Piece
from apps.takes.models import Take, Upload
from apps.takes.uploads import write_whole
from ml.live.stream import write_recording
from ml.media.tags import copy_without_tags
from ml.types import UnusableFileError

# The folders of files as they came, and as they are kept.
AS_SENT, CLEANED = "uploads", "recordings"
MOST_AT_A_TIME = 100


def clean(subject: Piece | Take) -> None:
    """What is no recording isn't kept at all, since its tags can't be taken out."""
    upload = Upload.objects.filter(**{type(subject).__name__.lower(): subject}).first()
    subject.refresh_from_db(fields=["recording"])
    sent = subject.recording.name or ""
    if not (sent.startswith(AS_SENT) or (upload and upload.parts.exists())):
        return
    with files.scratch() as folder, ExitStack() as stack:
        source, target = folder / "whole", folder / "clean"
        if upload:
            write_whole(upload, source)
        else:
            source = stack.enter_context(files.on_disk(subject.recording))
        try:
            _copy(source, target, is_live=bool(upload and upload.is_live))
        except UnusableFileError:
            _replace(subject, upload, "")
            raise
        _replace(subject, upload, files.save_path(CLEANED, target))


def clean_earlier_recordings() -> None:
    """Those that were analysed when recordings were kept as they came."""
    for model in (Piece, Take):
        waiting = model.objects.filter(
            recording__startswith=AS_SENT, analysis__state__in=[State.DONE, State.FAILED]
        )
        # At random, so that one file that kills its worker holds up no others.
        for subject in waiting.order_by("?")[:MOST_AT_A_TIME]:
            with suppress(UnusableFileError, FileNotFoundError):
                clean(subject)


def _copy(source: Path, target: Path, *, is_live: bool) -> None:
    files.check_room(source.stat().st_size)
    (write_recording if is_live else copy_without_tags)(source, target)


@transaction.atomic
def _replace(subject: Piece | Take, upload: Upload | None, name: str) -> None:
    sent = subject.recording.name or ""
    if type(subject).objects.filter(id=subject.id, recording=sent).update(recording=name):
        files.keep(name)
        files.remove(sent)
        if upload:
            upload.parts.all().delete()
    else:
        files.remove(name)
    transaction.on_commit(lambda: subject.refresh_from_db(fields=["recording"]))
