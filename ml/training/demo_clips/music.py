"""The first eight bars of Beethoven's Ode to Joy, and ways to play them."""

from dataclasses import replace
from pathlib import Path

import music21

from ml.types import Note

TUNE = "4/4 e4 e f g g f e d c c d e e4. d8 d2 e4 e f g g f e d c c d e d4. c8 c2"
BASS = "4/4 C1 G C G C G C G2 C"
QUARTERS_A_MINUTE = 120
# Both hands stay in C position.
FINGERS = {60: 1, 62: 2, 64: 3, 65: 4, 67: 5, 55: 1, 48: 5}


def write_score(path: Path) -> None:
    staves = []
    for line, clef in ((TUNE, music21.clef.TrebleClef()), (BASS, music21.clef.BassClef())):
        staff = music21.stream.PartStaff(list(music21.converter.parse(f"tinynotation: {line}")))
        staff.getElementsByClass("Measure")[0].clef = clef
        for note in staff.recurse().notes:
            note.articulations.append(
                music21.articulations.Fingering(FINGERS[note.pitches[0].midi])
            )
        staves.append(staff)
    staves[0].getElementsByClass("Measure")[0].insert(
        0, music21.tempo.MetronomeMark(number=QUARTERS_A_MINUTE)
    )
    score = music21.stream.Score([music21.layout.StaffGroup(staves, symbol="brace"), *staves])
    score.metadata = music21.metadata.Metadata(title="Ode to Joy", composer="Ludwig van Beethoven")
    score.write("musicxml", path)


def performed(notes: tuple[Note, ...], *, pace: float) -> list[Note]:
    """After a second of rest, with the second phrase louder."""
    return [
        replace(
            note,
            onset=1 + note.onset * pace,
            offset=1 + note.offset * pace - 0.04,
            velocity=(58 if (note.written or 0) < 16 else 80) - 8 * (note.hand == "left"),
        )
        for note in notes
    ]


def with_slips(notes: list[Note]) -> list[Note]:
    """F sharp for F in bar 1, a wrong D in bar 3, a pause before bar 5, and no bass in bar 6."""
    slipped = []
    for note in notes:
        pitch = {(2, "right"): 66, (11, "right"): 62}.get(
            (round(note.written or 0), str(note.hand)), note.pitch
        )
        pause = 1.3 * ((note.written or 0) >= 16)
        if (note.written, note.hand) != (20, "left"):
            slipped.append(
                replace(
                    note,
                    pitch=pitch,
                    finger=FINGERS.get(pitch, 4),
                    onset=note.onset + pause,
                    offset=note.offset + pause,
                )
            )
    return slipped
