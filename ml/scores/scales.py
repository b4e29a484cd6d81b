"""Writes a scale or an arpeggio as MusicXML, up and down, with its standard fingering."""

from lxml import etree
from lxml.builder import E

from ml.types import Side

LETTERS, NATURALS = "CDEFGAB", (0, 2, 4, 5, 7, 9, 11)
# Minor is harmonic minor.
MODES = {"major": (0, 2, 4, 5, 7, 9, 11), "minor": (0, 2, 3, 5, 7, 8, 11)}
# Each key's sharps, then its fingers going up, from the tonic: the scale's right hand and left,
# and the arpeggio's. Each pattern repeats every octave.
KEYS = {
    "C major": (0, "1231234", "1432132", "123", "142"),
    "G major": (1, "1231234", "1432132", "123", "142"),
    "D major": (2, "1231234", "1432132", "123", "132"),
    "A major": (3, "1231234", "1432132", "123", "132"),
    "E major": (4, "1231234", "1432132", "123", "132"),
    "B major": (5, "1231234", "1321432", "123", "132"),
    "F♯ major": (6, "2341231", "4321321", "123", "132"),
    "D♭ major": (-5, "2312341", "3214321", "412", "214"),
    "A♭ major": (-4, "3412312", "3214321", "412", "214"),
    "E♭ major": (-3, "3123412", "3214321", "412", "214"),
    "B♭ major": (-2, "4123123", "3214321", "412", "321"),
    "F major": (-1, "1234123", "1432132", "123", "142"),
    "A minor": (0, "1231234", "1432132", "123", "142"),
    "E minor": (1, "1231234", "1432132", "123", "142"),
    "B minor": (2, "1231234", "1321432", "123", "142"),
    "F♯ minor": (3, "3412312", "4321321", "412", "214"),
    "C♯ minor": (4, "3412312", "3214321", "412", "214"),
    "G♯ minor": (5, "3412312", "3214321", "412", "214"),
    "E♭ minor": (-6, "3123412", "2143213", "123", "142"),
    "B♭ minor": (-5, "4123123", "2132143", "231", "321"),
    "F minor": (-4, "1234123", "1432132", "123", "142"),
    "C minor": (-3, "1231234", "1432132", "123", "142"),
    "G minor": (-2, "1231234", "1432132", "123", "142"),
    "D minor": (-1, "1231234", "1432132", "123", "142"),
}
QUAVERS_A_BAR, QUARTERS_A_MINUTE = 8, 72


def scale_score(key: str, *, octaves: int, hands: tuple[Side, ...], is_arpeggio: bool) -> bytes:
    degrees = (0, 2, 4) if is_arpeggio else tuple(range(7))
    up = [7 * octave + degree for octave in range(octaves) for degree in degrees] + [7 * octaves]
    steps = [*up, *up[-2::-1]]
    staves = {}
    for staff, side in ((1, "right"), (2, "left")):
        fingers = _fingers(
            KEYS[key][1:][staff - 1 + 2 * is_arpeggio], len(up), is_left=side == "left"
        )
        lowest = 5 - staff - (octaves > 2)
        played = [
            _note(staff, _pitch(key, step, lowest), finger)
            for step, finger in zip(steps, [*fingers, *fingers[-2::-1]], strict=True)
        ] * (side in hands)
        bars = -(-len(steps) // QUAVERS_A_BAR)
        staves[staff] = played + [_note(staff) for _ in range(bars * QUAVERS_A_BAR - len(played))]
    measures = [
        E.measure(
            *(_opening(KEYS[key][0]) if not start else []),
            *_beamed(staves[1][start : start + QUAVERS_A_BAR]),
            E.backup(E.duration(str(QUAVERS_A_BAR))),
            *_beamed(staves[2][start : start + QUAVERS_A_BAR]),
            number=str(1 + start // QUAVERS_A_BAR),
        )
        for start in range(0, len(staves[1]), QUAVERS_A_BAR)
    ]
    parts = E("part-list", E("score-part", E("part-name"), id="P1"))
    score = E("score-partwise", parts, E.part(*measures, id="P1"), version="4.0")
    return etree.tostring(score, xml_declaration=True, encoding="UTF-8")


def _fingers(pattern: str, count: int, *, is_left: bool) -> list[int]:
    """Where the hand turns or starts, no thumb passes under: the next finger out plays instead."""
    fingers = [int(pattern[place % len(pattern)]) for place in range(count)]
    end, beside = (0, 1) if is_left else (-1, -2)
    if fingers[end] == 1:
        fingers[end] = 5 if len(pattern) == 3 else fingers[beside] + 1
    if not is_left and fingers[0] == 4:
        fingers[0] = 2
    return fingers


def _pitch(key: str, step: int, octave: int) -> etree._Element:
    tonic, mode = key.split()
    first = LETTERS.index(tonic[0])
    wanted = (
        NATURALS[first]
        + tonic.count("♯")
        - tonic.count("♭")
        + MODES[mode][step % 7]
        + 12 * (step // 7)
    )
    above, letter = divmod(first + step, 7)
    alter = wanted - NATURALS[letter] - 12 * above
    return E.pitch(
        E.step(LETTERS[letter]), E.alter(str(alter)), E.octave(str(octave + above - (first > 4)))
    )


def _note(staff: int, pitch: etree._Element | None = None, finger: int = 0) -> etree._Element:
    sound = E.rest() if pitch is None else pitch
    note = E.note(
        sound, E.duration("1"), E.voice(str(staff)), E.type("eighth"), E.staff(str(staff))
    )
    if finger:
        placement = "above" if staff == 1 else "below"
        note.append(E.notations(E.technical(E.fingering(str(finger), placement=placement))))
    return note


def _beamed(bar: list[etree._Element]) -> list[etree._Element]:
    for first, second in zip(bar[::2], bar[1::2], strict=True):
        if second.find("pitch") is not None:
            first.find("staff").addnext(E.beam("begin", number="1"))
            second.find("staff").addnext(E.beam("end", number="1"))
    return bar


def _opening(sharps: int) -> list[etree._Element]:
    return [
        E.attributes(
            E.divisions("2"),
            E.key(E.fifths(str(sharps))),
            E.time(E.beats("4"), E("beat-type", "4")),
            E.staves("2"),
            E.clef(E.sign("G"), E.line("2"), number="1"),
            E.clef(E.sign("F"), E.line("4"), number="2"),
        ),
        E.sound(tempo=str(QUARTERS_A_MINUTE)),
    ]
