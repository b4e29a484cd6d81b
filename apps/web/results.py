"""Arranges a take's result for its page."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from apps.reviews.models import Verdict
from apps.reviews.results import standing_result
from apps.takes.models import Take
from ml.judging.wording import KINDS, NOTE_NAMES, tuning_remark

TITLES = {
    "score": gettext_lazy("Overall score"),
    "notes": gettext_lazy("Notes"),
    "rhythm": gettext_lazy("Rhythm"),
    "dynamics": gettext_lazy("Loud and soft"),
    "motion": gettext_lazy("Hand movement"),
    "hand_shape": gettext_lazy("Hand shape"),
    "fingering": gettext_lazy("Fingering"),
}
VIEWS = {
    "above": gettext_lazy("Filmed from above."),
    "oblique": gettext_lazy("Filmed at a slant."),
    "side": gettext_lazy("Filmed from the side."),
}


def result_context(take: Take) -> dict[str, Any]:
    if not (result := standing_result(take)):
        return {}
    findings = [_shown(finding) for finding in result["findings"]]
    return {
        "result": result,
        "measures": [
            measure | {"title": TITLES[name], "counts": name in result["weights"]}
            for name, measure in _in_order(result)
        ],
        "remarks": _remarks(take, result),
        "findings": findings + [_shown(finding) for finding in result["dismissed"]],
        "practise": [_shown(finding) for finding in result["practise"]],
        "for_script": {
            "take": take.id,
            "duration": take.analysis.duration,
            "findings": findings,
            "passages": result["passages"],
            "shift": result["shift"],
            "tempo": result["measures"]["rhythm"].get("tempo_curve", []),
            "fingers": result["measures"]["fingering"].get("fingers", []),
            "spreads": result["measures"]["motion"].get("joints", {}),
            "noteNames": NOTE_NAMES,
        },
    }


def _in_order(result: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    return [(name, result["measures"][name]) for name in TITLES if name in result["measures"]]


def _shown(finding: dict[str, Any]) -> dict[str, Any]:
    where = "" if finding["place"] in finding["message"] else finding["place"]
    if finding["beat"] and where:
        where = _("%(place)s, beat %(beat)d") % {"place": where, "beat": finding["beat"]}
    group, verdict = KINDS[finding["kind"]].group, finding.get("verdict")
    return finding | {
        "group": group,
        "where": where,
        "middle": (finding["time"] + finding["end"]) / 2,
        "has_still": group == "hand_shape" or finding["kind"] == "sideways_stroke",
        "advice": KINDS[finding["kind"]].advice,
        "identity": [
            (name, finding[name]) for name in ("kind", "time", "end", "pitch", "expected", "hand")
        ],
        "is_fault": bool(KINDS[finding["kind"]].weight),
        "ruled": verdict and Verdict(verdict).label,
    }


def _remarks(take: Take, result: dict[str, Any]) -> list[object]:
    remarks: list[object] = [tuning_remark(result["tuning_cents"])]
    if (tempo := result["measures"]["rhythm"].get("beats_a_minute")) and take.assignment.tempo:
        remarks.append(
            _("Played at about %(played)d beats a minute; the target is %(target)d.")
            % {"played": tempo, "target": take.assignment.tempo}
        )
    if filming := result["filming"]:
        remarks += [
            VIEWS.get(filming["view"]),
            filming["is_mirrored"] and _("The picture is mirrored, which is fine."),
            *filming["advice"],
        ]
    return [remark for remark in remarks if remark]
