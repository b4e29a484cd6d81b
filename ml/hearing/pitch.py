"""One note's fundamental and harmonics, read straight from the FFT."""

from dataclasses import dataclass

import numpy as np

from ml.hearing.spectrum import SAMPLE_RATE, hertz
from ml.hearing.tuning import spectral_peaks
from ml.types import Float32, Floats

# The hammer's knock is over by the first, and the next note has seldom come by the second.
START_SECONDS, END_SECONDS = 0.02, 0.28
FFT_SIZE = 16_384
HARMONICS = 8
# A partial belongs to the note if it is within half a semitone of its place.
NEAR_CENTS = 50


@dataclass(frozen=True)
class Partials:
    # Amplitudes from 0 Hz up, in steps of SAMPLE_RATE / FFT_SIZE.
    spectrum: Floats
    # Each harmonic that shows: its number, and its frequency in Hz.
    harmonics: dict[int, float]

    @property
    def fundamental(self) -> float | None:
        """Phones barely record the bass, so a low note's is worked out from a harmonic above."""
        return next((frequency / number for number, frequency in self.harmonics.items()), None)


def partials(samples: Float32, *, near: float) -> Partials:
    """`near` is the pitch to look around, as a MIDI number with the piano's tuning added."""
    taper = np.hanning(len(samples))
    spectrum = np.abs(np.fft.rfft(samples * taper, FFT_SIZE)) * 4 / max(1, len(samples))
    places, heights = spectral_peaks(spectrum[None], depth=5)
    frequencies, harmonics = places * SAMPLE_RATE / FFT_SIZE, {}
    for number in range(1, HARMONICS + 1):
        is_near = np.abs(1200 * np.log2(frequencies / (number * hertz(near)))) < NEAR_CENTS
        if is_near.any():
            harmonics[number] = float(frequencies[is_near][heights[is_near].argmax()])
    return Partials(spectrum, harmonics)


def nearest_key(frequency: float) -> tuple[int, float]:
    """A MIDI number, and the cents above it."""
    pitch = 69 + 12 * float(np.log2(frequency / 440))
    return round(pitch), 100 * (pitch - round(pitch))
