from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ml.media.decoding import Frame, open_recording
from ml.pipeline.assessing import assess
from ml.pipeline.storing import dump_performance, load_performance
from ml.seeing.geometry import joint_angles, pitch_angles
from ml.seeing.keypoints import Joints
from ml.seeing.tracking import HandTracker
from ml.seeing.tracks import Track
from tests.material import CLIPS, REPOSITORY, SCORE, TRUTH, from_above, perceived

TEACHER = CLIPS / "teacher.mp4"


def hand_alone(is_left):
    """The picture, and where that hand and its sleeve are in it."""
    picture = from_above()
    red, _, blue = picture.astype(int).transpose(2, 0, 1)
    mask = np.abs(red - blue) > 30
    middle = int(np.array(TRUTH["slips"]["joints_each_second"][0])[..., 0].mean())
    mask[:, slice(middle, None) if is_left else slice(middle)] = mask[:60] = False
    return picture, mask[..., None]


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


@pytest.mark.parametrize("is_left", [False, True])
def test_a_finger_that_bends_to_the_palm_has_a_positive_pitch(is_left):
    sight = perceived(CLIPS / "slips.mp4").sight
    angles = pitch_angles(sight.points[sight.is_left == is_left], looks_left=is_left)
    assert np.degrees(np.median(angles[:, 1:, 2])) > 30


def test_hands_keep_their_sides_as_they_cross():
    left, right = hand_alone(True), hand_alone(False)
    tracker = HandTracker()
    for step, shift in enumerate(range(0, 320, 8)):
        picture = np.full_like(left[0], 200)
        for (hand, mask), move in ((right, -shift), (left, shift)):
            picture = np.where(np.roll(mask, move // 2, 1), np.roll(hand, move // 2, 1), picture)
        tracker.see(Frame(step / 20, picture, picture.shape[1::-1]))
    sight = tracker.finish()
    for frame, order in ((0, [True, False]), (len(sight.times) - 1, [False, True])):
        rows = np.flatnonzero(sight.frame == frame)
        assert sight.is_left[rows[sight.points[rows, 0, 0].argsort()]].tolist() == order


def test_a_reflection_is_not_a_hand():
    picture = from_above()[60:300]
    tracker = HandTracker()
    tracker.see(Frame(0, both := np.vstack([picture[::-1] // 2, picture]), both.shape[1::-1]))
    assert (tracker.finish().points[:, 0, 1] > len(picture)).tolist() == [True, True]


def test_a_still_hand_is_steadied_and_a_quick_one_keeps_up():
    rng, shape = np.random.default_rng(0), perceived(TEACHER).sight.points[0].astype(float)
    size, misses = np.ptp(shape[:, :2], axis=0).max(), {}
    for speed in (0, 3 * size):
        track, misses[speed] = Track(shape, 1, 0, 0, False), []
        for step in range(1, 60):
            true = shape + np.array([speed * step / 30, 0, 0])
            track.move_to(Joints(true + rng.normal(0, 0.01 * size, shape.shape), 1, 0), 1 / 30)
            misses[speed].append((track.points - true) / size)
    assert np.std(misses[0]) < 0.0075
    assert abs(np.mean(misses[3 * size], axis=(0, 1))[0]) < 0.003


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


def test_a_performance_stored_in_format_1_opens_whole():
    stored = load_performance((REPOSITORY / "tests/released/performance-1.npz").read_bytes())
    assert (len(stored.sound.notes), stored.sight.points.shape) == (20, (120, 21, 3))
    assert stored.sight.points.sum() == pytest.approx(1_262_861, abs=1)
    assert assess(replace(stored, sound=None), perceived(TEACHER)).measures["motion"].score > 50
