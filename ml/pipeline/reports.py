"""Results as plain data, in the shapes that the command and the API promise."""

from dataclasses import asdict
from typing import Any

from ml.judging.hand_shape import shape_names
from ml.judging.hands import shows_clearly
from ml.seeing.skeleton import box_in_picture
from ml.types import Assessment, Sight, Sound


def notes_report(sound: Sound) -> dict[str, Any]:
    fields = ("onset", "offset", "pitch", "velocity", "confidence")
    notes = [{name: getattr(note, name) for name in fields} for note in sound.heard]
    return {"tuning_cents": sound.tuning_cents, "notes": notes}


def hands_report(sight: Sight) -> dict[str, Any]:
    frames: list[dict[str, Any]] = [
        {"time": time, "hands": []} for time in sight.times.round(4).tolist()
    ]
    points = sight.points.astype(float)
    boxes, flat = (
        box_in_picture(points, sight.width, sight.height).round(1),
        points[..., :2].round(1),
    )
    shapes = shape_names(points, sight.wrong_shape)
    shapes[~shows_clearly(sight)] = None
    for row, frame in enumerate(sight.frame):
        frames[frame]["hands"].append(
            {
                "side": "left" if sight.is_left[row] else "right",
                "box": boxes[row].tolist(),
                "points": flat[row].tolist(),
                "confidence": round(float(sight.confidence[row]), 3),
                "shape": shapes[row],
            }
        )
    return {"width": sight.width, "height": sight.height, "frames": frames}


def assessment_report(assessment: Assessment) -> dict[str, Any]:
    measures = {
        name: {"score": measure.score, "reason": measure.reason} | measure.details
        for name, measure in assessment.measures.items()
    }
    return asdict(assessment) | {"measures": measures}
