"""Unpacks a ZIP archive, such as .mxl or .xlsx, without believing what it says of itself."""

import io
import zipfile
import zlib

from ml.text import gettext
from ml.types import UnusableFileError

MOST_UNPACKED_BYTES = 30_000_000
MOST_PARTS = 1_000
# Python unpacks the other methods' blocks whole, however large they turn out.
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
DAMAGED = gettext("This compressed file is damaged or locked, so please save it again.")


def unpacked(content: bytes) -> dict[str, bytes]:
    # The directory is read whole on opening, so its entries are counted first.
    if content.count(b"PK\1\2") > MOST_PARTS:
        raise UnusableFileError(
            gettext("This file holds more than the limit of {:,} parts.").format(MOST_PARTS)
        )
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            parts = archive.infolist()
            if sum(part.file_size for part in parts) > MOST_UNPACKED_BYTES:
                raise UnusableFileError(
                    gettext("This file unpacks to more than the limit of {} MB.").format(
                        MOST_UNPACKED_BYTES // 10**6
                    )
                )
            if any(part.compress_type not in METHODS for part in parts):
                raise UnusableFileError(DAMAGED)
            return {part.filename: archive.open(part).read(part.file_size) for part in parts}
    except (
        EOFError,
        RuntimeError,
        OverflowError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise UnusableFileError(DAMAGED) from error
