from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.judging.dexterity import Norms
from ml.judging.span import out_of_reach, stretches
from ml.pipeline.assessing import assess
from ml.pipeline.briefs import Brief
from ml.pipeline.finger_tests import measure
from ml.pipeline.perceiving import perceive
from ml.types import Note
from tests.material import CLIPS, exact, perceived, played, strokes, tune, wandering


def measured(notes, tmp_path, test="R2"):
    file = played(notes, tmp_path / "try.wav")
    return measure(file, perceive(file), test)


def test_the_papers_values():
    table = {900: 111.06, 1019: 100.09, 1073: 95.41, 1469: 66.96, 1829: 50.0, 2041: 43.98, 2042: 0}
    assert {time: Norms().uncapped(time) for time in table} == pytest.approx(table, abs=0.00501)
    assert Norms().score(900) == 100


@settings(derandomize=True, deadline=None, max_examples=12)
@given(
    pitch=st.integers(40, 88),
    rate=st.floats(4, 11),
    count=st.integers(10, 14),
    pedal=st.booleans(),
)
def test_the_first_ten_strokes_are_timed(pitch, rate, count, pedal, tmp_path_factory):
    notes = strokes(count, pitch=pitch, rate=rate, pedal=pedal)
    found = measured(notes, tmp_path_factory.mktemp("try"))
    assert found["keystrokes"] == count
    assert found["milliseconds"] == pytest.approx(1000 * (notes[9].onset - notes[0].onset), abs=10)


@pytest.mark.parametrize(
    ("notes", "reason"),
    [
        (strokes(7), "7 of the ten"),
        ([], "No piano"),
        (tune([60, 62] * 10, [0.15] * 20), "More than one key"),
        (strokes(12) + strokes(12, pitch=66), "More than one key"),
    ],
)
def test_what_is_not_the_test_gets_a_reason_and_no_score(notes, reason, tmp_path):
    found = measured(notes, tmp_path)
    assert (found["score"], found["milliseconds"]) == (None, None) and reason in found["reason"]


def test_video_tells_which_finger_struck():
    """The middle finger plays E nine times in this clip, and each is taken for two strokes."""
    take = perceived(CLIPS / "slips.mp4")
    notes = tuple(
        replace(note, onset=note.onset + later)
        for note in take.sound.heard
        if note.pitch == 64
        for later in (0, 0.1)
    )
    only_e = replace(take, sound=replace(take.sound, notes=notes, is_exact=True))
    assert measure(None, only_e, "R3")["finger_seen"] == "R3"
    assert "R3 played, and this test is for R2" in measure(None, only_e, "R2")["reason"]


@pytest.mark.parametrize("low", [43, 60, 72])
@pytest.mark.parametrize("semitones", [2, 7, 12, 16])
def test_a_span_is_the_interval_heard(low, semitones, tmp_path):
    notes = [Note(0.5, 2, low, 70), Note(1.1, 2, low + semitones, 70)]
    assert measured(notes, tmp_path, "R1-5") == {"semitones": semitones, "reason": None}


@pytest.mark.parametrize("keys", [[60], [60, 64, 69], [40, 80]])
def test_a_span_needs_two_keys_of_one_hand(keys, tmp_path):
    assert measured(tune(keys), tmp_path, "L1-2")["semitones"] is None


def test_fingering_decides_which_pair_has_to_reach():
    chord = [
        Note(0, 1, pitch, 64, hand="right", finger=finger)
        for pitch, finger in ((60, 1), (67, 2), (69, 5))
    ]
    asked = stretches(exact(chord))
    assert {one.pair: one.semitones for one in asked} == {"R1-2": 7, "R1-5": 9, "R2-5": 2}
    assert [one.pair for one in out_of_reach(asked, {"R1-2": 6, "R1-5": 9, "L1-5": 1})] == ["R1-2"]
    assert stretches(exact([Note(0, 1, 48, 64), Note(0, 1, 62, 64)])) == []


def test_rolling_a_chord_that_is_out_of_reach_costs_nothing():
    melody = [replace(note, hand="right") for note in tune(wandering(30), [0.7] * 30)]
    tenths = [
        Note(note.onset, note.offset, pitch, 64, hand="left")
        for note in melody[5:20]
        for pitch in (36, 52)
    ]
    rolled = [replace(note, onset=note.onset - 0.3 * (note.pitch == 36)) for note in tenths]
    take, reference = exact(melody + rolled), exact(melody + tenths)
    small, large = (assess(take, reference, Brief(spans={"L1-5": span})) for span in (12, 16))
    assert (small.findings, small.overall) == ([], 100)
    assert large.findings
