"""The FFT, folded into three bins a semitone: what the notes network reads."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ml.types import Float32, Floats, Indices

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
_TAPERS = [(4 * np.hanning(size)).astype(np.float32) for size in WINDOWS]


def hertz(pitch: Floats | float) -> Floats:
    return 440.0 * np.exp2((np.asarray(pitch) - 69) / 12)


def magnitudes(samples: Float32) -> list[Float32]:
    """For each window, (frames, FFT bins). Frame k is centred on k * HOP + LONG_WINDOW / 2."""
    frames = sliding_window_view(samples, LONG_WINDOW)[::HOP]
    spectra = []
    for size, taper in zip(WINDOWS, _TAPERS, strict=True):
        margin = (LONG_WINDOW - size) // 2
        tapered = frames[:, margin : margin + size] * taper
        # Without a norm, numpy works in double precision, at twice the cost.
        spectra.append(np.abs(np.fft.rfft(tapered, norm="forward")))
    return spectra


def decibel_bins(spectra: list[Float32], *, tuning_cents: int) -> Float32:
    """(windows, frames, BINS) in dB full scale, centred on the keys of a piano so tuned."""
    folded = [
        _folded(spectrum, *_folding(size, tuning_cents))
        for size, spectrum in zip(WINDOWS, spectra, strict=True)
    ]
    floor = np.float32(10 ** (FLOOR_DECIBELS / 20))
    return 20 * np.log10(np.stack(folded) + floor)


def _folded(spectrum: Float32, sources: Indices, shares: Float32, starts: Indices) -> Float32:
    return np.add.reduceat(spectrum.take(sources, axis=1) * shares, starts, axis=1)


@lru_cache(maxsize=64)
def _folding(size: int, tuning_cents: int) -> tuple[Indices, Float32, Indices]:
    """Triangles, never narrower than an FFT bin, so low bins interpolate.

    They stand one after another: their FFT bins, each one's share, and where each triangle starts.
    """
    pitches = LOWEST_BIN_PITCH + (np.arange(BINS) - 1) / BINS_PER_SEMITONE + tuning_cents / 100
    centres = hertz(pitches) * size / SAMPLE_RATE
    widths = np.maximum(1, centres * (2 ** (1 / 12 / BINS_PER_SEMITONE) - 1))
    shares = 1 - np.abs(np.arange(size // 2 + 1) - centres[:, None]) / widths[:, None]
    # Each keeps its nearest bin at least, even if a sharp tuning puts it beyond the spectrum.
    bins, sources = np.nonzero((shares > 0) | (shares == shares.max(axis=1, keepdims=True)))
    starts = bins.searchsorted(np.arange(BINS))
    return sources.copy(), shares[bins, sources].clip(0).astype(np.float32), starts
