import io

import pikepdf
import pytest
from PIL import Image

from ml.media.sheets import as_sheet
from ml.types import UnusableFileError
from tests.material import pdf


def test_a_scanned_pdf_loses_its_own_tags_and_its_photos(tmp_path):
    tags = Image.Exif()
    tags[0x0110] = "Phone of Mum"
    Image.new("L", (8, 8), 200).save(photo := io.BytesIO(), "JPEG", exif=tags)
    with pikepdf.open(io.BytesIO(pdf())) as scan:
        next(iter(scan.pages[0].Resources.XObject.values())).write(
            photo.getvalue(), filter=pikepdf.Name.DCTDecode
        )
        with scan.open_metadata() as about:
            about["xmp:CreatorTool"] = "Phone of Mum"
        scan.save(tmp_path / "scan", compress_streams=False)
    assert (tmp_path / "scan").read_bytes().count(b"Phone of Mum") == 3
    content, suffix = as_sheet(tmp_path / "scan")
    with pikepdf.open(io.BytesIO(content)) as kept:
        kept.save(plain := io.BytesIO(), compress_streams=False, qdf=True)
        picture = pikepdf.PdfImage(
            next(iter(kept.pages[0].Resources.XObject.values()))
        ).as_pil_image()
        assert (suffix, b"Mum" in plain.getvalue(), picture.getpixel((0, 0))) == (
            ".pdf",
            False,
            200,
        )


def test_a_damaged_pdf_is_refused(tmp_path):
    (tmp_path / "scan").write_bytes(b"%PDF-1.4")
    with pytest.raises(UnusableFileError, match="damaged"):
        as_sheet(tmp_path / "scan")
