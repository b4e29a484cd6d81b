"""Tells MIDI and MusicXML from recordings by their content, and reads them."""

from pathlib import Path
from typing import Literal

from ml.scores.limits import MOST_BYTES
from ml.text import gettext
from ml.types import Performance, UnusableFileError

_OPENINGS = (b"<", b"PK\x03\x04", b"\xef\xbb\xbf<", b"\xff\xfe<\x00", b"\xfe\xff\x00<")


def score_kind(path: Path) -> Literal["midi", "musicxml"] | None:
    with path.open("rb") as file:
        opening = file.read(64)
    if opening.startswith(b"MThd"):
        return "midi"
    return "musicxml" if opening.lstrip().startswith(_OPENINGS) else None


def read_score(path: Path) -> Performance:
    if path.stat().st_size > MOST_BYTES:
        raise UnusableFileError(
            gettext("This score is larger than the limit of {:,} bytes.").format(MOST_BYTES)
        )
    # Each reader's library is slow to load, so only the one that is needed is.
    if score_kind(path) == "midi":
        from ml.scores.midi import read_midi as read
    else:
        from ml.scores.musicxml import read_musicxml as read
    return read(path)
