"""How much a score may hold."""

from ml.text import gettext
from ml.types import UnusableFileError

MOST_BYTES = 30_000_000
MOST_NOTES = 40_000
MOST_BARS = 5_000


def check_note_count(count: int) -> None:
    if not count:
        raise UnusableFileError(gettext("This file has no notes in it that a piano could play."))
    if count > MOST_NOTES:
        raise UnusableFileError(
            gettext("This file has more than the limit of {:,} notes.").format(MOST_NOTES)
        )
