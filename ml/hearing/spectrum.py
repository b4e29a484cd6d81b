"""The FFT, folded into three bins a semitone: what the notes network reads."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from ml.types import Float32, Floats

SAMPLE_RATE = 16_000
HOP = 320
FRAME_SECONDS = HOP / SAMPLE_RATE
# The long window tells low pitches apart; the short one tells when a note began.
WINDOWS = (2048, 768)
LONG_WINDOW = WINDOWS[0]
LOWEST_KEY = 21
KEYS = 88
BINS_PER_SEMITONE = 3
# From an octave under the lowest key up to the last semitone under 8 kHz.
LOWEST_BIN_PITCH = LOWEST_KEY - 12
BINS = (119 - LOWEST_BIN_PITCH) * BINS_PER_SEMITONE
FLOOR_DECIBELS = -110.0


def hertz(pitch: Floats | float) -> Floats:
    return 440.0 * np.exp2((np.asarray(pitch) - 69) / 12)


def magnitudes(samples: Float32) -> list[Float32]:
    """For each window, (frames, FFT bins). Frame k is centred on k * HOP + LONG_WINDOW / 2."""
    frames = sliding_window_view(samples, LONG_WINDOW)[::HOP]
    spectra = []
    for size in WINDOWS:
        margin = (LONG_WINDOW - size) // 2
        taper = (np.hanning(size) * 4 / size).astype(np.float32)
        spectra.append(np.abs(fft.rfft(frames[:, margin : margin + size] * taper)))
    return spectra


def decibel_bins(spectra: list[Float32], *, tuning_cents: int) -> Float32:
    """(windows, frames, BINS) in dB full scale, centred on the keys of a piano so tuned."""
    folded = [
        spectrum @ _folding(size, tuning_cents)
        for size, spectrum in zip(WINDOWS, spectra, strict=True)
    ]
    floor = np.float32(10 ** (FLOOR_DECIBELS / 20))
    return 20 * np.log10(np.stack(folded) + floor)


@lru_cache(maxsize=64)
def _folding(size: int, tuning_cents: int) -> Float32:
    """(FFT bins, BINS) triangles, never narrower than an FFT bin, so low bins interpolate."""
    pitches = LOWEST_BIN_PITCH + (np.arange(BINS) - 1) / BINS_PER_SEMITONE + tuning_cents / 100
    centres = hertz(pitches) * size / SAMPLE_RATE
    widths = np.maximum(1, centres * (2 ** (1 / 12 / BINS_PER_SEMITONE) - 1))
    distances = np.abs(np.arange(size // 2 + 1)[:, None] - centres)
    return np.maximum(0, 1 - distances / widths).astype(np.float32)
