"""Faults of posture: on renders, on real players' landmarks, and on fluent playing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ml.benchmarks.rendered import Clip
from ml.benchmarks.running import EVAL, Row, table
from ml.benchmarks.tracking import watched
from ml.judging.hand_shape import baselines_of, judge_hand_shape
from ml.judging.hands import HandSeries, players_hands
from ml.judging.wording import KINDS
from ml.pipeline.assessing import assess
from ml.pipeline.perceiving import perceive
from ml.training.rendering.postures import SHAPES
from ml.types import Finding, Performance, Side, Sight, Sound

PEOPLE = range(6)
HANDS: tuple[tuple[Side, ...], ...] = (("left", "right"), ("left",), ("right",))
FLUENT = ("scarlatti", "keyboard-strip", "side-portrait-dim")
OUR_NAMES = {
    "neutral_hands": "correct",
    "flat_hands": "flat_fingers",
    "collapsed_knuckles": "collapsed_knuckles",
    "wrist_extension": "dropped_wrist",
    "wrist_flexion": "raised_wrist",
}
# The landmarks are shares of a picture of unknown size and rate; a webcam's usual ones are assumed.
WIDTH, HEIGHT, FPS = 640, 480, 30


def measure() -> Iterator[Row]:
    yield from on_renders()
    yield from on_landmarks()
    yield on_fluent_playing()


def of_posture(findings: Sequence[Finding]) -> list[Finding]:
    return [
        found
        for found in findings
        if KINDS[found.kind].group == "hand_shape" or found.kind == "sideways_stroke"
    ]


def named(findings: Sequence[Finding]) -> str:
    """The fault that lasts longest."""
    seconds = Counter[str]()
    for finding in of_posture(findings):
        seconds[finding.kind] += round(1000 * (finding.end - finding.time))
    return seconds.most_common(1)[0][0] if seconds else "correct"


def verdict_on(clip: Clip) -> str:
    """Against its own notes, with no teacher's hands and no baseline."""
    score = Performance(clip.seconds, Sound(tuple(clip.notes), is_exact=True))
    assessment = assess(perceive(clip.file()), score)
    is_judged = (
        assessment.measures["fingering" if clip.view == "above" else "hand_shape"].score is not None
    )
    return named(assessment.findings) if is_judged else "could not judge"


def on_renders() -> Iterator[Row]:
    clips = {
        fault: [
            Clip(person, "side", fault, person, HANDS[person % 3], seconds=5) for person in PEOPLE
        ]
        for fault in [*SHAPES, "unstable_hand"]
    } | {
        "sideways_stroke": [
            Clip(person, "above", "sideways_stroke", person, seconds=8) for person in PEOPLE
        ]
    }
    verdicts = {fault: [verdict_on(clip) for clip in some] for fault, some in clips.items()}
    right = {fault: said.count(fault) / len(said) for fault, said in verdicts.items()}
    yield Row("Posture classes, on renders", float(np.mean(list(right.values()))), target="0.96")
    for fault, share in right.items():
        others = ", ".join(said for said in verdicts[fault] if said != fault)
        yield Row(f"  {fault}", share, target=others and f"(else {others})")


def on_landmarks() -> Iterator[Row]:
    rows = table(EVAL / "posture" / "labels.tsv")
    hands = {
        (row["player"], row["camera"], OUR_NAMES[row["label"]]): _hands(row["file"]) for row in rows
    }
    right, noticed, accused = Counter[str](), 0, 0
    for (player, camera, label), seen in hands.items():
        if label == "correct":
            accused += named(judge_hand_shape(seen)[1]) != "correct"
        else:
            said = named(
                judge_hand_shape(seen, baselines=baselines_of(hands[player, camera, "correct"]))[1]
            )
            right[label] += said == label
            noticed += said != "correct"
    yield Row("Faulty recordings named, of 24, with a baseline", str(right.total()), target="18")
    for label, count in right.items():
        yield Row(f"  {label}, of 6", str(count))
    yield Row("  given some fault, named rightly or not", str(noticed))
    yield Row("Neutral recordings faulted, of 6, with no baseline", str(accused), target="0")


def _hands(file: str) -> dict[Side, HandSeries]:
    points = np.load(EVAL / "posture" / file) * [WIDTH, HEIGHT, WIDTH]
    shown = np.flatnonzero(points.any(axis=(1, 2)))
    none = np.zeros(len(shown), np.intp)
    times = np.arange(len(points)) / FPS
    return players_hands(
        Sight(WIDTH, HEIGHT, times, shown, none > 0, points[shown], none + 1.0, none + 0.5, none)
    )


def on_fluent_playing() -> Row:
    takes = [watched(EVAL / "video" / f"{name}.mp4") for name in FLUENT]
    found = sum(len(of_posture(assess(take, replace(take, sight=None)).findings)) for take in takes)
    return Row(
        "Posture findings a minute on fluent playing",
        60 * found / sum(take.duration for take in takes),
        target="under 1",
    )
