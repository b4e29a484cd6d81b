"""The work of one job: perceive, keep what the pages need, and judge."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.utils.translation import gettext as _

from apps.analyses.models import Analysis
from apps.analyses.recordings import clean
from apps.analyses.stored import (
    baselines_for,
    brief_of,
    performance_of,
    reference_of,
    tuned_weights,
)
from apps.files import services as files
from apps.repertoire.models import Piece
from apps.takes.models import Take
from ml.media.encoding import write_part
from ml.media.kinds import is_score
from ml.pipeline.assessing import assess
from ml.pipeline.finger_tests import measure
from ml.pipeline.perceiving import perceive
from ml.pipeline.references import check_usable, combined
from ml.pipeline.reports import assessment_report, drawing_report
from ml.pipeline.storing import dump_performance
from ml.scores.files import score_kind
from ml.scores.notation import engraved
from ml.types import Performance, UnusableFileError
from ml.weights.runner import using_weights

# Fields of an Analysis, and their new values.
Outcome = dict[str, Any]
# From a file to what it shows, and the fields of what was stored for its pages.
Perceiver = Callable[[Path], tuple[Performance, Outcome]]
PERCEIVING_SHARE = 0.9
FOLDER = "analyses"


def analyse(job: Analysis, report_progress: Callable[[float], None]) -> Outcome:
    def perceived(path: Path) -> tuple[Performance, Outcome]:
        if is_score(path):
            score, notation = perceive(path), score_kind(path) == "musicxml" and engraved(path)
            shown = notation and {"notation": files.save(FOLDER, ContentFile(notation), ".svg")}
            return score, shown or {}
        with using_weights(tuned_weights(job.school)), files.scratch() as folder:
            performance = perceive(
                path,
                progress=lambda share: report_progress(share * PERCEIVING_SHARE),
                playable_copy=folder / "copy",
            )
            return performance, {"playable": files.save_path(FOLDER, folder / "copy", ".mp4")}

    if job.piece:
        return _of_a_piece(job.piece, perceived)
    assert job.take
    if job.performance:
        # A finger test has no rules that could have changed.
        return {} if job.take.test else _judged(job.take, performance_of(job))
    return _of_a_take(job.take, perceived)


def _of_a_piece(piece: Piece, perceived: Perceiver) -> Outcome:
    clean(piece)
    with ExitStack() as stack:
        paths = [
            stack.enter_context(files.on_disk(file))
            for file in (piece.recording, piece.score)
            if file
        ]
        if piece.trim:
            part = stack.enter_context(files.scratch()) / "part"
            write_part(paths[0], part, start=piece.trim[0], end=piece.trim[1])
            paths[0] = part
        performances, shown = zip(*map(perceived, paths), strict=True)
    reference = combined(list(performances))
    check_usable(reference)
    return {field: name for each in shown for field, name in each.items()} | _kept(reference)


def _of_a_take(take: Take, perceived: Perceiver) -> Outcome:
    clean(take)
    if not take.recording:
        raise UnusableFileError(_("This recording is no longer stored, so please send it again."))
    with files.on_disk(take.recording) as path:
        performance, shown = perceived(path)
        verdict = (
            {"measurement": measure(path, performance, take.test)}
            if take.test
            else _judged(take, performance)
        )
    return verdict | shown | _kept(performance)


def _judged(take: Take, performance: Performance) -> Outcome:
    if not (piece := take.assignment.piece):
        return {}
    reference, pupil = reference_of(piece), take.member().get()
    brief = replace(
        brief_of(take.assignment, reference), baselines=baselines_for(pupil), spans=pupil.spans
    )
    assessment = assess(performance, reference, brief)
    return {"overall": assessment.overall, "result": assessment_report(assessment)}


def _kept(performance: Performance) -> Outcome:
    outcome: Outcome = {"duration": performance.duration}
    if performance.sight:
        drawing = json.dumps(drawing_report(performance.sight), separators=(",", ":"))
        outcome["hands"] = files.save(FOLDER, ContentFile(drawing.encode()), ".json")
    stored = ContentFile(dump_performance(performance))
    return outcome | {"performance": files.save(FOLDER, stored, ".npz")}
