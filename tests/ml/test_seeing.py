from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ml.media.decoding import Frame, open_recording
from ml.pipeline.assessing import assess
from ml.pipeline.storing import dump_performance, load_performance
from ml.seeing.geometry import joint_angles
from ml.seeing.tracking import HandTracker
from tests.material import CLIPS, SCORE, TRUTH, kinds, perceived

TEACHER = CLIPS / "teacher.mp4"


@pytest.mark.parametrize("clip", TRUTH)
def test_the_points_sit_on_the_right_hands_fingers(clip):
    sight, shares = perceived(CLIPS / f"{clip}.mp4").sight, []
    for second, hands in enumerate(TRUTH[clip]["joints_each_second"]):
        for is_left, true in zip((True, False), np.array(hands), strict=True):
            found = sight.points[
                np.isclose(sight.times[sight.frame], second) & (sight.is_left == is_left), :, :2
            ]
            near = np.linalg.norm(found - true, axis=-1) < 0.2 * np.ptp(true, axis=0).max()
            shares.append(near.mean() if len(found) == 1 else 0)
    assert np.mean(shares) > 0.9


def test_hands_are_dropped_when_they_go_and_found_when_they_return():
    with open_recording(CLIPS / "slips.mp4") as recording:
        frame = next(recording.read(fps=1, sample_rate=None))
    tracker = HandTracker()
    for time, picture in enumerate([frame.picture, np.full_like(frame.picture, 90), frame.picture]):
        tracker.see(Frame(time, picture, frame.size))
    assert tracker.finish().frame.tolist() == [0, 0, 2, 2]


def test_angles_do_not_depend_on_the_camera():
    points = perceived(TEACHER).sight.points[:5].astype(float)
    moved = -3 * points @ Rotation.random(rng=0).as_matrix() + 100
    np.testing.assert_allclose(joint_angles(moved), joint_angles(points), atol=1e-3)


def test_flat_fingers_are_found_and_round_ones_are_not():
    flat, steady = (
        assess(perceived(CLIPS / f"{name}.mp4"), perceived(TEACHER))
        for name in ("flat-fingers", "steady")
    )
    assert set(kinds(flat)) == {"flat_fingers"}
    assert (kinds(steady), steady.hand_shape_errors, steady.measures["hand_shape"].score) == (
        [],
        0,
        100,
    )
    assert (
        flat.measures["motion"].details["similarity"]
        < steady.measures["motion"].details["similarity"]
    )


def test_what_the_teacher_does_too_is_no_fault():
    flat = perceived(CLIPS / "flat-fingers.mp4")
    assert kinds(assess(flat, flat)) == []


def test_what_a_view_from_above_cannot_show_is_not_judged():
    measures = assess(perceived(CLIPS / "slips.mp4"), perceived(TEACHER)).measures
    assert (measures["hand_shape"].score, measures["motion"].score) == (None, None)
    assert "from the side" in measures["hand_shape"].reason
    assert "another angle" in measures["motion"].reason


def test_a_silent_video_is_judged_on_its_hands_and_says_so():
    assessment = assess(replace(perceived(CLIPS / "steady.mp4"), sound=None), perceived(TEACHER))
    assert (assessment.overall, assessment.measures["notes"].score) == (None, None)
    assert assessment.measures["motion"].score > 70
    assert assessment.reason.startswith("Only the hands")


@pytest.mark.parametrize("file", [TEACHER, SCORE])
def test_a_stored_performance_is_judged_the_same(file):
    stored, take = (
        load_performance(dump_performance(perceived(file))),
        perceived(CLIPS / "slips.mp4"),
    )
    assert replace(stored, sight=None) == replace(perceived(file), sight=None)
    assert assess(take, stored) == assess(take, perceived(file))
