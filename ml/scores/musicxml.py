"""The notes and bars of a MusicXML score, with its repeats unfolded."""

import io
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import partitura
from lxml import etree
from partitura import score

from ml.scores.limits import MOST_MARKUP, check_limit, check_note_count
from ml.scores.musicxml_document import check_size, open_musicxml
from ml.scores.timing import Tempi
from ml.text import gettext
from ml.types import Landmark, Note, Performance, Side, Sound, UnusableFileError

QUARTERS_A_MINUTE = 100
MOST_TIMES = 8
VELOCITIES = {"ppp": 25, "pp": 35, "p": 48, "mp": 58, "mf": 68, "f": 82, "ff": 96, "fff": 108}
# Grace notes have no place of their own in time, so like doubtful notes they are never demanded.
OPTIONAL = 0.5
BREAKS_RULES = gettext("This score breaks MusicXML's rules; please export it again.")
TOO_MUCH_REPEATED = gettext("With its repeats, this score is past the limit of {:,} XML tags.")


@dataclass(frozen=True)
class Marks:
    """What partitura doesn't keep about a note."""

    transposition: int
    is_ornamented: bool
    is_staccato: bool
    is_cue: bool
    finger: int | None


def read_musicxml(path: Path) -> Performance:
    root = open_musicxml(path)
    marks = dict(_marks(root))
    try:
        return _performance(_unfolded_parts(root), marks)
    # partitura works lazily, so nonsense such as an endless tie shows only as a score is read.
    except (ArithmeticError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise UnusableFileError(BREAKS_RULES) from error


def _performance(parts: list[score.Part], marks: dict[str, Marks]) -> Performance:
    paces = [
        (_quarters(part, tempo.start.t), tempo.microseconds_per_quarter / 1e6)
        for part in parts
        for tempo in part.iter_all(score.Tempo)
        if tempo.bpm > 0
    ]
    tempi = Tempi(paces, first=60 / QUARTERS_A_MINUTE)
    staves = [(part, staff) for part in parts for staff in range(1, part.number_of_staves + 1)]
    hands: dict[tuple[score.Part, int], Side] = (
        {staves[0]: "right", staves[1]: "left"} if len(staves) == 2 else {}
    )
    notes = [
        note
        for part in parts
        for note in _notes(part, tempi, marks, hands)
        if 0 <= note.pitch < 128
    ]
    check_note_count(len(notes))
    if not all(0 <= note.onset <= note.offset for note in notes):
        raise UnusableFileError(BREAKS_RULES)
    notes.sort(key=lambda note: (note.onset, note.pitch))
    duration = max(note.offset for note in notes)
    return Performance(
        duration, Sound(tuple(notes), is_exact=True), landmarks=tuple(_bars(parts[0], tempi))
    )


def _marks(root: etree._Element) -> Iterator[tuple[str, Marks]]:
    for part in root.iter("part"):
        transposition = 0
        for element in part.iter("transpose", "note"):
            if element.tag == "transpose":
                steps = element.xpath("sum(chromatic) + 12 * sum(octave-change)")
                transposition = round(steps) if abs(steps) < 128 else 0
            else:
                is_ornamented = element.find("notations/ornaments/*") is not None
                is_staccato = bool(element.xpath(".//staccato | .//staccatissimo"))
                is_cue = element.find("cue") is not None
                yield (
                    element.get("id"),
                    Marks(transposition, is_ornamented, is_staccato, is_cue, _finger(element)),
                )


def _finger(note: etree._Element) -> int | None:
    """Several numbers are a choice, a change on the key, or a whole chord's: none is demanded."""
    written = [text.strip() for text in note.xpath("notations/technical/fingering/text()")]
    return int(written[0]) if len(written) == 1 and written[0] in set("12345") else None


def _unfolded_parts(root: etree._Element) -> list[score.Part]:
    # These change no pitch or time, and partitura stumbles on the rarer ones.
    etree.strip_elements(root, "accidental", "notations", "harmony", "lyric")
    for direction in root.xpath(".//direction-type[not(dynamics or segno or coda)]"):
        direction.getparent().remove(direction)
    _write_out_further_repeats(root)
    check_size(root)
    with warnings.catch_warnings(action="ignore"):
        try:
            parts = partitura.load_musicxml(io.BytesIO(etree.tostring(root))).parts
        except Exception as error:
            raise UnusableFileError(BREAKS_RULES) from error
        try:
            paths = {
                part: score.get_paths(part, all_repeats=True, ignore_leap_info=False)[0]
                for part in parts
                if part.notes
            }
            check_note_count(sum(_notes_along(path, part) for part, path in paths.items()))
            return [score.new_part_from_path(path, part, False) for part, path in paths.items()]
        except UnusableFileError:
            raise
        except Exception as error:
            raise UnusableFileError(
                gettext("This score's repeats and endings don't fit together.")
            ) from error


def _notes_along(path: score.Path, part: score.Part) -> int:
    starts = sorted(
        note.start.t for note in part.iter_all(score.GenericNote, include_subclasses=True)
    )
    return sum(
        bisect_left(starts, segment.end.t) - bisect_left(starts, segment.start.t)
        for segment in map(path.segments.get, path.path)
    ) or len(starts)


def _write_out_further_repeats(root: etree._Element) -> None:
    """partitura plays every repeat twice, so copies of it go in front for the other times."""
    markup = root.xpath("count(//*)")
    for sign in root.xpath(
        "part/measure[not(barline/ending)]/barline/repeat[@direction='backward' and @times > 2]"
    ):
        bars = [sign.getparent().getparent()]
        while not bars[0].xpath("barline/repeat[@direction='forward']"):
            if not (
                before := bars[0].xpath(
                    "preceding-sibling::measure[1][not(barline/repeat[@direction='backward'])]"
                )
            ):
                break
            bars[:0] = before
        for bar in bars * (round(min(sign.xpath("number(@times)"), MOST_TIMES)) - 2):
            # Each element is an opening and a closing tag.
            markup += bar.xpath("count(.//*)")
            check_limit(2 * markup, MOST_MARKUP, TOO_MUCH_REPEATED)
            bars[0].addprevious(copy := deepcopy(bar))
            etree.strip_elements(copy, "barline")
        if not bars[0].xpath("barline/repeat[@direction='forward']"):
            bars[0].insert(
                0, etree.XML('<barline location="left"><repeat direction="forward"/></barline>')
            )


def _quarters(part: score.Part, time: int) -> float:
    return float(part.quarter_map(time) - part.quarter_map(part.first_point.t))


def _notes(
    part: score.Part,
    tempi: Tempi,
    marks: dict[str, Marks],
    hands: dict[tuple[score.Part, int], Side],
) -> Iterator[Note]:
    levels = [(-1, VELOCITIES["mf"])] + [
        (mark.start.t, VELOCITIES[mark.text])
        for mark in part.iter_all(score.ConstantLoudnessDirection)
        if mark.text in VELOCITIES
    ]
    written = [note for note in part.notes_tied if not marks[note.id].is_cue]
    times = [[note.start.t, note.end_tied.t] for note in written]
    places = part.quarter_map(times) - part.quarter_map(part.first_point.t) if written else []
    for note, (start, end) in zip(written, places, strict=True):
        mark = marks[note.id]
        yield Note(
            onset=tempi.seconds(start),
            offset=tempi.seconds(start + max(end - start, 0.1) * (0.4 if mark.is_staccato else 1)),
            pitch=int(note.midi_pitch) + mark.transposition,
            velocity=levels[bisect_right(levels, note.start.t, key=lambda level: level[0]) - 1][1],
            confidence=OPTIONAL if isinstance(note, score.GraceNote) else 1.0,
            hand=hands.get((part, note.staff or 1)),
            written=round(float(start), 6),
            id=note.id,
            is_ornamented=mark.is_ornamented,
            finger=mark.finger,
        )


def _bars(part: score.Part, tempi: Tempi) -> Iterator[Landmark]:
    bars = part.measures
    times = [[bar.start.t, bar.end.t] for bar in bars]
    places = part.quarter_map(times) - part.quarter_map(part.first_point.t)
    with warnings.catch_warnings(action="ignore"):
        signatures = part.time_signature_map([start for start, _ in times])
    for bar, (start, end), (count, unit, _) in zip(bars, places, signatures, strict=True):
        signature = (int(count), int(unit)) if count > 0 and unit > 0 else (4, 4)
        yield tempi.bar(
            str(bar.name or bar.number), start, end, signature, is_upbeat=bar is bars[0]
        )
