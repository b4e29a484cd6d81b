"""A printed score that a teacher attaches: a PDF, or a photo."""

from pathlib import Path

import cv2

from ml.media.decoding import open_recording
from ml.text import gettext
from ml.types import UnusableFileError

MOST_BYTES = 30_000_000


def as_sheet(path: Path) -> tuple[bytes, str]:
    """Its content and suffix. A photo is saved anew, upright and without its location tags."""
    if path.stat().st_size > MOST_BYTES:
        raise UnusableFileError(
            gettext("This file is larger than the limit of {:,} bytes.").format(MOST_BYTES)
        )
    if (content := path.read_bytes()).startswith(b"%PDF-"):
        return content, ".pdf"
    try:
        # This refuses a picture with too many pixels before anything decodes it.
        with open_recording(path):
            picture = cv2.imread(str(path))
    except UnusableFileError:
        picture = None
    if picture is None:
        raise UnusableFileError(
            gettext("This is not a PDF, or a JPEG or PNG photo of ordinary size.")
        )
    return cv2.imencode(".jpg", picture)[1].tobytes(), ".jpg"
