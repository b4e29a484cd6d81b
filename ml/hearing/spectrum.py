"""The FFT, folded into three bins a semitone: what the notes network reads."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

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
_OCTAVE = 12 * BINS_PER_SEMITONE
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
    folded = np.empty((len(WINDOWS), len(spectra[0]), BINS), np.float32)
    for size, spectrum, levels in zip(WINDOWS, spectra, folded, strict=True):
        for bins, sources, shares in _folding(size, tuning_cents):
            levels[:, bins] = spectrum[:, sources] @ shares
    return 20 * np.log10(folded + np.float32(10 ** (FLOOR_DECIBELS / 20)))


@lru_cache(maxsize=64)
def _folding(size: int, tuning_cents: int) -> list[tuple[slice, slice, Float32]]:
    """Triangles, never narrower than an FFT bin, so low bins interpolate.

    Their matrix is nearly all zeros, so it comes in blocks: bins, FFT bins and shares.
    """
    pitches = LOWEST_BIN_PITCH + (np.arange(BINS) - 1) / BINS_PER_SEMITONE + tuning_cents / 100
    centres = hertz(pitches) * size / SAMPLE_RATE
    widths = np.maximum(1, centres * (2 ** (1 / 12 / BINS_PER_SEMITONE) - 1))
    blocks = []
    for bins in (slice(-3 * _OCTAVE), slice(-3 * _OCTAVE, -_OCTAVE), slice(-_OCTAVE, None)):
        low, high = (centres - widths)[bins].min(), (centres + widths)[bins].max()
        sources = slice(max(0, int(low)), min(int(high), size // 2) + 1)
        distances = np.abs(np.r_[sources][:, None] - centres[bins])
        blocks.append((bins, sources, (1 - distances / widths[bins]).clip(0).astype(np.float32)))
    return blocks
