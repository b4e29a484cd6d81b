"""Engraves a MusicXML score. Each note keeps the id that findings name it by."""

from pathlib import Path

import verovio
from lxml import etree

from ml.scores.musicxml_document import open_musicxml

# One long page, narrow enough to read on a phone.
LAYOUT = {
    "pageWidth": 1300,
    "pageHeight": 60_000,
    "adjustPageHeight": True,
    "svgViewBox": True,
    "svgRemoveXlink": True,
    "header": "none",
    "footer": "none",
    "smuflTextFont": "embedded",
}


def engraved(path: Path) -> bytes | None:
    """An SVG picture, or None if this score can't be engraved."""
    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    # The default place of its fonts is known only to the thread that imported it.
    toolkit.setResourcePath(str(Path(verovio.__file__).with_name("data")))
    toolkit.setOptions(LAYOUT)
    if not toolkit.loadData(etree.tostring(open_musicxml(path), encoding="unicode")):
        return None
    return toolkit.renderToSVG(1).encode()
