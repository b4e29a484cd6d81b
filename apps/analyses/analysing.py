"""The work of one job: perceive, keep what the pages need, and judge."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage

from apps.analyses.models import Analysis
from apps.analyses.stored import baselines_for, brief_of, performance_of, reference_of
from apps.repertoire.models import Piece
from apps.takes.models import Take
from ml.media.encoding import write_part, write_playable_copy
from ml.pipeline.assessing import assess
from ml.pipeline.finger_tests import measure
from ml.pipeline.perceiving import is_score, perceive
from ml.pipeline.references import check_usable, combined
from ml.pipeline.reports import assessment_report, drawing_report
from ml.pipeline.storing import dump_performance
from ml.scores.files import score_kind
from ml.scores.notation import engraved
from ml.types import Performance
from ml.weights.runner import using_weights

# Fields of an Analysis, and their new values.
Outcome = dict[str, Any]
PERCEIVING_SHARE = 0.9


def analyse(job: Analysis, report_progress: Callable[[float], None]) -> Outcome:
    def perceived(path: Path) -> Performance:
        with using_weights(settings.WEIGHTS_ROOT / school.weights if school.weights else None):
            return perceive(path, progress=lambda share: report_progress(share * PERCEIVING_SHARE))

    if job.piece:
        school = job.piece.school
        return _of_a_piece(job.piece, perceived)
    assert job.take
    school, path, is_new = (
        job.take.school_class.school,
        Path(job.take.recording.path),
        not job.performance,
    )
    take = perceived(path) if is_new else performance_of(job)
    return _judged(job.take, take) | (_kept(take, [path]) if is_new else {})


def _of_a_piece(piece: Piece, perceived: Callable[[Path], Performance]) -> Outcome:
    paths = [Path(file.path) for file in (piece.recording, piece.score) if file]
    with NamedTemporaryFile() as part:
        if piece.trim:
            write_part(paths[0], Path(part.name), start=piece.trim[0], end=piece.trim[1])
            paths[0] = Path(part.name)
        reference = combined([perceived(path) for path in paths])
        check_usable(reference)
        return _kept(reference, paths)


def _judged(take: Take, performance: Performance) -> Outcome:
    if take.test:
        return {"measurement": measure(Path(take.recording.path), performance, take.test)}
    if not (piece := take.assignment.piece):
        return {}
    reference = reference_of(piece)
    brief = replace(
        brief_of(take.assignment, reference),
        baselines=baselines_for(take),
        spans=take.member().get().spans,
    )
    assessment = assess(performance, reference, brief)
    return {"overall": assessment.overall, "result": assessment_report(assessment)}


def discard(outcome: Outcome) -> None:
    for field in ("performance", "playable", "hands", "notation"):
        if outcome.get(field):
            default_storage.delete(outcome[field])


def _kept(performance: Performance, sources: list[Path]) -> Outcome:
    outcome: Outcome = {"duration": performance.duration}
    for source in sources:
        if not is_score(source):
            with NamedTemporaryFile() as copy:
                write_playable_copy(source, Path(copy.name))
                outcome["playable"] = _save(File(copy), ".mp4")
        elif score_kind(source) == "musicxml" and (notation := engraved(source)):
            outcome["notation"] = _save(ContentFile(notation), ".svg")
    if performance.sight:
        drawing = json.dumps(drawing_report(performance.sight), separators=(",", ":"))
        outcome["hands"] = _save(ContentFile(drawing.encode()), ".json")
    return outcome | {"performance": _save(ContentFile(dump_performance(performance)), ".npz")}


def _save(content: File, suffix: str) -> str:
    return default_storage.save(f"analyses/{uuid4().hex}{suffix}", content)
