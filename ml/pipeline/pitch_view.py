"""The waveform and spectrum of one note of a recording, as plain data."""

from pathlib import Path
from typing import Any

import numpy as np

from ml.hearing import pitch as pitches
from ml.hearing.spectrum import SAMPLE_RATE, hertz
from ml.media.decoding import open_recording

WAVEFORM_PERIODS = 8
SPECTRUM_POINTS = 400


def pitch_view(recording: Path, *, time: float, pitch: int, tuning_cents: float) -> dict[str, Any]:
    with open_recording(recording) as opened:
        samples = opened.samples_between(
            time + pitches.START_SECONDS, time + pitches.END_SECONDS, rate=SAMPLE_RATE
        )
    found = pitches.partials(samples, near=pitch + tuning_cents / 100)
    key, cents = pitches.nearest_key(found.fundamental) if found.fundamental else (None, None)
    bin_hertz = SAMPLE_RATE / pitches.FFT_SIZE
    bins = min(
        len(found.spectrum), round((pitches.HARMONICS + 0.5) * float(hertz(pitch)) / bin_hertz)
    )
    step = max(1, bins // SPECTRUM_POINTS)
    peaks = np.maximum.reduceat(found.spectrum[:bins], np.arange(0, bins, step))
    return {
        "fundamental_hertz": found.fundamental and round(found.fundamental, 1),
        "key": key,
        "cents": cents and round(cents, 1),
        "harmonics": [
            {"number": number, "hertz": round(at, 1)} for number, at in found.harmonics.items()
        ],
        "sample_rate": SAMPLE_RATE,
        "waveform": samples[: round(WAVEFORM_PERIODS * SAMPLE_RATE / float(hertz(pitch)))]
        .astype(float)
        .round(5)
        .tolist(),
        "spectrum_step_hertz": step * bin_hertz,
        "spectrum_decibels": (20 * np.log10(peaks + 1e-7)).round(1).tolist(),
    }
