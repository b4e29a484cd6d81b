from dataclasses import replace

import numpy as np

from ml.pipeline.assessing import assess
from ml.pipeline.watching import curves_report
from tests.material import CLIPS, SCORE, kinds, perceived


def test_fingers_that_slide_along_the_keys_strike_sideways():
    take = perceived(CLIPS / "slips.mp4")
    sight, onsets = take.sight, np.array([0, *(note.onset for note in take.sound.heard)])
    times, (low, high, *_) = sight.times[sight.frame], sight.keyboard.corners[0]
    white_key = (high - low) / (sight.keyboard.high - sight.keyboard.low)
    since = times - onsets[np.maximum(onsets.searchsorted(times + 0.1) - 1, 0)]
    points = sight.points.copy()
    points[..., :2] += (4 * since.clip(-0.1, 0.2))[:, None, None] * white_key
    sliding = replace(take, sight=replace(sight, points=points))
    found = ["sideways_stroke" in kinds(assess(one, perceived(SCORE))) for one in (take, sliding)]
    assert found == [False, True]


def test_each_joints_curve_lies_beside_the_teachers():
    teacher = perceived(CLIPS / "teacher.mp4")
    same, flat = (
        curves_report(take, teacher) for take in (teacher, perceived(CLIPS / "flat-fingers.mp4"))
    )
    apart = [
        np.mean(
            [
                np.abs(np.subtract(joint["take"], joint["reference"]))
                for joint in report["right"]["joints"].values()
            ]
        )
        for report in (same, flat)
    ]
    assert len(same["right"]["joints"]) == 15 and apart[0] < 0.5 and apart[1] > 10


def test_joints_that_jump_about_are_not_taken_for_movement():
    take = perceived(CLIPS / "teacher.mp4")
    noise = np.random.default_rng(0).normal(size=take.sight.points.shape)
    scores = [
        assess(
            replace(take, sight=replace(take.sight, points=take.sight.points + pixels * noise)),
            take,
        )
        .measures["motion"]
        .score
        for pixels in (0, 2, 4, 12)
    ]
    assert scores[0] == 100 and scores[-1] is None and all(score in (100, None) for score in scores)
