"""A take's result as it stands after its teacher's rulings."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, cast

from apps.reviews.models import Ruling, Verdict
from apps.takes.models import Take
from ml.judging.places import placed
from ml.pipeline.rescoring import rescored
from ml.types import Finding, Side

# A finding may move this far when its take is judged again.
NEAR_SECONDS = 0.25


def place_of(ruling: Ruling, findings: list[dict[str, Any]]) -> int | None:
    """Of the finding that it is about."""
    alike = [place for place, finding in enumerate(findings) if _is_about(ruling, finding)]
    return min(alike, key=lambda place: abs(findings[place]["time"] - ruling.time), default=None)


def standing_result(take: Take) -> dict[str, Any] | None:
    """Each finding gains its `verdict`, and those that were dismissed move to `dismissed`."""
    if not (report := take.analysis.result):
        return None
    rulings, findings = list(take.rulings.all()), report["findings"]
    dismissed = {
        place
        for ruling in rulings
        if ruling.verdict == Verdict.DISMISSED and (place := place_of(ruling, findings)) is not None
    }
    added = [
        placed(Finding(ruling.kind, ruling.time, ruling.end, hand=cast("Side", ruling.hand)), ())
        for ruling in rulings
        if ruling.verdict == Verdict.ADDED
    ]
    result = rescored(report, dismissed=dismissed, added=added)
    kept = [ruling for ruling in rulings if ruling.verdict != Verdict.DISMISSED]
    verdicts = {place_of(ruling, result["findings"]): ruling.verdict for ruling in kept}
    return result | {
        "findings": [
            finding | {"verdict": verdicts.get(place)}
            for place, finding in enumerate(result["findings"])
        ],
        "dismissed": [
            asdict(Finding(**findings[place])) | {"verdict": Verdict.DISMISSED}
            for place in sorted(dismissed)
        ],
    }


def _is_about(ruling: Ruling, finding: Mapping[str, Any]) -> bool:
    said = (finding["kind"], finding["pitch"], finding["expected"], finding["hand"] or "")
    shared = min(ruling.end, finding["end"]) - max(ruling.time, finding["time"])
    is_span = ruling.pitch is None and shared > 0.5 * (ruling.end - ruling.time) > 0
    return said == (ruling.kind, ruling.pitch, ruling.expected, ruling.hand) and (
        is_span or abs(finding["time"] - ruling.time) <= NEAR_SECONDS
    )
