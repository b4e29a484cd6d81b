"""One key struck again and again: how often, and when, to a few milliseconds.

A ringing string is predictable and a hammer is not, so each stroke is a burst in what linear
prediction leaves over. Strokes of one key are also alike, so those that were heard find the rest.
A small network weighs the two.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, linalg, signal
from scipy.ndimage import uniform_filter1d
from scipy.special import expit

from ml.hearing.spectrum import SAMPLE_RATE
from ml.types import Float32, Floats, Note
from ml.weights.runner import network

HOP = 64
STEP_SECONDS = HOP / SAMPLE_RATE
# Nobody strikes one key with one finger faster than this.
SHORTEST_SECONDS = 0.055
# In samples: how far back the prediction looks, and how much of a stroke is its pattern.
ORDER, PATTERN = 512, 800
MOST_PATTERNS, PATTERN_CONFIDENCE = 14, 0.25
# The FFT bins at which bands start: of the sound itself, and of what prediction leaves over.
BANDS = (1, 2, 3, 5, 7, 10, 14, 19, 26, 35, 47, 62, 82, 105), (0, 3, 6, 10, 16, 24, 34, 48)
LIKENESS_HERTZ = (0, 8000), (0, 700), (700, 2000)
FEATURES = sum(map(len, BANDS)) + 2 * len(LIKENESS_HERTZ)
MARGIN_SECONDS = 0.8
# The network's chance of a stroke: the least that is weighed, and one that counts neither way.
FAINTEST, EVEN_CHANCE = 0.05, 0.3
# A gap's usual log-ratio to the pace, the most that a long one costs, and the weight of both.
UNEVENNESS, STUMBLE, STEADINESS = 0.2, 1.8, 0.5


@dataclass(frozen=True)
class Strokes:
    pitch: int | None
    onsets: Floats


def find_strokes(samples: Float32, notes: Sequence[Note]) -> Strokes:
    """Of the key that is heard most. `notes` are what the notes network heard in these samples."""
    pitch, heard = main_key(notes)
    if not heard:
        return Strokes(None, np.zeros(0))
    start = max(0, round((heard[0] - MARGIN_SECONDS) * SAMPLE_RATE))
    part = samples[start : round((heard[-1] + MARGIN_SECONDS) * SAMPLE_RATE)]
    (logits,) = network("strokes")(features(part, np.array(heard) - start / SAMPLE_RATE)[None])
    chances = np.pad(expit(logits[0]), 2)
    peaks = signal.find_peaks(
        chances, height=FAINTEST, distance=SHORTEST_SECONDS / STEP_SECONDS / 2
    )[0]
    peaks = peaks[_steadiest(peaks * STEP_SECONDS, np.log(chances[peaks] / EVEN_CHANCE))]
    near = peaks[:, None] + np.arange(-2, 3)
    steps = np.average(near, axis=1, weights=chances[near]) - 2
    return Strokes(pitch, start / SAMPLE_RATE + steps * STEP_SECONDS)


def _steadiest(times: Floats, gains: Floats) -> list[int]:
    """Of the possible strokes, the likeliest at some one pace, give or take a stumble."""
    paces = np.geomspace(0.07, 1, 40)
    # For each stroke and pace: the best run that ends with it, and the stroke before it there.
    best, before = np.zeros((len(times), len(paces))), np.full((len(times), len(paces)), -1)
    for last in range(len(times)):
        earlier = np.flatnonzero(times[:last] <= times[last] - SHORTEST_SECONDS)[-12:]
        off = np.log((times[last] - times[earlier, None]) / paces)
        costs = (
            np.minimum((off / UNEVENNESS) ** 2 / 2, np.where(off > 0, STUMBLE, 4 * STUMBLE))
            * STEADINESS
        )
        ways = np.vstack([np.zeros(len(paces)), best[earlier] - costs])
        best[last], before[last] = (
            ways.max(axis=0) + gains[last],
            np.append(-1, earlier)[ways.argmax(axis=0)],
        )
    last, pace = divmod(int(best.argmax()), len(paces)) if best.max(initial=0) > 0 else (-1, 0)
    run = []
    while last >= 0:
        run.append(last)
        last = int(before[last, pace])
    return run[::-1]


def main_key(notes: Sequence[Note]) -> tuple[int | None, list[float]]:
    """And the rough times at which it was heard."""
    likely, votes = [note for note in notes if note.confidence > PATTERN_CONFIDENCE], Counter[int]()
    for note in likely:
        votes[note.pitch] += round(100 * note.confidence**2)
    pitch = votes.most_common(1)[0][0] if votes else None
    return pitch, [note.onset for note in likely if note.pitch == pitch]


def features(samples: Float32, heard: Floats) -> Float32:
    """(FEATURES, 1, steps): the level in each band, and the likeness to the strokes `heard`."""
    samples = np.pad(
        np.nan_to_num(samples, posinf=0, neginf=0), (0, 40 * HOP + -len(samples) % HOP)
    )
    surprise = _unpredicted(samples)
    levels = [
        _levels(sound, bands, window)
        for sound, bands, window in zip((samples, surprise), BANDS, (256, 128), strict=True)
    ]
    return np.vstack([*levels, 4 * _likeness(surprise, heard)])[:, None].astype(np.float32)


def _unpredicted(samples: Floats) -> Floats:
    size = fft.next_fast_len(len(samples) + ORDER)
    correlation = fft.irfft(np.abs(fft.rfft(samples.astype(float), size)) ** 2, size)[: ORDER + 1]
    steadied = np.append(correlation[0] * 1.00001 + 1e-12, correlation[1:-1])
    predictor = linalg.solve_toeplitz(steadied, correlation[1:])
    return signal.fftconvolve(samples, np.append(1, -predictor))[: len(samples)].astype(np.float32)


def _levels(sound: Floats, bands: tuple[int, ...], window: int) -> Floats:
    frames = sliding_window_view(np.pad(sound, window // 2), window)[:-1:HOP]
    power = np.add.reduceat(
        np.abs(fft.rfft(frames * np.hanning(window).astype(np.float32))) ** 2, bands, axis=1
    ).T
    loud = np.percentile(power, 90, axis=1, keepdims=True) + 1e-20
    return np.log(power / loud + 0.003) / 2 + 1


def _likeness(surprise: Floats, heard: Floats) -> Floats:
    """In each band, how well the sound correlates with the strokes heard, whatever its phase."""
    size = fft.next_fast_len(len(surprise) + PATTERN)
    hertz = fft.rfftfreq(size, 1 / SAMPLE_RATE)
    bands = fft.rfft(surprise, size) * [
        (low <= hertz) & (hertz < high) for low, high in LIKENESS_HERTZ
    ]
    power = fft.irfft(bands, size)[:, : len(surprise)] ** 2
    energy = uniform_filter1d(power, PATTERN, origin=-PATTERN // 2).clip(0)[:, ::HOP] * PATTERN
    burst = uniform_filter1d(surprise**2, 4 * HOP, origin=-2 * HOP).clip(0)
    rise = burst / (np.roll(burst, 4 * HOP) + 0.05 * burst.mean() + 1e-20)
    likeness = []
    for time in heard[:MOST_PATTERNS]:
        earliest = min(max(0, round((time - 0.03) * SAMPLE_RATE)), len(surprise) - 3 * PATTERN)
        start = earliest + int(rise[earliest : earliest + 15 * HOP].argmax())
        pattern = fft.rfft(surprise[start : start + PATTERN], size)
        match = np.abs(fft.ifft(2 * bands * pattern.conj(), size))[:, : len(surprise) : 4]
        own = energy[:, start // HOP, None]
        likeness.append(
            match.reshape(*energy.shape, -1).max(axis=2)
            / np.sqrt((energy + 0.1 * own) * own + 1e-30)
        )
    # The mean is steady, and the second best finds a soft stroke that only a few others are like.
    return np.vstack([np.mean(likeness, axis=0), np.sort(likeness, axis=0)[-2:][0]]).clip(0, 1.2)
