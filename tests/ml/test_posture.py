from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from ml.judging.hand_shape import baselines_of, judge_hand_shape
from ml.judging.hands import players_hands
from ml.pipeline.assessing import assess
from ml.pipeline.perceiving import perceive
from ml.training.rendering.filming import camera_at
from ml.training.rendering.performing import Player, posed
from ml.training.rendering.postures import SHAPES, Posture
from ml.training.rendering.rig import Arm
from ml.types import Note, Sight
from tests.material import CLIPS, SCORE, ffmpeg, kinds, perceived

TEACHER, FLAT = CLIPS / "teacher.mp4", CLIPS / "flat-fingers.mp4"
NOTES = [
    Note(step / 2, step / 2 + 0.4, (60, 62, 64, 65, 67)[step % 5], 64, finger=step % 5 + 1)
    for step in range(10)
]


@cache
def bare_arm():
    """Joints alone, of an adult's size, which need no body model."""
    bases = [(-0.025, 0.025), (-0.022, 0.088), (0, 0.09), (0.018, 0.084), (0.034, 0.076)]
    bones = [
        (0.04, 0.032, 0.025),
        (0.04, 0.024, 0.02),
        (0.044, 0.028, 0.021),
        (0.041, 0.026, 0.02),
        (0.032, 0.019, 0.018),
    ]
    joints = [(0, 0, 0)] + [
        (x, y + sum(lengths[:joint]), 0)
        for (x, y), lengths in zip(bases, bones, strict=True)
        for joint in range(4)
    ]
    limb = np.array([[0, -0.4, 0.2], [0, -0.25, 0]])
    return Arm(
        np.zeros((3, 3)), np.array([[0, 1, 2]]), np.zeros((3, 18)), np.array(joints, float), limb
    )


def hands_with(posture, *, view=(0.6, -0.1, 0.25), **movement):
    times, camera = np.arange(0, 5, 0.05), camera_at(np.array(view))
    points = np.array(
        [
            camera.project(
                posed(Player(bare_arm(), None, posture, **movement), "right", NOTES, time).joints
            )
            for time in times
        ]
    )
    rows = np.arange(len(times))
    return players_hands(
        Sight(640, 360, times, rows, rows < 0, points, rows * 0 + 1.0, rows * 0 + 0.5, rows * 0)
    )


def usual(shape):
    reach, knuckles, wrist = np.mean(SHAPES[shape], axis=1)
    return Posture(reach, knuckles, knuckles + wrist)


def faults(hands, **options):
    return [finding.kind for finding in judge_hand_shape(hands, **options)[1]]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_is_named_from_the_side_and_not_from_above(shape):
    assert faults(hands_with(usual(shape))) == [shape] * (shape != "correct")
    assert judge_hand_shape(hands_with(usual(shape), view=(0, -0.1, 0.7)))[0].score is None


def test_a_bobbing_wrist():
    assert faults(hands_with(usual("correct"), bobbing=0.35)) == ["unstable_hand"]


def test_a_baseline_excuses_a_pupils_own_shape_and_shows_a_smaller_change():
    flat, good, lower = (
        hands_with(posture)
        for posture in (usual("flat_fingers"), Posture(), Posture(0.87, 0.55, 0.2))
    )
    assert faults(flat, baselines=baselines_of(flat)) == faults(lower) == []
    assert faults(lower, baselines=baselines_of(good)) == ["dropped_wrist"]


def test_a_hand_that_is_resting_is_not_judged():
    flat = hands_with(usual("flat_fingers"))
    assert faults(flat, notes=[replace(note, hand="left") for note in NOTES]) == []


def test_flat_fingers_are_found_on_video_and_round_ones_are_not():
    flat, steady = (
        assess(perceived(clip), perceived(SCORE)) for clip in (FLAT, CLIPS / "steady.mp4")
    )
    assert {(found.kind, found.hand) for found in flat.findings} == {
        ("flat_fingers", "left"),
        ("flat_fingers", "right"),
    }
    assert (kinds(steady), steady.hand_shape_errors, steady.measures["hand_shape"].score) == (
        [],
        0,
        100,
    )


def test_what_the_teacher_does_too_is_no_fault():
    assert kinds(assess(perceived(FLAT), perceived(FLAT))) == []


def test_motion_compares_across_views():
    assessment = assess(perceived(CLIPS / "slips.mp4"), perceived(TEACHER))
    assert (assessment.filming.view, assessment.measures["hand_shape"].score) == ("above", None)
    assert assessment.measures["motion"].score > 80


def test_a_third_hand_is_reported_and_never_judged():
    take, visitor = perceived(CLIPS / "steady.mp4"), perceived(FLAT).sight
    visit = ~visitor.is_left & (visitor.frame > 60) & (visitor.frame < 160)
    more = vars(visitor) | {"track": visitor.track + 100}
    order = np.concatenate([take.sight.frame, visitor.frame[visit]]).argsort(kind="stable")
    columns = ("frame", "is_left", "points", "confidence", "wrong_shape", "track")
    joined = {
        name: np.concatenate([getattr(take.sight, name), more[name][visit]])[order]
        for name in columns
    }
    assert kinds(assess(replace(take, sight=replace(take.sight, **joined)), perceived(SCORE))) == [
        "third_hand"
    ]


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ("drawbox=c=gray:t=fill", "out of sight"),
        ("lutrgb=r=val/4:g=val/4:b=val/4", "dark"),
        ("crop=640:170:0:0", "a little down"),
    ],
)
def test_trouble_with_the_filming_is_named_and_the_notes_are_still_judged(change, advice, tmp_path):
    take = perceive(
        ffmpeg("-i", CLIPS / "slips.mp4", "-t", "8", "-vf", change, tmp_path / "take.mp4"), fps=5
    )
    assessment = assess(take, perceived(TEACHER))
    assert advice in " ".join(assessment.filming.advice)
    assert assessment.measures["notes"].score
    if advice == "out of sight":
        assert all(
            assessment.measures[name].score is None and assessment.measures[name].reason
            for name in ("motion", "hand_shape", "fingering")
        )
