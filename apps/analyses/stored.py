"""Reads back what an analysis stored, with what teachers have said about it."""

from dataclasses import replace
from math import inf
from pathlib import Path
from typing import cast

from django.conf import settings
from django.core.files.storage import default_storage

from apps.analyses.models import Analysis
from apps.files import services as files
from apps.repertoire.models import Assignment, Hands, Piece
from apps.schools.models import Membership, School
from apps.takes.models import Take
from ml.pipeline.briefs import WEIGHTS, Brief, bars_in_seconds
from ml.pipeline.references import corrected
from ml.pipeline.storing import load_performance
from ml.types import Baseline, Landmark, Performance, Side
from ml.weights.runner import TUNABLE


def performance_of(analysis: Analysis) -> Performance:
    with analysis.performance.open() as file:
        return load_performance(file.read())


def reference_of(piece: Piece) -> Performance:
    """With a teacher's corrections, sections and bar lines. Those bar lines replace a score's."""
    reference = corrected(
        performance_of(piece.analysis), added=piece.added_notes, removed=piece.removed_notes
    )
    bars = [Landmark(time, str(number)) for number, time in enumerate(piece.bar_lines, 1)]
    sections = [Landmark(time, name, is_bar=False) for time, name in piece.sections]
    landmarks = sorted([*(bars or reference.landmarks), *sections], key=lambda mark: mark.time)
    return replace(reference, landmarks=tuple(landmarks))


def brief_of(assignment: Assignment, reference: Performance) -> Brief:
    start, end = assignment.start or 0, inf if assignment.end is None else assignment.end
    if assignment.first_bar is not None and assignment.last_bar is not None:
        start, end = bars_in_seconds(reference, assignment.first_bar, assignment.last_bar) or (
            0,
            inf,
        )
    return Brief(
        weights=WEIGHTS | {name: weight / 100 for name, weight in assignment.weights.items()},
        start=start,
        end=end,
        hand=None if assignment.hands == Hands.BOTH else cast("Side", assignment.hands),
        tempo=assignment.tempo,
    )


def baselines_for(pupil: Membership) -> dict[Side, Baseline]:
    takes = Take.objects.filter(pupil=pupil.person_id, school_class__school=pupil.school_id)
    hands = takes.exclude(baseline=None).values_list("baseline", flat=True).first() or {}
    return {side: Baseline(**hand) for side, hand in hands.items()}


def asked_of(take: Take) -> Performance:
    return asked_of_pupil(take.member().get(), take.assignment)


def asked_of_pupil(pupil: Membership, assignment: Assignment) -> Performance:
    """The part of the reference that was set; an empty one if there is no piece."""
    if not assignment.piece:
        return Performance(0)
    reference = reference_of(assignment.piece)
    return replace(brief_of(assignment, reference), spans=pupil.spans).asked_of(reference)


def tuned_weights(school: School) -> Path | None:
    """Their folder on this machine, fetched the first time; None for the shipped weights."""
    if not school.weights:
        return None
    folder = settings.WEIGHTS_ROOT / school.weights
    folder.mkdir(parents=True, exist_ok=True)
    for file in (folder / f"{name}.onnx" for name in TUNABLE):
        if not file.exists():
            with (
                files.scratch() as scratch,
                default_storage.open(f"weights/{school.weights}/{file.name}") as stored,
            ):
                (scratch / file.name).write_bytes(stored.read())
                (scratch / file.name).replace(file)
    return folder
