"""Shares out the points that a measure lost, so that a dismissed finding can give its own back."""

from collections.abc import Sequence
from dataclasses import replace

from ml.types import Finding


def blamed(
    findings: Sequence[Finding], costs: Sequence[float], *, score: float, total: float
) -> list[Finding]:
    """`total` is all that cost points, in the same unit as `costs`, whether found or not."""
    scale = (100 - score) / max(total, sum(costs), 1e-9)
    return [
        replace(finding, points=round(float(cost * scale), 3))
        for finding, cost in zip(findings, costs, strict=True)
    ]
