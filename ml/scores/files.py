"""Reads a score, whichever kind its content shows it to be."""

from pathlib import Path
from typing import Literal

from ml.scores.limits import MOST_BYTES, check_length, check_limit
from ml.text import gettext
from ml.types import Performance


def score_kind(path: Path) -> Literal["midi", "musicxml"]:
    with path.open("rb") as file:
        return "midi" if file.read(4) == b"MThd" else "musicxml"


def read_score(path: Path) -> Performance:
    kind = score_kind(path)
    refusal = gettext("This score is larger than the limit of {:,} bytes.")
    check_limit(path.stat().st_size, MOST_BYTES[kind], refusal)
    # Each reader's library is slow to load, so only the one that is needed is.
    if kind == "midi":
        from ml.scores.midi import read_midi as read
    else:
        from ml.scores.musicxml import read_musicxml as read
    check_length((score := read(path)).duration)
    return score
