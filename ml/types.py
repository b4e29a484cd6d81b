"""What the layers pass to each other. Times are seconds, and pitches are MIDI numbers."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Float32 = NDArray[np.float32]
Floats = NDArray[np.floating]
UInt8 = NDArray[np.uint8]
Indices = NDArray[np.intp]
Truths = NDArray[np.bool_]
Side = Literal["left", "right"]
SIDES: tuple[Side, ...] = ("left", "right")

# A note this likely is listed as heard. A less likely one can still confirm a wanted note.
HEARD = 0.5


class UnusableFileError(Exception):
    """Its message is one sentence, for the person who gave us the file."""


@dataclass(frozen=True, slots=True)
class Note:
    onset: float
    offset: float
    pitch: int
    velocity: int
    confidence: float = 1.0
    # The rest is known only from a score. `written` is the onset in quarter notes.
    hand: Side | None = None
    written: float | None = None
    # Both times through a repeat share one id.
    id: str | None = None
    # A trill, turn or tremolo: the player may add notes around it.
    is_ornamented: bool = False
    # From 1, the thumb, to 5.
    finger: int | None = None


@dataclass(frozen=True)
class Sound:
    notes: tuple[Note, ...]
    tuning_cents: float = 0.0
    # Read from MIDI or a score, and not heard.
    is_exact: bool = False
    # A sound track with nothing on it, as from a muted microphone.
    is_silent: bool = False
    # When the microphone came on, which may be after the picture began.
    begins: float = 0.0

    @property
    def heard(self) -> list[Note]:
        return [note for note in self.notes if note.confidence >= HEARD]


@dataclass(frozen=True)
class Keyboard:
    times: Floats
    # (times, 4, 2) pixels: the front's low end and high end, then the back's high end and low end.
    corners: Floats
    # Its ends, in white keys from the middle of middle C.
    low: float
    high: float
    # Until it is numbered, they may be whole octaves out.
    is_numbered: bool = False
    is_mirrored: bool = False


@dataclass(frozen=True)
class Sight:
    """Each frame's time, and a table with a row for each hand in each frame."""

    width: int
    height: int
    times: Floats
    frame: Indices
    is_left: Truths
    # (rows, 21, 3) in pixels; the third is depth, away from the camera.
    points: Floats
    confidence: Floats
    # YOLOv3's latest word on that hand, from 0 to 1.
    wrong_shape: Floats
    # One number for as long as one hand is followed.
    track: Indices
    keyboard: Keyboard | None = None
    # Of the lightest parts of a usual frame, from 0 to 1.
    brightness: float | None = None


@dataclass(frozen=True)
class Landmark:
    """The start of a bar, or of a section with a name."""

    time: float
    name: str
    is_bar: bool = True
    # When each of the bar's beats falls, where a score says so.
    beats: tuple[float, ...] = ()


@dataclass(frozen=True)
class Performance:
    """All that one file shows. It never depends on what it is compared with."""

    duration: float
    sound: Sound | None = None
    sight: Sight | None = None
    landmarks: tuple[Landmark, ...] = ()
    # Each network that was used, and its weights' checksum.
    models: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Finding:
    kind: str
    time: float
    end: float
    pitch: int | None = None
    expected: int | None = None
    hand: Side | None = None
    finger: int | None = None
    expected_finger: int | None = None
    reference_time: float | None = None
    note_id: str | None = None
    bar: str | None = None
    beat: float | None = None
    place: str = ""
    message: str = ""
    advice: str = ""
    # What it cost its measure; for music that was left out, the percentage of the piece.
    points: float = 0.0


@dataclass(frozen=True)
class Measure:
    """A score from 0 to 100, or the reason why there is none."""

    score: float | None = None
    reason: str | None = None
    details: dict[str, object] = field(default_factory=dict)


Verdict = tuple[Measure, list[Finding]]


@dataclass(frozen=True)
class Baseline:
    """One hand's own good position, and how far from straight above it was filmed, in radians."""

    turn: float
    traits: list[float]


@dataclass(frozen=True)
class Filming:
    view: Literal["above", "oblique", "side"] | None
    is_mirrored: bool
    advice: list[str]


@dataclass(frozen=True)
class Assessment:
    overall: float | None
    reason: str | None
    measures: dict[str, Measure]
    findings: list[Finding] = field(default_factory=list)
    playing_errors: int | None = None
    hand_shape_errors: int | None = None
    # The take's piano against concert pitch.
    tuning_cents: float | None = None
    # Semitones from the reference up to the take, as heard: a flat piano, or another octave.
    shift: int = 0
    # What is most worth practising, first things first.
    practise: list[Finding] = field(default_factory=list)
    # For each stretch played without a jump, pairs of (time in the take, time in the reference).
    passages: list[list[tuple[float, float]]] = field(default_factory=list)
    filming: Filming | None = None
    # The overall score is the measures under these weights, times the share that was played.
    weights: dict[str, float] = field(default_factory=dict)
    coverage: float = 1.0
    # Each network that the take went through, and its weights' checksum.
    models: dict[str, str] = field(default_factory=dict)
