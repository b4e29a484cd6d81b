from dataclasses import replace

import numpy as np
import pytest

from ml.pipeline.assessing import assess
from tests.material import exact, kinds, tune, wandering

PITCHES = wandering(60)


def lengths(**changed):
    return [changed.get(f"at{place}", 0.5) for place in range(60)]


def judged(played, wanted=None):
    return assess(exact(tune(PITCHES, played)), exact(tune(PITCHES, wanted)))


def test_a_dotted_pair_played_even():
    (finding,) = judged(lengths(), lengths(at20=0.75, at21=0.25)).findings
    assert (finding.kind, finding.time, finding.end, finding.pitch) == (
        "wrong_rhythm",
        10,
        11,
        PITCHES[20],
    )


def test_a_rest_cut_short():
    assert kinds(judged(lengths(), lengths(at20=1.5))) == ["wrong_rhythm"]


def test_a_hesitation():
    assessment = judged(lengths(at20=2))
    assert kinds(assessment) == ["hesitation"]
    assert assessment.measures["rhythm"].score < assessment.measures["notes"].score == 100


@pytest.mark.parametrize(("length", "kind"), [(0.33, "rushing"), (0.75, "dragging")])
def test_a_stretch_off_the_pupils_own_tempo(length, kind):
    assessment = judged([0.5] * 20 + [length] * 15 + [0.5] * 25)
    assert kinds(assessment) == [kind]
    speeds = [speed for _, speed in assessment.measures["rhythm"].details["tempo_curve"]]
    assert (speeds[5], speeds[27]) == pytest.approx((1, 0.5 / length), abs=0.01)


def test_rubato_and_a_closing_ritardando_are_no_errors():
    breathing = 0.5 * (1 + 0.2 * np.sin(np.arange(60) * np.pi / 8))
    breathing[-5:] *= [1.2, 1.5, 1.9, 2.4, 3]
    assessment = judged(breathing.tolist())
    assert kinds(assessment) == []
    assert assessment.overall > 90


def test_hands_apart():
    right = tune(PITCHES)
    left = [replace(note, pitch=note.pitch - 24) for note in right]
    late = [
        replace(note, onset=note.onset + 0.14) if 10 <= note.onset < 15 else note for note in left
    ]
    assert kinds(assess(exact(right + late), exact(right + left))) == ["hands_apart"]


def test_loud_and_soft_are_relative():
    shape = [45] * 20 + [90] * 10 + [45] * 10 + [90] * 20
    reference = exact(tune(PITCHES, velocities=shape))
    quieter = assess(exact(tune(PITCHES, velocities=[level - 25 for level in shape])), reference)
    assert (kinds(quieter), quieter.measures["dynamics"].score) == ([], 100)
    assert kinds(assess(exact(tune(PITCHES, velocities=[45] * 40 + [90] * 20)), reference)) == [
        "too_soft"
    ]
    assert assess(exact(tune(PITCHES)), reference).measures["dynamics"].score is None


@pytest.mark.parametrize(
    ("wanted", "played", "found"),
    [(1, 0.3, ["too_detached"]), (0.3, 1, ["too_joined"]), (0.3, 3, [])],
)
def test_legato_and_staccato_unless_the_pedal_hides_them(wanted, played, found):
    assert (
        kinds(assess(exact(tune(PITCHES, held=played)), exact(tune(PITCHES, held=wanted)))) == found
    )
