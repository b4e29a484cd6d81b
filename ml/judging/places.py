"""Names a moment of the reference: by its bar, by its section, or by its time."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from ml.text import gettext
from ml.types import Finding, Landmark

# A note may come this much before a tapped bar line and still open that bar.
EARLY_SECONDS = 0.06


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(max(0, seconds)), 60))


def placed(finding: Finding, landmarks: Sequence[Landmark]) -> Finding:
    if finding.reference_time is None:
        return replace(finding, place=gettext("{} in your recording").format(clock(finding.time)))
    time = finding.reference_time + EARLY_SECONDS
    passed = landmarks[: bisect_right(landmarks, time, key=lambda landmark: landmark.time)]
    bar = next((landmark for landmark in reversed(passed) if landmark.is_bar), None)
    section = next((landmark for landmark in reversed(passed) if not landmark.is_bar), None)
    if bar:
        place = (
            gettext("bar {} ({})").format(bar.name, section.name)
            if section
            else gettext("bar {}").format(bar.name)
        )
        return replace(finding, bar=bar.name, beat=_beat(bar, finding.reference_time), place=place)
    where = gettext("{} in your teacher's recording").format(clock(finding.reference_time))
    return replace(finding, place=f"{section.name} ({where})" if section else where)


def _beat(bar: Landmark, time: float) -> float | None:
    """From 1, to the nearest twelfth, which holds both triplets and semiquavers."""
    if len(bar.beats) < 2:
        return None
    beat = min(max(bisect_right(bar.beats, time + 0.005), 1), len(bar.beats) - 1)
    start, end = bar.beats[beat - 1 : beat + 1]
    return round(
        beat + round(12 * min(max((time - start) / (end - start + 1e-9), 0), 11 / 12)) / 12, 2
    )
