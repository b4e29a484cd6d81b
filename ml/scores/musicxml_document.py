"""Opens a MusicXML file, plain or compressed, and gives each note an id."""

from pathlib import Path

from lxml import etree

from ml.scores import limits
from ml.scores.archives import unpacked
from ml.scores.limits import check_limit
from ml.text import gettext
from ml.types import UnusableFileError

NOT_MUSICXML = gettext("This is not a MusicXML score or a recording.")


def open_musicxml(path: Path) -> etree._Element:
    content = path.read_bytes()
    root = _parsed(_score_in(unpacked(content)) if content.startswith(b"PK") else content)
    if root.tag == "score-timewise":
        raise UnusableFileError(
            gettext("This score is timewise MusicXML; please export it as partwise.")
        )
    if root.tag != "score-partwise":
        raise UnusableFileError(NOT_MUSICXML)
    check_size(root)
    for number, note in enumerate(root.iter("note")):
        note.set("id", f"note-{number}")
    return root


def check_size(root: etree._Element) -> None:
    limits.check_note_count(len(root.findall("part/measure/note/pitch")))
    # Rests cost as much to read as notes do.
    limits.check_note_count(len(root.findall("part/measure/note")))
    check_limit(
        len(root.findall("part/measure")),
        limits.MOST_BARS,
        gettext("This score has more than the limit of {:,} bars."),
    )
    check_limit(
        root.xpath("count(//repeat | //ending | //sound[@dacapo or @dalsegno or @tocoda])"),
        limits.MOST_SIGNS,
        gettext("This score has more than the limit of {:,} repeat signs, endings and jumps."),
    )
    if root.xpath(
        "boolean((//staves | //staff | //clef/@number)[. > $most])", most=limits.MOST_STAVES
    ):
        raise UnusableFileError(
            gettext("This score has more than the limit of {} staves.").format(limits.MOST_STAVES)
        )


def _parsed(content: bytes) -> etree._Element:
    """Nothing that the file names is read."""
    limits.check_markup(content)
    try:
        root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise UnusableFileError(
            gettext("This score's XML is nested past the limit of {} levels.").format(
                limits.MOST_DEPTH
            )
            if "depth" in error.msg
            else gettext("This score is damaged: its XML breaks at line {}.").format(error.lineno)
        ) from error
    declared = root.getroottree().docinfo.internalDTD
    if (declared is not None and declared.entities()) or any(True for _ in root.iter(etree.Entity)):
        raise UnusableFileError(gettext("This score uses XML entities, which are not allowed."))
    return root


def _score_in(parts: dict[str, bytes]) -> bytes:
    try:
        listed = _parsed(parts["META-INF/container.xml"]).findall(".//{*}rootfile")
        return parts[listed[0].attrib["full-path"]]
    except LookupError as error:
        raise UnusableFileError(NOT_MUSICXML) from error
