"""What a coach is told to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ml.live.stream import Picture, Samples
from ml.types import Baseline, Performance, Side


@dataclass(frozen=True)
class Lesson:
    """What one pupil's live playing is judged against, and by which weights."""

    # The part that was set.
    reference: Performance
    baselines: Mapping[Side, Baseline] = field(default_factory=dict)
    weights: Path | None = None


@dataclass(frozen=True)
class CheckFraming:
    weights: Path | None


@dataclass(frozen=True)
class Play:
    lesson: Lesson
    # The seconds of sound that came before, on an earlier connection.
    heard: float


# What a seat's coach can be given. None frees the seat.
Order = CheckFraming | Play | Picture | Samples | None
