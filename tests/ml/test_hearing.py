import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import resample_poly

from ml.benchmarks.matches import f1
from ml.hearing.notes import Listener
from ml.hearing.pitch import nearest_key, partials
from ml.hearing.spectrum import SAMPLE_RATE
from ml.pipeline.pitch_view import pitch_view
from tests.material import CLIPS, TRUTH, heard, samples_of

SAMPLES = samples_of(CLIPS / "teacher.mp4")


def strokes(performance, stretch=1.0):
    return [(note.onset / stretch, note.pitch) for note in performance.sound.heard]


@pytest.mark.parametrize("gain", [1, 0.03])
def test_hears_the_notes_that_were_played(gain):
    assert f1([(TRUTH["teacher"]["notes"], strokes(heard(SAMPLES * gain)))], within=0.025) > 0.95


@settings(max_examples=4)
@given(st.lists(st.integers(0, len(SAMPLES)), max_size=6))
def test_how_the_samples_arrive_makes_no_difference(cuts):
    assert heard(*np.split(SAMPLES, sorted(cuts))).sound == heard(SAMPLES).sound


@pytest.mark.parametrize("chunk", [640, 1100])
def test_live_each_note_comes_soon_and_nothing_is_kept(chunk):
    listener, notes, waits = Listener(live=True), [], []
    for start in range(0, len(SAMPLES), chunk):
        struck = [n for n in listener.listen(SAMPLES[start : start + chunk]) if n.confidence > 0.5]
        notes += [(note.onset, note.pitch) for note in struck]
        waits += [start / SAMPLE_RATE - note.onset for note in struck]
    assert f1([(TRUTH["teacher"]["notes"], notes)], within=0.025) > 0.95
    assert max(waits) < 0.14
    assert listener.listen(SAMPLES[:0]) == []
    assert not listener._notes
    assert sum(map(len, listener._waiting)) < 2048


@pytest.mark.parametrize("cents", [-42, 30])
def test_measures_the_tuning_and_keeps_the_keys(cents):
    down = round(1000 * 2 ** (cents / 1200))
    retuned = heard(resample_poly(SAMPLES, 1000, down).astype(np.float32))
    assert retuned.sound.tuning_cents - heard(SAMPLES).sound.tuning_cents == pytest.approx(
        cents, abs=4
    )
    assert f1([(TRUTH["teacher"]["notes"], strokes(retuned, 1000 / down))], within=0.05) > 0.95


@pytest.mark.parametrize("length", [1, 400, SAMPLE_RATE * 11])
def test_silence_and_hiss_have_no_notes(length):
    assert heard(np.zeros(length, np.float32)).sound.is_silent
    assert (
        heard(np.random.default_rng(0).normal(0, 0.01, length).astype(np.float32)).sound.heard == []
    )


def test_783_hertz_is_g5_two_cents_flat():
    found = partials(np.sin(2 * np.pi * 783 * np.arange(4000) / SAMPLE_RATE), near=79)
    assert nearest_key(found.fundamental) == (79, pytest.approx(-2.2, abs=0.1))


def test_the_pitch_view_looks_at_the_right_moment():
    onset, pitch = TRUTH["teacher"]["notes"][20]
    view = pitch_view(CLIPS / "teacher.mp4", time=onset, pitch=pitch, tuning_cents=0)
    assert view["key"] == pitch
    assert [harmonic["number"] for harmonic in view["harmonics"]][:3] == [1, 2, 3]
    start = round((onset + 0.02) * SAMPLE_RATE)
    assert (
        np.corrcoef(view["waveform"], SAMPLES[start : start + len(view["waveform"])])[0, 1] > 0.95
    )
