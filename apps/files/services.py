import errno
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.db.models import FileField, Model
from django.db.models.fields.files import FieldFile
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.files.models import Hold, LooseFile

# Longer than any job or request that could still be about to use the file.
ABANDONED_AFTER = timedelta(hours=3)
# Kept free, so that the database goes on working when there is no room for more recordings.
RESERVED_BYTES = 50_000_000
DISK_FULL = _("The server's disk is full. Keep your file, and tell whoever runs Toccata.")


def save(folder: str, content: File, suffix: str = "") -> str:
    """Returns a random name, since a file's own often holds a child's. Unless a row that names it
    is saved, or `keep` is called, it is deleted later."""
    check_room(content.size)
    name = f"{folder}/{uuid4().hex}{suffix}"
    LooseFile.objects.create(name=name, delete_after=timezone.now() + ABANDONED_AFTER)
    try:
        return default_storage.save(name, content)
    except OSError:
        default_storage.delete(name)
        raise


def save_path(folder: str, path: Path, suffix: str = "") -> str:
    with path.open("rb") as file:
        return save(folder, File(file), suffix)


def free_bytes() -> int:
    return shutil.disk_usage(settings.MEDIA_ROOT).free


def has_room(size: int) -> bool:
    return free_bytes() >= size + RESERVED_BYTES


def check_room(size: int) -> None:
    if not has_room(size):
        raise OSError(errno.ENOSPC, "The disk is full")


def keep(*names: str) -> None:
    """In the transaction in which a row comes to name them."""
    LooseFile.objects.filter(name__in=names).delete()


def remove(*names: str | None) -> None:
    """In the transaction in which rows stop naming them."""
    if going := [LooseFile(name=name, delete_after=timezone.now()) for name in names if name]:
        LooseFile.objects.bulk_create(
            going, update_conflicts=True, update_fields=["delete_after"], unique_fields=["name"]
        )
        transaction.on_commit(lambda: sweep(name__in=[file.name for file in going]), robust=True)


def sweep(**which: Any) -> None:
    now = timezone.now()
    due = list(LooseFile.objects.filter(delete_after__lte=now, **which))
    if not Hold.objects.filter(until__gt=now).exists():
        for file in due:
            default_storage.delete(file.name)
            file.delete()


def file_fields(model: type[Model]) -> list[str]:
    return [field.name for field in model._meta.fields if isinstance(field, FileField)]


def keep_files_of(instance: Model, update_fields: frozenset[str] | None, **signal: Any) -> None:
    saved = [name for name in file_fields(type(instance)) if name in (update_fields or [name])]
    keep(*(file.name for name in saved if (file := getattr(instance, name))))


def remove_files_of(instance: Model, **signal: Any) -> None:
    remove(*(getattr(instance, name).name for name in file_fields(type(instance))))


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder that goes even if this process is killed: see `clear_scratch`."""
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
        yield Path(folder)


def clear_scratch() -> None:
    before = (timezone.now() - ABANDONED_AFTER).timestamp()
    for path in Path(settings.FILE_UPLOAD_TEMP_DIR).iterdir():
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < before:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


@contextmanager
def on_disk(file: File) -> Iterator[Path]:
    """Decoders read paths, so what is in S3 or in a request is copied."""
    if isinstance(file, FieldFile) and isinstance(file.storage, FileSystemStorage):
        yield Path(file.path)
        return
    with scratch() as folder:
        with file.open("rb"), (folder / "file").open("wb") as copy:
            copy.writelines(file.chunks())
        yield folder / "file"
