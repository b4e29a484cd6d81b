from typing import Any

from django.db import migrations

WEIGHTS = {"notes": 0.45, "rhythm": 0.3, "dynamics": 0.05, "motion": 0.1, "hand_shape": 0.1}
COSTLY = {
    "notes": ("wrong_note", "semitone_slip", "missed_note", "extra_note"),
    "rhythm": ("wrong_rhythm", "hesitation", "rushing", "dragging"),
    "dynamics": ("too_loud", "too_soft"),
    "hand_shape": ("flat_fingers", "curled_fingers"),
    "coverage": ("one_hand", "started_late", "stopped_early", "skipped"),
}


def upgrade(apps: Any, schema_editor: Any) -> None:
    """No score changes. The points that a measure lost are shared evenly among its findings."""
    analyses = apps.get_model("analyses", "Analysis").objects
    for id in analyses.exclude(result=None).values_list("id", flat=True):
        result = analyses.get(id=id).result
        scores = {name: result["measures"][name]["score"] for name in WEIGHTS}
        scores = {name: score for name, score in scores.items() if score is not None}
        weights = {name: WEIGHTS[name] / sum(WEIGHTS[one] for one in scores) for name in scores}
        mean = sum(weights[name] * score for name, score in scores.items())
        coverage = result["overall"] / mean if result["overall"] and result["reason"] else 1
        scores["coverage"] = 100 * coverage
        for finding in result["findings"] + result["practise"]:
            finding.update(points=0, expected_finger=None)
        for name, kinds in COSTLY.items():
            found = [finding for finding in result["findings"] if finding["kind"] in kinds]
            for finding in found:
                finding["points"] = (100 - scores.get(name, 100)) / len(found)
        more = {"weights": weights, "coverage": coverage, "filming": None, "models": {}}
        analyses.filter(id=id).update(result=result | more)


class Migration(migrations.Migration):
    dependencies = [("analyses", "0001_initial")]
    operations = [migrations.RunPython(upgrade)]
