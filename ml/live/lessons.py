from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ml.types import Baseline, Performance, Side


@dataclass(frozen=True)
class Lesson:
    """What one pupil's live playing is judged against, and by which weights."""

    # The part that was set.
    reference: Performance
    baselines: Mapping[Side, Baseline] = field(default_factory=dict)
    weights: Path | None = None
