import io
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ml.alignment.chords import Chords
from ml.live.coach import Framing, Playing
from ml.live.lessons import Lesson
from ml.live.notes import NoteJudge
from ml.live.stream import Picture, Samples, records_in, write_recording
from ml.pipeline.assessing import assess
from ml.pipeline.perceiving import perceive
from ml.pipeline.references import combined
from ml.types import UnusableFileError
from tests.material import CLIPS, SCORE, exact, perceived, real, tune, wandering
from tests.streaming import records_of

PITCHES = wandering(80)


def judged(played, reference=None):
    """Each note's verdict, the settled mistakes, and the onset of each stroke's place."""
    judge = NoteJudge(exact(reference or tune(PITCHES)).sound)
    verdicts, mistakes, places = [], [], []
    for chord in Chords.of(played).notes:
        mistakes += judge.settle(chord[0].onset)
        verdicts += [call.verdict for call in judge.hear(chord)]
        places.append(judge.place and judge.place[0].onset)
    return verdicts, mistakes + judge.settle(played[-1].onset + 5), places


def later(notes, seconds):
    return [replace(n, onset=n.onset + seconds, offset=n.offset + seconds) for n in notes]


def test_a_wrong_key_is_called_at_once_and_each_mistake_is_counted_once():
    played = tune(PITCHES)
    played[30] = replace(played[30], pitch=max(PITCHES[28:33]) + 1)
    del played[50]
    verdicts, mistakes, _ = judged(played)
    assert [index for index, verdict in enumerate(verdicts) if verdict == "wrong"] == [30]
    assert verdicts.count("right") > 70
    assert [(found.reference_time, bool(found.pitch)) for found in mistakes] == [
        (15, True),
        (25, False),
    ]


@settings(max_examples=12)
@given(stop=st.integers(12, 70), back=st.integers(0, 60), pause=st.floats(1.2, 20))
def test_stopping_and_going_back_or_on_is_followed_and_is_no_mistake(stop, back, pause):
    back = min(back, stop)
    again = later(tune(PITCHES[back : back + 15]), stop / 2 + pause)
    verdicts, mistakes, places = judged(tune(PITCHES[:stop]) + again)
    assert ("wrong" in verdicts, mistakes) == (False, [])
    assert places[-1] == (back + len(again) - 1) / 2


@pytest.mark.parametrize("shift", [-1, 12])
def test_a_flat_piano_or_another_octave_is_followed(shift):
    verdicts, mistakes, _ = judged(tune([pitch + shift for pitch in PITCHES]))
    assert ("wrong" in verdicts, mistakes, set(verdicts[10:])) == (False, [], {"right"})


def test_another_piece_is_not_held_against_the_pupil():
    verdicts, mistakes, _ = judged(tune(np.random.default_rng(0).integers(55, 90, 80)))
    assert ("wrong" in verdicts, mistakes) == (False, [])


@pytest.mark.parametrize("hand", ["left", "right"])
def test_one_hand_alone_misses_none_of_the_others_notes(hand):
    notes = perceived(SCORE).sound.notes
    verdicts, mistakes, _ = judged([note for note in notes if note.hand == hand], notes)
    assert ("wrong" in verdicts, mistakes, verdicts[-1]) == (False, [], "right")


def told(coach, clip):
    return [
        message
        for _, record in records_of(clip)
        for message in (coach.see(record) if isinstance(record, Picture) else coach.hear([record]))
    ]


def of_type(messages, kind):
    return [message for message in messages if message["type"] == kind]


@pytest.mark.parametrize("name", ["steady", "slips", "flat-fingers"])
def test_live_tells_what_an_upload_does_and_scores_the_same(name, tmp_path):
    clip, reference = (
        CLIPS / f"{name}.mp4",
        combined([perceived(CLIPS / "teacher.mp4"), perceived(SCORE)]),
    )
    uploaded, messages = (
        assess(perceived(clip), reference),
        told(Playing(Lesson(reference), heard=0), clip),
    )
    (tmp_path / "saved").write_bytes(b"".join(bytes(record) for _, record in records_of(clip)))
    write_recording(tmp_path / "saved", tmp_path / "take")
    assert assess(perceive(tmp_path / "take"), reference).overall == pytest.approx(
        uploaded.overall, abs=2
    )
    mistakes = [one["message"] for said in of_type(messages, "settled") for one in said["mistakes"]]
    assert mistakes == [one.message for one in uploaded.findings if one.pitch or one.expected]
    hints = [message["hint"] for message in of_type(messages, "posture")]
    assert len(hints) <= 2 and any("flat" in hint for hint in hints) == (name == "flat-fingers")
    assert of_type(messages, "notes")[-1]["place"]["share"] == 1


def test_a_real_pianist_playing_the_reference_is_hardly_ever_faulted():
    clip = real("eval/video/scarlatti.mp4")
    coach = Playing(Lesson(perceive(clip, fps=None)), heard=0)
    messages = [one for _, sound in records_of(clip, None) for one in coach.hear([sound])]
    verdicts = [note["verdict"] for one in of_type(messages, "notes") for note in one["notes"]]
    faults = verdicts.count("wrong") + sum(
        len(one["mistakes"]) for one in of_type(messages, "settled")
    )
    assert verdicts.count("right") > 0.8 * len(verdicts) and faults < 0.01 * len(verdicts)


def jpeg(size=(64, 48), mode="RGB"):
    Image.new(mode, size).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def test_the_framing_check_passes_good_filming_and_fails_a_dark_silent_room():
    checks = ("hands", "keys", "light", "piano")
    good = of_type(told(Framing(), CLIPS / "slips.mp4"), "framing")[6]
    coach = Framing()
    assert not list(coach.hear([Samples(44100, bytes(88200))]))
    (bad,) = of_type(coach.see(Picture(1, jpeg(mode="L"))), "framing")
    assert [(good[name], bad[name]) for name in checks] == [(True, False)] * 4


@given(
    edits=st.lists(st.tuples(st.integers(0, 760), st.integers(0, 255)), max_size=6),
    cut=st.integers(0, 1500),
)
def test_a_damaged_message_is_read_or_refused_with_a_reason(edits, cut):
    data = bytearray(bytes(Samples(48000, bytes(100))) + bytes(Picture(0.5, jpeg())))
    for place, value in edits:
        data[place] = value
    coach = Playing(Lesson(exact(tune(PITCHES))), heard=0)
    with suppress(UnusableFileError):
        for record in records_in(io.BytesIO(data[:cut])):
            answers = coach.see(record) if isinstance(record, Picture) else coach.hear([record])
            assert all(answer["type"] == "hands" for answer in answers)


def test_a_huge_picture_is_refused_before_it_is_decoded():
    with pytest.raises(UnusableFileError, match="1280x720"):
        list(records_in(io.BytesIO(bytes(Picture(0, jpeg((1300, 720)))))))
