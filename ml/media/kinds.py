"""Tells MIDI and MusicXML from recordings by their content."""

from pathlib import Path

from ml.text import gettext
from ml.types import UnusableFileError

SCORE_OPENINGS = (
    b"MThd",
    b"<",
    b"PK\x03\x04",
    b"\xef\xbb\xbf<",
    b"\xff\xfe<\x00",
    b"\xfe\xff\x00<",
)


def is_score(path: Path) -> bool:
    """Also the first look at any file, so it refuses what can't be opened at all."""
    try:
        with path.open("rb") as file:
            opening = file.read(64)
    except OSError as error:
        raise UnusableFileError(
            gettext("This file can't be opened: {}.").format(str(error.strerror).lower())
        ) from error
    if not opening:
        raise UnusableFileError(gettext("This file is empty."))
    return opening.lstrip().startswith(SCORE_OPENINGS)
