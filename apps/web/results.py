"""Arranges a stored assessment for the result page."""

from typing import Any

from apps.takes.models import Take
from ml.judging.places import clock
from ml.judging.wording import KINDS, NOTE_NAMES, tuning_remark

TITLES = {
    "notes": "Notes",
    "rhythm": "Rhythm",
    "dynamics": "Loud and soft",
    "motion": "Hand movement",
    "hand_shape": "Hand shape",
}


def result_context(take: Take) -> dict[str, Any]:
    if not (result := take.analysis.result):
        return {}

    def shown(finding: dict[str, Any]) -> dict[str, Any]:
        where = "" if finding["place"] in finding["message"] else finding["place"]
        beat = f", beat {int(finding['beat'])}" if finding["beat"] and where else ""
        return finding | {
            "group": KINDS[finding["kind"]].group,
            "clock": clock(finding["time"]),
            "where": where + beat,
        }

    return {
        "result": result,
        "measures": [result["measures"][name] | {"title": title} for name, title in TITLES.items()],
        "tuning": tuning_remark(result["tuning_cents"]),
        "for_script": {
            "take": take.id,
            "duration": take.analysis.duration,
            "findings": [shown(finding) for finding in result["findings"]],
            "passages": result["passages"],
            "shift": result["shift"],
            "tempo": result["measures"]["rhythm"].get("tempo_curve", []),
            "noteNames": NOTE_NAMES,
        },
        "practise": [shown(finding) for finding in result["practise"]],
    }
