"""How much a score may hold."""

from ml.text import gettext
from ml.types import UnusableFileError

MOST_BYTES = {"musicxml": 30_000_000, "midi": 1_000_000}
MOST_NOTES = 40_000
MOST_BARS = 5_000
MOST_MINUTES = 180
MOST_STAVES = 100
# Repeat signs, endings and jumps.
MOST_SIGNS = 500
# Opening tags, closing tags and attributes. Each takes a parser over a hundred bytes.
MOST_MARKUP = 2_000_000
# libxml2's own.
MOST_DEPTH = 256


def check_limit(count: float, most: int, refusal: str) -> None:
    if not count <= most:
        raise UnusableFileError(refusal.format(most))


def check_note_count(count: int) -> None:
    if not count:
        raise UnusableFileError(gettext("This file has no notes in it that a piano could play."))
    check_limit(count, MOST_NOTES, gettext("This file has more than the limit of {:,} notes."))


def check_length(seconds: float) -> None:
    refusal = gettext("This score lasts longer than the limit of {} minutes.")
    check_limit(seconds / 60, MOST_MINUTES, refusal)


def check_markup(xml: bytes) -> None:
    refusal = gettext("This file has more than the limit of {:,} XML tags and attributes.")
    check_limit(xml.count(b"<") + xml.count(b"="), MOST_MARKUP, refusal)
