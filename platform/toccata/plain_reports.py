"""The commands' reports for people, line by line."""

from collections import Counter
from typing import Any

from ml.judging.places import clock
from ml.judging.wording import note_name, tuning_remark


def notes(report: dict[str, Any]) -> list[str]:
    return [
        f"{len(report['notes'])} notes, tuned {report['tuning_cents']:+.0f} cents from A = 440 Hz",
        *(
            f"{note['onset']:7.2f} to {note['offset']:7.2f} s  "
            f"{note_name(note['pitch']):4} velocity {note['velocity']}"
            for note in report["notes"]
        ),
    ]


def hands(report: dict[str, Any]) -> list[str]:
    frames = report["frames"]
    seen = Counter(side for frame in frames for side in {hand["side"] for hand in frame["hands"]})
    return [
        f"{report['width']} x {report['height']} pixels",
        *(f"a {side} hand in {seen[side]} of {len(frames)} frames" for side in ("left", "right")),
        *_filming(report["filming"]),
    ]


def dexterity(report: dict[str, Any]) -> list[str]:
    timed = "{keystrokes} strokes; the first ten took {milliseconds} ms. Score: {score:.0f}"
    return [report["reason"] or timed.format_map(report)]


def _filming(filming: dict[str, Any]) -> list[str]:
    view = [f"View: {filming['view']}{', mirrored' * filming['is_mirrored']}"]
    return view * bool(filming["view"]) + filming["advice"]


def assessment(report: dict[str, Any]) -> list[str]:
    lines = ["No score" if report["overall"] is None else f"Overall: {report['overall']:.0f}"]
    lines += filter(None, [report["reason"], tuning_remark(report["tuning_cents"])])
    for name, measure in report["measures"].items():
        if measure["score"] is not None:
            lines.append(f"{name.replace('_', ' '):11} {measure['score']:.0f}")
        elif measure["reason"] != report["reason"]:
            lines.append(f"{name.replace('_', ' '):11} could not judge. {measure['reason']}")
    lines += _filming(report["filming"]) if report["filming"] else []
    for finding in report["findings"]:
        bar = (
            f" (bar {finding['bar']})"
            if finding["bar"] and finding["place"] not in finding["message"]
            else ""
        )
        lines.append(f"{clock(finding['time']):>5}  {finding['message']}{bar}")
    return lines
