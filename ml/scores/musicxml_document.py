"""Opens a MusicXML file, plain or compressed, and gives each note an id."""

import zipfile
import zlib
from pathlib import Path

from lxml import etree

from ml.scores.limits import MOST_BARS, MOST_BYTES, check_note_count
from ml.text import gettext
from ml.types import UnusableFileError

NOT_MUSICXML = gettext("This is not a MusicXML score or a recording.")


def open_musicxml(path: Path) -> etree._Element:
    try:
        root = _parsed(_unpacked(path) if zipfile.is_zipfile(path) else path.read_bytes())
    except etree.XMLSyntaxError as error:
        raise UnusableFileError(
            gettext("This score is damaged: its XML breaks at line {}.").format(error.lineno)
        ) from error
    if root.tag == "score-timewise":
        raise UnusableFileError(
            gettext("This score is timewise MusicXML; please export it as partwise.")
        )
    if root.tag != "score-partwise":
        raise UnusableFileError(NOT_MUSICXML)
    check_note_count(len(root.findall("part/measure/note/pitch")))
    if len(root.findall("part/measure")) > MOST_BARS:
        raise UnusableFileError(
            gettext("This score has more than the limit of {:,} bars.").format(MOST_BARS)
        )
    for number, note in enumerate(root.iter("note")):
        note.set("id", f"note-{number}")
    return root


def _parsed(content: bytes) -> etree._Element:
    """Nothing that the file names is read."""
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    if next(root.iter(etree.Entity), None) is not None:
        raise UnusableFileError(gettext("This score uses XML entities, which are not allowed."))
    return root


def _unpacked(path: Path) -> bytes:
    def read(archive: zipfile.ZipFile, name: str) -> bytes:
        with archive.open(name) as member:
            content = member.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise UnusableFileError(
                gettext("This score unpacks to over {:,} bytes.").format(MOST_BYTES)
            )
        return content

    try:
        with zipfile.ZipFile(path) as archive:
            listed = _parsed(read(archive, "META-INF/container.xml")).findall(".//{*}rootfile")
            return read(archive, listed[0].attrib["full-path"])
    except (LookupError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise UnusableFileError(NOT_MUSICXML) from error
