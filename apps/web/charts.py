"""Small charts as SVG, so that they print and need no script."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from ml.judging.places import clock
from ml.judging.wording import note_name

register = template.Library()
register.filter(clock)
register.filter(note_name)

LEFT, RIGHT, TOP, BOTTOM = 34, 310, 10, 120


@register.inclusion_tag("parts/chart.html")
def chart(
    title: str, days: Sequence[date], values: Sequence[float | None], *, bars: bool = False
) -> dict[str, Any]:
    """Scores as a line up to 100, or amounts as bars from nothing."""
    known = [value for value in values if value is not None]
    low, high = (0, max([1, *known])) if bars else (min([50, *known]) // 10 * 10, 100)
    step = (RIGHT - LEFT) / max(1, len(values))
    points = [
        {
            "x": round(LEFT + step * (place + 0.5)),
            "y": round(BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low)),
            "day": day,
            "value": value,
        }
        for place, (day, value) in enumerate(zip(days, values, strict=True))
        if value is not None
    ]
    return {
        "title": title,
        "points": points,
        "days": days,
        "low": low,
        "high": high,
        "bars": bars,
        "thickness": round(min(24, 0.7 * step)),
    }


@register.simple_tag
def sparkline(scores: Sequence[float | None]) -> SafeString:
    """Of scores, from 40 to 100."""
    points = [
        (round(2 + 116 * place / max(1, len(scores) - 1)), round(2 + (100 - max(40, score)) * 0.45))
        for place, score in enumerate(scores)
        if score is not None
    ]
    line = format_html_join(" ", "{},{}", points)
    return format_html(
        '<svg class="spark" aria-hidden="true"><polyline class="curve" points="{}"/></svg>',
        line,
    )
