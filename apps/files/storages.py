import os
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class Disk(FileSystemStorage):
    """A file is on the disk before its row is, so that a power cut can't lose an accepted take."""

    def _save(self, name: str, content: File) -> str:
        name = super()._save(name, content)  # type: ignore[misc]
        with Path(self.path(name)).open("rb") as file:
            os.fsync(file.fileno())
        return name
