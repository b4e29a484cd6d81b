from dataclasses import replace
from statistics import mode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ml.pipeline.assessing import assess
from ml.types import Landmark, Note, Performance, Sound
from tests.material import exact, kinds, tune, wandering

PIECE = tune(wandering(60))


def as_heard(notes):
    return replace(exact(notes), sound=replace(exact(notes).sound, is_exact=False))


@given(st.integers(0, 999), st.floats(0.65, 1.55), st.floats(0, 20))
def test_right_playing_is_left_alone_at_any_speed(seed, pace, wait):
    piece = tune(wandering(40, seed))
    take = [
        replace(note, onset=wait + note.onset * pace, offset=wait + note.offset * pace)
        for note in piece
    ]
    assessment = assess(exact(take), exact(piece))
    assert (assessment.overall, assessment.findings) == (100, [])


@given(st.integers(0, 59), st.sampled_from([-4, -2, -1, 1, 2, 3]))
def test_one_wrong_key_is_one_finding(place, slip):
    take = list(PIECE)
    take[place] = replace(take[place], pitch=take[place].pitch + slip)
    (finding,) = assess(exact(take), exact(PIECE)).findings
    assert finding.kind == ("semitone_slip" if abs(slip) == 1 else "wrong_note")
    assert (finding.time, finding.pitch, finding.expected) == (
        place / 2,
        take[place].pitch,
        PIECE[place].pitch,
    )


@given(st.integers(1, 58))
def test_a_missed_note_is_placed_where_it_was_due(place):
    (finding,) = assess(exact(PIECE[:place] + PIECE[place + 1 :]), exact(PIECE)).findings
    assert (finding.kind, finding.time, finding.expected) == (
        "missed_note",
        place / 2,
        PIECE[place].pitch,
    )


@given(st.integers(0, 58))
def test_an_extra_note(place):
    (finding,) = assess(
        exact([*PIECE, Note(place / 2 + 0.25, place / 2 + 0.4, 66, 60)]), exact(PIECE)
    ).findings
    assert (finding.kind, finding.pitch) == ("extra_note", 66)


@given(st.integers(1, 999))
def test_another_tune_in_the_same_key_gets_no_score(seed):
    assessment = assess(exact(tune(wandering(60, seed))), exact(PIECE))
    assert assessment.overall is None
    assert "another piece" in assessment.reason
    assert all(measure.score is None and measure.reason for measure in assessment.measures.values())


@given(
    st.lists(
        st.tuples(st.floats(0, 8), st.integers(58, 64), st.floats(0.03, 1)), min_size=1, max_size=25
    ),
    st.data(),
)
def test_any_notes_get_a_score_or_a_reason(strokes, data):
    notes = [
        Note(onset, onset + 0.2, pitch, 60, confidence) for onset, pitch, confidence in strokes
    ]
    take = as_heard(data.draw(st.lists(st.sampled_from(notes), min_size=1, unique=True)))
    assessment = assess(take, exact([replace(note, confidence=1) for note in notes]))
    assert assessment.reason if assessment.overall is None else 0 <= assessment.overall <= 100
    assert all(
        0 <= finding.time <= finding.end <= take.duration + 0.001 for finding in assessment.findings
    )


@pytest.mark.parametrize("confidence", [0.1, 0.6])
def test_a_doubtful_note_of_the_teachers_may_be_played_or_not(confidence):
    doubtful = Note(5, 5.4, 50, 40, confidence)
    reference = as_heard([*PIECE, doubtful])
    assert kinds(assess(exact(PIECE), reference)) == []
    assert kinds(assess(exact([*PIECE, replace(doubtful, confidence=1)]), reference)) == []


def test_the_reference_decides_a_doubtful_note_of_the_pupils():
    faint = [replace(note, confidence=0.1) if note is PIECE[20] else note for note in PIECE]
    assert kinds(assess(as_heard([*faint, Note(3.2, 3.4, 66, 30, 0.6)]), exact(PIECE))) == []


@pytest.mark.parametrize(
    ("shift", "found", "cents"), [(-1, [], -100), (1, [], 100), (12, ["octave_too_high"], 0)]
)
def test_a_piano_out_of_tune_or_another_octave_is_no_wrong_note(shift, found, cents):
    assessment = assess(
        as_heard([replace(note, pitch=note.pitch + shift) for note in PIECE]), exact(PIECE)
    )
    assert (kinds(assessment), assessment.tuning_cents) == (found, cents)


def test_half_a_take_scores_half():
    assessment = assess(exact(PIECE[:30]), exact(PIECE))
    assert (kinds(assessment), assessment.overall) == (["stopped_early"], 50)


def test_no_sound_is_a_reason_and_not_a_zero():
    for sound in (None, Sound((), is_silent=True), Sound(())):
        assessment = assess(Performance(10, sound), exact(PIECE))
        assert (assessment.overall, assessment.playing_errors) == (None, None)
        assert assessment.reason


def test_places_are_times_until_bars_or_sections_are_marked():
    take, reference = exact(PIECE[:9] + PIECE[10:]), exact(PIECE)
    marked = {
        (): "0:04 in your teacher's recording",
        (Landmark(4, "Chorus", is_bar=False),): "Chorus (0:04 in your teacher's recording)",
        (Landmark(0, "1"), Landmark(2, "2"), Landmark(4.52, "3")): "bar 3",
    }
    for landmarks, place in marked.items():
        assert assess(take, replace(reference, landmarks=landmarks)).findings[0].place == place


def test_a_habit_leads_the_three_things_to_practise():
    habit = mode(note.pitch for note in PIECE[:50])
    take = [replace(note, pitch=note.pitch + 1) if note.pitch == habit else note for note in PIECE]
    take += [Note(time, time + 0.1, pitch, 60) for time, pitch in ((1.25, 49), (8.25, 51))]
    practise = assess(exact(take[:50] + take[60:]), exact(PIECE)).practise
    assert [finding.kind for finding in practise] == [
        "semitone_slip",
        "stopped_early",
        "extra_note",
    ]
    assert "times" in practise[0].message


def test_a_long_piece_is_followed_far_back():
    pitches = wandering(1200)
    take = tune(pitches[:900] + pitches[100:], [0.5] * 899 + [2] + [0.5] * 1100)
    (finding,) = assess(exact(take), exact(tune(pitches))).findings
    assert (finding.kind, finding.reference_time) == ("went_back", 50)
