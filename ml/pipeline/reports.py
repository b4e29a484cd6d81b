"""Results as plain data, in the shapes that the command and the API promise."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ml.judging.filming import judge_filming
from ml.judging.hand_shape import shapes_at_a_glance
from ml.judging.hands import shows_clearly
from ml.seeing.keys import white_key_at
from ml.seeing.skeleton import CHAINS, box_in_picture
from ml.types import SIDES, Assessment, Floats, Keyboard, Performance, Sight


def hands_report(sight: Sight) -> dict[str, Any]:
    frames: list[dict[str, Any]] = [
        {"time": time, "hands": []} for time in sight.times.round(4).tolist()
    ]
    points = sight.points.astype(float)
    boxes, flat = (
        box_in_picture(points, sight.width, sight.height).round(1),
        points[..., :2].round(1),
    )
    shapes = shapes_at_a_glance(points, sight.wrong_shape)
    shapes[~shows_clearly(sight)] = None
    for row, frame in enumerate(sight.frame):
        frames[frame]["hands"].append(
            {
                "side": "left" if sight.is_left[row] else "right",
                "track": int(sight.track[row]),
                "box": boxes[row].tolist(),
                "points": flat[row].tolist(),
                "confidence": round(float(sight.confidence[row]), 3),
                "shape": shapes[row],
            }
        )
    return {
        "width": sight.width,
        "height": sight.height,
        "filming": asdict(judge_filming(sight)),
        "keyboard": sight.keyboard and _keyboard_report(sight.keyboard),
        "frames": frames,
    }


def _keyboard_report(keyboard: Keyboard) -> dict[str, Any]:
    is_numbered = keyboard.is_numbered
    return {
        "corners": np.median(keyboard.corners, axis=0).round(1).tolist(),
        "lowest": white_key_at(keyboard.low + 0.5) if is_numbered else None,
        "highest": white_key_at(keyboard.high - 0.5) if is_numbered else None,
    }


def drawing_report(sight: Sight) -> dict[str, Any]:
    """The least that a page needs to draw the hands."""
    frames: list[list[list[int]]] = [[] for _ in sight.times]
    for frame, is_left, points in zip(sight.frame, sight.is_left, sight.points, strict=True):
        frames[frame].append(drawn_hand(is_left, points))
    return {
        "width": sight.width,
        "height": sight.height,
        "chains": CHAINS.tolist(),
        "times": sight.times.round(3).tolist(),
        "frames": frames,
    }


def drawn_hand(is_left: bool, points: Floats) -> list[int]:
    """As [is left, x, y, x, y...]."""
    return [int(is_left), *points[:, :2].round().astype(int).ravel().tolist()]


def joints_report(sight: Sight, time: float) -> dict[str, Any]:
    """The hands in the frame nearest to that time, each with its row of the sight."""
    number = int(np.abs(sight.times - time).argmin())
    hands = [
        {
            "row": row,
            "side": SIDES[not sight.is_left[row]],
            "points": sight.points[row, :, :2].round().tolist(),
        }
        for row in np.flatnonzero(sight.frame == number).tolist()
    ]
    size = {"width": sight.width, "height": sight.height}
    return size | {"time": float(sight.times[number]), "chains": CHAINS.tolist(), "hands": hands}


def note_rows(performance: Performance) -> list[list[float]]:
    """Each as [onset, offset, pitch]."""
    notes = performance.sound.heard if performance.sound else []
    return [[round(note.onset, 3), round(note.offset, 3), note.pitch] for note in notes]


def assessment_report(assessment: Assessment) -> dict[str, Any]:
    measures = {
        name: {"score": measure.score, "reason": measure.reason} | measure.details
        for name, measure in assessment.measures.items()
    }
    # These two are plain already, and long.
    rest = asdict(replace(assessment, measures={}, passages=[]))
    return rest | {"measures": measures, "passages": assessment.passages}
