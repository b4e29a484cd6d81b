from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.judging.touches import fingertips
from ml.pipeline.assessing import assess
from ml.pipeline.briefs import WEIGHTS, Brief
from ml.pipeline.perceiving import perceive
from ml.scores.scales import KEYS, scale_score
from ml.seeing.keyboard import find_keyboard
from ml.seeing.keys import is_black, transformed
from tests.material import CLIPS, SCORE, TRUTH, ffmpeg, from_above, kinds, perceived

ABOVE = CLIPS / "slips.mp4"


@settings(derandomize=True, deadline=None, max_examples=25)
@given(angle=st.floats(0, 360), zoom=st.floats(0.7, 1.4), lean=st.floats(-4e-4, 4e-4))
def test_the_same_keys_are_found_however_the_phone_is_held(angle, zoom, lean):
    picture = from_above()
    moving = np.vstack([cv2.getRotationMatrix2D((320, 120), angle, zoom), [lean, 0, 1]])
    moving[:2, 2] += (60, 260)
    upright, moved = (
        find_keyboard(picture),
        find_keyboard(cv2.warpPerspective(picture, moving, (760, 760))),
    )
    places = np.array([[along, 0.4] for along in np.linspace(upright.low + 8, upright.high - 8, 5)])
    found = transformed(np.linalg.inv(moved.to_pixels) @ moving @ upright.to_pixels, places)
    assert np.abs((found[:, 0] - places[:, 0] + 3.5) % 7 - 3.5).max() < 0.25
    assert np.abs(found[:, 1] - 0.4).max() < 0.12


@pytest.mark.parametrize(
    "picture", [np.zeros((1, 1, 3)), np.random.default_rng(0).integers(256, size=(200, 300, 3))]
)
def test_no_keyboard(picture):
    assert find_keyboard(picture.astype(np.uint8)) is None


def fingers_of(take):
    notes = [note for note in take.sound.heard if note.pitch >= 60]
    return {
        (note.pitch, touch.hand, touch.finger)
        for note, touch in zip(notes, fingertips(take.sight).touches(notes), strict=True)
        if touch and note.pitch != 66
    }


def test_each_finger_is_named_in_a_mirrored_video_too(tmp_path):
    mirrored = perceive(
        ffmpeg("-i", ABOVE, "-vf", "hflip", "-c:a", "copy", tmp_path / "selfie.mp4")
    )
    true = {
        (pitch, "right", finger)
        for (_, pitch), finger in zip(
            TRUTH["slips"]["notes"], TRUTH["slips"]["fingers"], strict=True
        )
        if pitch >= 60 and pitch != 66
    }
    assert fingers_of(perceived(ABOVE)) == fingers_of(mirrored) == true
    assert [
        assess(take, perceived(SCORE)).filming.is_mirrored for take in (perceived(ABOVE), mirrored)
    ] == [False, True]


def test_other_fingering_is_advice_unless_it_counts():
    score = perceived(SCORE)
    notes = tuple(
        replace(note, finger=4) if note.pitch == 64 else note for note in score.sound.notes
    )
    other = replace(score, sound=replace(score.sound, notes=notes))
    same, advised = assess(perceived(ABOVE), score), assess(perceived(ABOVE), other)
    assert "wrong_fingering" not in kinds(same)
    assert {
        (found.finger, found.expected_finger)
        for found in advised.findings
        if found.kind == "wrong_fingering"
    } == {(3, 4)}
    counted = assess(perceived(ABOVE), other, Brief(WEIGHTS | {"fingering": 100}))
    assert same.overall == advised.overall
    assert counted.overall == pytest.approx(advised.measures["fingering"].score, abs=0.3)


def test_a_teachers_video_gives_the_fingering_without_a_score():
    assert assess(perceived(ABOVE), perceived(ABOVE)).measures["fingering"].score == 100
    assert (
        "from above"
        in assess(perceived(CLIPS / "steady.mp4"), perceived(ABOVE)).measures["fingering"].reason
    )


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("is_arpeggio", [False, True])
def test_scales_have_their_notes_and_playable_fingering(key, is_arpeggio, tmp_path):
    (file := tmp_path / "scale").write_bytes(
        scale_score(key, octaves=2, hands=("left", "right"), is_arpeggio=is_arpeggio)
    )
    notes = perceive(file).sound.notes
    steps = {
        "major": ([2, 2, 1, 2, 2, 2, 1], [4, 3, 5]),
        "minor": ([2, 1, 2, 2, 1, 3, 1], [3, 4, 5]),
    }[key.split()[1]][is_arpeggio]
    for hand, outwards in (("right", 1), ("left", -1)):
        pitches, fingers = np.array(
            [(note.pitch, note.finger) for note in notes if note.hand == hand]
        ).T
        assert np.diff(pitches).tolist() == 2 * steps + [-step for step in 2 * steps[::-1]]
        assert is_black(pitches).all() or not is_black(pitches[fingers == 1]).any()
        # A finger moves on to a further one, or else the thumb passes.
        crosses = np.diff(fingers) * np.diff(pitches) * outwards <= 0
        assert (np.minimum(fingers[1:], fingers[:-1])[crosses] == 1).all()
