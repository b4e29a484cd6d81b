"""The work of one job: perceive, keep what the pages need, and judge."""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from uuid import uuid4

from django.core.files.base import ContentFile, File
from django.core.files.storage import default_storage

from apps.analyses.models import Analysis
from apps.analyses.stored import performance_of, reference_of
from apps.repertoire.models import Piece
from ml.media.encoding import write_playable_copy
from ml.pipeline.assessing import assess
from ml.pipeline.perceiving import is_score, perceive
from ml.pipeline.references import check_usable, combined
from ml.pipeline.reports import assessment_report, drawing_report
from ml.pipeline.storing import dump_performance
from ml.scores.files import score_kind
from ml.scores.notation import engraved
from ml.types import Performance

# Fields of an Analysis, and their new values.
Outcome = dict[str, Any]
PERCEIVING_SHARE = 0.9


def analyse(job: Analysis, report_progress: Callable[[float], None]) -> Outcome:
    def perceived(path: Path) -> Performance:
        return perceive(path, progress=lambda share: report_progress(share * PERCEIVING_SHARE))

    if job.piece:
        paths = [Path(file.path) for file in (job.piece.recording, job.piece.score) if file]
        reference = combined([perceived(path) for path in paths])
        check_usable(reference)
        return _kept(reference, paths)
    assert job.take
    path, is_new = Path(job.take.recording.path), not job.performance
    take = perceived(path) if is_new else performance_of(job)
    piece = Piece.objects.get(assignments=job.take.assignment_id)
    assessment = assess(take, reference_of(piece))
    judged = {"overall": assessment.overall, "result": assessment_report(assessment)}
    return judged | (_kept(take, [path]) if is_new else {})


def discard(outcome: Outcome) -> None:
    for field in ("performance", "playable", "hands", "notation"):
        if field in outcome:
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
