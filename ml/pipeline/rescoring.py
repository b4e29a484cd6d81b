"""An assessment's report once a teacher has dismissed some findings, and added others."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

from ml.judging.wording import KINDS, worded, worth_practising
from ml.types import Finding


def rescored(
    report: dict[str, Any], *, dismissed: Collection[int] = (), added: Sequence[Finding] = ()
) -> dict[str, Any]:
    """`dismissed` are places in the report's findings. Each gives back the points that it cost."""
    if not (dismissed or added):
        return report
    measures = {name: dict(measure) for name, measure in report["measures"].items()}
    coverage, kept = report["coverage"], [worded(finding) for finding in added]
    for place, finding in enumerate(Finding(**fields) for fields in report["findings"]):
        group = KINDS[finding.kind].group
        if place not in dismissed:
            kept.append(finding)
        elif group == "practice":
            coverage = min(1, coverage + finding.points / 100)
        elif measures[group]["score"] is not None:
            measures[group]["score"] = min(100, measures[group]["score"] + finding.points)
    kept.sort(key=lambda finding: finding.time)
    groups = [KINDS[finding.kind].group for finding in kept]
    mean = sum(weight * measures[name]["score"] for name, weight in report["weights"].items())
    is_scored = report["overall"] is not None
    return report | {
        "overall": round(mean * coverage, 1) if is_scored else None,
        "reason": None if is_scored and coverage > 0.99 else report["reason"],
        "coverage": coverage,
        "measures": measures,
        "findings": [asdict(finding) for finding in kept],
        "practise": [asdict(finding) for finding in worth_practising(kept)],
        "playing_errors": report["playing_errors"] and groups.count("notes"),
        "hand_shape_errors": groups.count("hand_shape") or (report["hand_shape_errors"] and 0),
    }
