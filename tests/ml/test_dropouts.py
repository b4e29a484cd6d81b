import numpy as np
import pytest
import soundfile

from ml.hearing.spectrum import SAMPLE_RATE
from ml.pipeline.assessing import assess
from ml.pipeline.perceiving import perceive
from tests.material import CLIPS, SCORE, perceived, samples_of


@pytest.mark.parametrize("milliseconds", [10, 60])
def test_holes_in_the_sound_are_no_mistakes_and_hide_none(milliseconds, tmp_path):
    samples = samples_of(CLIPS / "slips.mp4")
    for start in (SAMPLE_RATE * np.array([1.3, 3.3, 4.4, 5.3, 8.4, 14.4, 15.5])).astype(int):
        samples[start : start + milliseconds * SAMPLE_RATE // 1000] = 0
    soundfile.write(tmp_path / "holes.wav", samples, SAMPLE_RATE)
    assert assess(perceive(tmp_path / "holes.wav"), perceived(SCORE)).playing_errors == 3
