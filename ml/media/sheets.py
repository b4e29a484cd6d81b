"""A printed score that a teacher attaches: a PDF, or a photo. Either loses its tags."""

import io
from pathlib import Path
from typing import Any

import cv2
import pikepdf
from PIL import Image

from ml.media.decoding import open_recording
from ml.text import gettext
from ml.types import UnusableFileError

MOST_BYTES = 30_000_000


def as_sheet(path: Path) -> tuple[bytes, str]:
    """Its content and suffix. A photo is saved anew, and upright."""
    if path.stat().st_size > MOST_BYTES:
        raise UnusableFileError(
            gettext("This file is larger than the limit of {:,} bytes.").format(MOST_BYTES)
        )
    if (content := path.read_bytes()).startswith(b"%PDF-"):
        return _pdf_without_tags(content), ".pdf"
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


def _pdf_without_tags(content: bytes) -> bytes:
    try:
        with pikepdf.open(io.BytesIO(content)) as pdf:
            del pdf.docinfo
            for part in pdf.objects:
                if isinstance(part, pikepdf.Dictionary | pikepdf.Stream) and "/Metadata" in part:
                    del part["/Metadata"]
                if isinstance(part, pikepdf.Stream) and "/DCTDecode" in repr(part.get("/Filter")):
                    _remove_photos_tags(part)
            pdf.save(clean := io.BytesIO(), stream_decode_level=pikepdf.StreamDecodeLevel.none)
    except (
        pikepdf.PdfError,
        pikepdf.PasswordError,
        OSError,
        Image.DecompressionBombError,
    ) as error:
        raise UnusableFileError(gettext("This PDF is damaged, or needs a password.")) from error
    return clean.getvalue()


def _remove_photos_tags(stream: Any) -> None:
    """A phone puts its photo into a PDF whole."""
    jpeg = stream.read_raw_bytes()
    if jpeg.startswith(b"\xff\xd8"):
        for kind, tags in Image.open(io.BytesIO(jpeg), formats=["JPEG"]).applist:  # type: ignore[attr-defined]
            # EXIF and XMP; and IPTC.
            if kind in ("APP1", "APP13") and tags:
                jpeg = jpeg.replace(tags, bytes(len(tags)), 1)
        stream.write(
            jpeg, filter=stream.Filter, decode_parms=stream.get("/DecodeParms"), type_check=False
        )
