"""How children really practise, cut and spliced from real recordings. Each is one finding."""

from dataclasses import replace

import numpy as np
import pytest

from ml.hearing.spectrum import SAMPLE_RATE
from ml.judging.wording import KINDS
from ml.pipeline.assessing import assess
from ml.types import Note
from tests.material import exact, ffmpeg, heard, kinds, perceived, real, samples_of, tune, wandering

STOP = np.zeros(2 * SAMPLE_RATE, np.float32)


@pytest.fixture(scope="module", params=["eval/video/scarlatti.mp4", "eval/notes/close"])
def recording(request):
    path = real(request.param)
    return min(path.glob("*.flac")) if path.is_dir() else path


@pytest.fixture(scope="module")
def cut(recording):
    samples = samples_of(recording)
    return lambda start, end: samples[start * SAMPLE_RATE : end * SAMPLE_RATE]


@pytest.fixture(scope="module")
def teacher(cut):
    return heard(cut(0, 30))


def summary(assessment):
    """What it says about the practising, having checked that there is no hail of wrong notes."""
    assert assessment.playing_errors <= 3
    return [kind for kind in kinds(assessment) if KINDS[kind].group == "practice"]


@pytest.mark.parametrize(("speed", "kind"), [(0.5, "slow_tempo"), (2, "fast_tempo")])
def test_half_and_double_speed(recording, teacher, tmp_path, speed, kind):
    copy = ffmpeg("-t", "30", "-i", recording, "-af", f"atempo={speed}", tmp_path / "take.wav")
    assessment = assess(heard(samples_of(copy)), teacher)
    assert [kind for kind in kinds(assessment) if KINDS[kind].group == "practice"] == [kind]
    # Stretching a recording doubles and drops some strokes.
    assert assessment.measures["notes"].score > 80


def test_a_pause(cut, teacher):
    assessment = assess(heard(cut(0, 15), STOP, cut(15, 30)), teacher)
    assert summary(assessment) == []
    assert kinds(assessment).count("hesitation") == 1


def test_a_false_start(cut, teacher):
    assessment = assess(heard(cut(0, 7), STOP, cut(0, 30)), teacher)
    assert summary(assessment) == ["started_again"]
    assert assessment.overall > 90


def test_going_back(cut, teacher):
    assessment = assess(heard(cut(0, 18), STOP, cut(14, 30)), teacher)
    assert summary(assessment) == ["went_back"]
    (back,) = (finding for finding in assessment.findings if finding.kind == "went_back")
    assert back.reference_time == pytest.approx(14, abs=0.7)


def test_stopping_early(cut, teacher):
    assessment = assess(heard(cut(0, 15)), teacher)
    assert summary(assessment) == ["stopped_early"]
    assert assessment.overall < 65


def test_one_section(cut, teacher):
    assert summary(assess(heard(cut(12, 22)), teacher)) == ["started_late", "stopped_early"]


def test_a_skipped_repeat(cut):
    assessment = assess(heard(cut(0, 30)), heard(cut(0, 15), cut(0, 30)))
    assert summary(assessment) == ["skipped_repeat"]
    assert assessment.overall > 90


def test_talk_before_and_after(cut, teacher):
    talk = np.concatenate(
        [
            samples_of(real(f"eval/video/{clip}.mp4"))[: 8 * SAMPLE_RATE]
            for clip in ("beginner-portrait", "closeup-left-hand")
        ]
    )
    assessment = assess(heard(talk, cut(0, 30), talk), teacher)
    assert summary(assessment) == []
    assert assessment.overall > 90


def test_the_wrong_octave(teacher, cut):
    higher = replace(
        teacher.sound,
        notes=tuple(replace(note, pitch=note.pitch + 12) for note in teacher.sound.notes),
    )
    assert summary(assess(heard(cut(0, 30)), replace(teacher, sound=higher))) == ["octave_too_low"]


def test_no_piano(teacher):
    assessment = assess(heard(samples_of(real("eval/video/closeup-left-hand.mp4"))), teacher)
    assert assessment.overall is None
    assert assessment.reason.startswith("No piano")


@pytest.mark.parametrize("clip", ["dark-upright", "ode-to-joy-right-hand", "keyboard-strip"])
def test_another_piece(cut, clip):
    assessment = assess(heard(samples_of(real(f"eval/video/{clip}.mp4"))), heard(cut(0, 60)))
    assert assessment.overall is None
    assert "another piece" in assessment.reason


@pytest.mark.parametrize("hand", ["left", "right"])
def test_one_hand_alone(hand):
    folder = real("eval/mistakes/sight-reading-phone")
    both = exact(
        [note for name in ("lh", "rh") for note in perceived(folder / f"{name}.mid").sound.notes]
    )
    (finding,) = assess(perceived(folder / f"{hand[0]}h-1.flac"), both).findings
    assert (finding.kind, finding.hand) == ("one_hand", hand)


def test_phone_takes_show_their_known_fault_and_nothing_else():
    folder = real("eval/mistakes/sight-reading-phone")
    found = {
        take.stem: kinds(assess(perceived(take), perceived(folder / f"{take.stem[:2]}.mid")))
        for take in folder.glob("*.flac")
    }
    assert {take: faults for take, faults in found.items() if faults} == {
        "lh-rhythm-mistake-notes-3-4": ["wrong_rhythm"],
        "rh-missing-notes-at-end": ["stopped_early"],
    }


@pytest.mark.parametrize(
    "name",
    [
        "happy-birthday",
        "ode-to-joy",
        "minuet-in-g",
        "fur-elise-easy",
        "greensleeves-fingered",
        "prelude-in-c",
    ],
)
@pytest.mark.parametrize("hand", ["left", "right"])
def test_either_staff_of_a_score_alone(name, hand):
    score = perceived(real(f"scores/{name}.mxl"))
    part = [
        Note(n.onset, n.offset, n.pitch, n.velocity) for n in score.sound.notes if n.hand == hand
    ]
    assessment = assess(exact(part), score)
    assert assessment.playing_errors == 0
    assert ("one_hand", hand) in [(found.kind, found.hand) for found in assessment.findings]


def test_what_was_played_before_the_microphone_came_on_is_not_missed():
    notes = tune(wandering(40))
    late = exact(notes[5:])
    unheard = replace(late, sound=replace(late.sound, begins=2.4))
    assert kinds(assess(late, exact(notes))) == ["started_late"]
    assert (kinds(excused := assess(unheard, exact(notes))), excused.overall) == ([], 100)
