"""Recordings that arrive in parts: a file whose upload can resume, or a live performance."""

import shutil
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.files import services as files
from apps.repertoire.models import Assignment
from apps.schools.models import Membership
from apps.takes.models import Upload

MOST_PART_BYTES, LEAST_PART_BYTES = 16_000_000, 256_000
MOST_UNFINISHED = 20
KEPT_FOR = timedelta(days=1)


def check_consent(pupil: Membership) -> None:
    if not pupil.can_be_recorded:
        raise ValidationError(
            _("There is no consent to record %s. A guardian can give it on their home page.")
            % pupil
        )


def too_large(limit: int | None = None) -> str:
    return _("This upload is larger than the limit of %d MB.") % (
        (limit or settings.MOST_UPLOAD_BYTES) // 1_000_000
    )


@transaction.atomic
def begin(
    *,
    sender: User,
    size: int,
    label: str = "",
    assignment: Assignment | None = None,
    pupil: Membership | None = None,
) -> Upload:
    """Or, with the label and size of one that was begun, carries on with that."""
    if size > settings.MOST_UPLOAD_BYTES:
        raise ValidationError(too_large())
    if pupil:
        check_consent(pupil)
    User.objects.select_for_update(no_key=True).get(id=sender.id)
    fields = {"size": size, "label": label, "assignment": assignment, "pupil": pupil}
    usable = sender.uploads.exclude(Q(take__analysis__state="failed") | Q(piece__isnull=False))
    if label and (begun := usable.filter(**fields).first()):
        return begun
    files.check_room(size)
    unfinished = sender.uploads.filter(take=None, piece=None).exclude(size=None)
    for stale in unfinished.order_by("-touched")[MOST_UNFINISHED - 1 :]:
        stale.delete()
    return sender.uploads.create(**fields)


def add_to_file(upload: Upload, *, start: int, content: File) -> Upload:
    """A part that isn't the next one is ignored: the answer says where to go on from."""
    assert upload.size is not None
    if start == upload.received < upload.size:
        left = upload.size - start
        if not min(LEAST_PART_BYTES, left) <= content.size <= min(MOST_PART_BYTES, left):
            raise ValidationError(
                _("A part is 256 kB to 16 MB, or is the last, and ends within the file.")
            )
        if upload.pupil:
            check_consent(upload.pupil)
        add_part(upload, content)
    return Upload.objects.get(id=upload.id)


@transaction.atomic
def connect(*, id: UUID, sender: User, assignment: Assignment, pupil: Membership) -> Upload | None:
    """A live performance, which only this connection may add to from now on."""
    ours = {"sender": sender, "assignment": assignment, "pupil": pupil, "size": None}
    Upload.objects.get_or_create(id=id, defaults=ours)
    row = Upload.objects.filter(id=id, **ours)
    row.update(connection=F("connection") + 1, touched=timezone.now())
    return row.first()


def add_part(upload: Upload, content: File, **changes: Any) -> bool:
    """False if it has been finished, erased, or added to by another connection."""
    name, end = files.save("parts", content), upload.received + content.size
    row = Upload.objects.filter(
        id=upload.id, connection=upload.connection, received=upload.received, take=None
    )
    with transaction.atomic():
        if not row.update(received=end, touched=timezone.now(), **changes):
            files.remove(name)
            return False
        upload.parts.create(start=upload.received, file=name)
    upload.received = end
    return True


def write_whole(upload: Upload, target: Path) -> None:
    with target.open("wb") as whole:
        for part in upload.parts.order_by("start"):
            with part.file.open() as stored:
                shutil.copyfileobj(stored, whole)


def forget_old_uploads() -> None:
    """Those that were given up, and those whose parts have been joined."""
    old = Upload.objects.filter(touched__lt=timezone.now() - KEPT_FOR)
    old.filter(Q(take=None, piece=None, size__isnull=False) | Q(parts=None)).delete()
