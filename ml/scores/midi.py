"""Reads a MIDI file, played or written."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import mido

from ml.scores.limits import MOST_BARS, check_note_count
from ml.scores.timing import Tempi
from ml.text import gettext
from ml.types import Landmark, Note, Performance, Side, Sound, UnusableFileError

DRUM_CHANNEL = 9
# In a written file, nearly all notes start on one of this many steps of a quarter note.
GRID = 24
# A number has four bytes at most, but mido reads on, ever more slowly. No text is this long.
ENDLESS_NUMBER = re.compile(rb"(?<![\x80-\xff])[\x80-\xff]{5000}")
# Place in quarter notes, track and message.
Event = tuple[float, int, mido.Message]


def read_midi(path: Path) -> Performance:
    try:
        events = sorted(_events(path.read_bytes()), key=lambda event: event[0])
    except (
        OSError,
        EOFError,
        ValueError,
        LookupError,
        OverflowError,
        mido.KeySignatureError,
    ) as error:
        raise UnusableFileError(
            gettext("This MIDI file is cut short or breaks MIDI's rules.")
        ) from error
    paces = [
        (place, message.tempo / 1e6) for place, _, message in events if message.type == "set_tempo"
    ]
    tempi = Tempi(paces, first=0.5)
    strokes = sorted(_strokes(events))
    check_note_count(len(strokes))
    on_grid = sum(abs(start * GRID - round(start * GRID)) < 0.01 for start, *_ in strokes)
    is_written = on_grid > 0.9 * len(strokes)
    hands = _hands_of_tracks([(track, pitch) for _, pitch, _, _, track in strokes])
    notes = tuple(
        Note(
            tempi.seconds(start),
            tempi.seconds(end),
            pitch,
            velocity,
            hand=hands.get(track),
            written=start if is_written else None,
        )
        for start, pitch, end, velocity, track in strokes
    )
    bars = _bars(events, tempi, last=strokes[-1][0]) if is_written else ()
    return Performance(
        max(note.offset for note in notes), Sound(notes, is_exact=True), landmarks=tuple(bars)
    )


def _events(content: bytes) -> Iterator[Event]:
    if ENDLESS_NUMBER.search(content):
        raise ValueError("a number without end")
    file = mido.MidiFile(file=io.BytesIO(_without_foreign_chunks(content)), clip=True)
    if file.ticks_per_beat <= 0:
        raise UnusableFileError(
            gettext("This MIDI file is timed in film frames; please save it in beats.")
        )
    tick = 0
    for number, track in enumerate(file.tracks):
        # The tracks of a type 2 file follow one another.
        tick = tick if file.type == 2 else 0
        for message in track:
            tick += message.time
            yield tick / file.ticks_per_beat, number, message


def _without_foreign_chunks(content: bytes) -> bytes:
    """Pianos add chunks of their own, which the standard says to skip and mido doesn't."""
    kept, stream = [], io.BytesIO(content)
    while head := stream.read(8):
        body = stream.read(int.from_bytes(head[4:]))
        if head[:4] in (b"MThd", b"MTrk"):
            kept.append(head + body)
    return b"".join(kept)


def _strokes(events: list[Event]) -> Iterator[tuple[float, int, float, int, int]]:
    """Start, pitch, end, velocity and track."""
    down: dict[tuple[int, int, int], tuple[float, int]] = {}
    for place, track, message in events:
        if message.type in ("note_on", "note_off") and message.channel != DRUM_CHANNEL:
            key = (track, message.channel, message.note)
            is_stroke = message.type == "note_on" and message.velocity > 0
            if key in down and (is_stroke or place > down[key][0]):
                start, velocity = down.pop(key)
                yield start, message.note, place, velocity, track
            if is_stroke:
                down[key] = (place, message.velocity)
    for (track, _, pitch), (start, velocity) in down.items():
        yield start, pitch, min(events[-1][0], start + 4), velocity, track


def _hands_of_tracks(tracks_and_pitches: list[tuple[int, int]]) -> dict[int, Side]:
    pitches: dict[int, list[int]] = {}
    for track, pitch in tracks_and_pitches:
        pitches.setdefault(track, []).append(pitch)
    if len(pitches) != 2:
        return {}
    lower, upper = sorted(pitches, key=lambda track: sum(pitches[track]) / len(pitches[track]))
    return {lower: "left", upper: "right"}


def _bars(events: list[Event], tempi: Tempi, *, last: float) -> Iterator[Landmark]:
    changes = [
        (place, (message.numerator, message.denominator))
        for place, _, message in reversed(events)
        if message.type == "time_signature" and message.numerator
    ]
    start, signature = 0.0, (4, 4)
    for number in range(1, MOST_BARS):
        while changes and changes[-1][0] <= start + 1e-6:
            signature = changes.pop()[1]
        end = min([start + 4 * signature[0] / signature[1], *(place for place, _ in changes[-1:])])
        yield tempi.bar(str(number), start, end, signature)
        if (start := end) > last:
            return
