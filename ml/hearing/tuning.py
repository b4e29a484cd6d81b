"""How far a piano is from concert pitch, from where its partials fall between the semitones."""

import numpy as np

from ml.hearing.spectrum import LONG_WINDOW, SAMPLE_RATE
from ml.types import Float32, Floats

# Lower partials are too close together to place; higher ones are sharp on every piano.
LOWEST_HERTZ, HIGHEST_HERTZ = 200, 1400
# An estimate may stray this far, so that a piano near a quarter tone out keeps its key names.
MOST_CENTS = 60


def spectral_peaks(spectra: Floats, *, depth: float = 3) -> tuple[Floats, Floats]:
    """The peaks in (frames, FFT bins) within `depth` nepers of the highest: places and heights."""
    levels = np.log(spectra + 1e-9)
    before, level, after = levels[:, :-2], levels[:, 1:-1], levels[:, 2:]
    clear = level > levels.max(axis=1, keepdims=True) - depth
    is_peak = (level > before) & (level >= after) & clear
    before, level, after = before[is_peak], level[is_peak], after[is_peak]
    between = (before - after) / (2 * (before - 2 * level + after))
    return np.nonzero(is_peak)[1] + 1 + between, np.exp(level)


class Tuner:
    """A running estimate. Sound alone can't tell a whole semitone: the alignment does that."""

    def __init__(self) -> None:
        self.cents = 0.0
        self._votes = 0j

    def listen(self, long_spectra: Float32) -> None:
        bin_hertz = SAMPLE_RATE / LONG_WINDOW
        places, heights = spectral_peaks(long_spectra[::2, : round(HIGHEST_HERTZ / bin_hertz)])
        is_usable = places * bin_hertz > LOWEST_HERTZ
        semitones = 12 * np.log2(places[is_usable] * bin_hertz / 440)
        self._votes += np.sum(np.sqrt(heights[is_usable]) * np.exp(2j * np.pi * semitones))
        cents = float(np.angle(self._votes) / (2 * np.pi) * 100)
        nearest = cents + 100 * round((self.cents - cents) / 100)
        self.cents = nearest if abs(nearest) <= MOST_CENTS else cents
