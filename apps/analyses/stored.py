"""Reads back what an analysis stored."""

from dataclasses import replace

from apps.analyses.models import Analysis
from apps.repertoire.models import Piece
from ml.pipeline.storing import load_performance
from ml.types import Landmark, Performance


def performance_of(analysis: Analysis) -> Performance:
    with analysis.performance.open() as file:
        return load_performance(file.read())


def reference_of(piece: Piece) -> Performance:
    """With the bar lines and sections that a teacher marked. Those bar lines replace a score's."""
    reference = performance_of(piece.analysis)
    bars = [Landmark(time, str(number)) for number, time in enumerate(piece.bar_lines, 1)]
    sections = [Landmark(time, name, is_bar=False) for time, name in piece.sections]
    landmarks = sorted([*(bars or reference.landmarks), *sections], key=lambda mark: mark.time)
    return replace(reference, landmarks=tuple(landmarks))
