"""What happens between the strings and the file: rooms, voices, clicks, hum and phones."""

import io

import numpy as np
import soundfile
from numpy.random import Generator
from scipy import fft, signal

from ml.hearing.spectrum import SAMPLE_RATE
from ml.training import pack
from ml.types import Float32, Floats

# The benchmarks play in this room, so nothing may learn it.
HELD_OUT = "living-room"


class Surroundings:
    def __init__(self) -> None:
        measured, simulated = (list(map(pack.from_ogg, kind)) for kind in pack.read("rooms"))
        self.responses = 12 * measured + simulated
        self.voices = [voice / voice.std() for voice in map(pack.from_ogg, pack.read("voices"))]

    def record(self, piano: Float32, rng: Generator) -> Float32:
        """The piano keeps its level, so that velocity stays learnable."""
        level = max(float(piano.std()), 0.004)
        sound: Floats = piano.copy()
        if rng.random() < 0.25:
            voice = self.voices[rng.integers(len(self.voices))]
            add(sound, voice * level * 10 ** rng.uniform(-0.9, 0.4), rng.integers(len(sound)))
        if rng.random() < 0.15:
            click = knock(rng) * level * 10 ** rng.uniform(0, 1)
            for start in range(0, len(sound), rng.integers(5000, 16000)):
                add(sound, click, start)
        for _ in range(rng.poisson(1.5)):
            add(sound, knock(rng) * level * 10 ** rng.uniform(-0.6, 0.9), rng.integers(len(sound)))
        if rng.random() < 0.9:
            response = self.responses[rng.integers(len(self.responses))]
            sound = _reverberate(sound, response if rng.random() < 0.7 else _echoes(rng), rng)
        if rng.random() < 0.4:
            sound = _wavering(sound, rng)
        sound = sound + noise(len(sound), rng) * level * 10 ** rng.uniform(-3, -0.7)
        if rng.random() < 0.25:
            # A phone's gain control, and its limiter.
            envelope = signal.lfilter([2e-4], [1, 2e-4 - 1], np.abs(sound)) / level
            sound = sound / (envelope + 0.15) ** rng.uniform(0.2, 0.7)
            ceiling = np.abs(sound).max() * rng.uniform(0.5, 2)
            sound = np.tanh(sound / ceiling) * ceiling
        return (_compressed(sound, rng) if rng.random() < 0.2 else sound).astype(np.float32)


def add(sound: Floats, part: Floats, start: int | np.integer) -> None:
    sound[start : start + len(part)] += part[: len(sound) - start]


def _reverberate(sound: Floats, response: Floats, rng: Generator) -> Floats:
    direct = int(np.argmax(np.abs(response) > 0.4 * np.abs(response).max()))
    response = response[max(0, direct - 16) :][: 2 * SAMPLE_RATE].copy()
    # Stretched, it is a larger or a smaller room, with its resonances on other notes.
    steps = np.arange(0, len(response), rng.uniform(0.8, 1.2))
    response = np.interp(steps, np.arange(len(response)), response)
    response[80:] *= 10 ** rng.uniform(-0.6, 0.35)
    wet = signal.fftconvolve(sound, response.astype(np.float32))[: len(sound)]
    return wet * (sound.std() / (wet.std() + 1e-12))


def _echoes(rng: Generator) -> Floats:
    """The direct sound, a few reflections, and a tail whose treble dies first."""
    time = np.arange(SAMPLE_RATE * 3 // 2) / SAMPLE_RATE
    fading, hiss = 6.9 / np.exp(rng.uniform(np.log(0.2), np.log(2))), rng.normal(size=len(time))
    dull = signal.lfilter([0.4], [1, -0.7], hiss)
    tail = dull * np.exp(-fading * time) + 0.5 * hiss * np.exp(-2 * fading * time)
    tail *= np.minimum(1, time / rng.uniform(0.005, 0.04))
    tail *= 10 ** rng.uniform(-0.5, 0.35) / np.linalg.norm(tail)
    tail[rng.integers(10, 500, 8)] += rng.uniform(-0.4, 0.4, 8)
    tail[0] = 1
    return tail


def _wavering(sound: Floats, rng: Generator) -> Floats:
    """Partials swell and fade on their own, as beating strings or a moving phone make them."""
    knots = int(len(sound) / SAMPLE_RATE * np.exp(rng.uniform(np.log(2), np.log(35))))
    mixing = rng.uniform(0, rng.uniform(0.3, 1), knots)
    share = np.interp(np.linspace(0, knots - 1, len(sound)), np.arange(knots), mixing)
    # The same partials at the same times, each with another phase.
    spectrum = fft.rfft(sound)
    phases = np.cumsum(rng.normal(0, rng.uniform(0.15, 0.45), len(spectrum) // 50 + 2))
    turned = spectrum * np.exp(
        1j * np.interp(np.arange(len(spectrum)) / 50, np.arange(len(phases)), phases)
    )
    return (1 - share) * sound + share * fft.irfft(turned, len(sound))


def _compressed(sound: Floats, rng: Generator) -> Floats:
    peak, file = 1.2 * np.abs(sound).max(), io.BytesIO()
    soundfile.write(
        file,
        sound / peak,
        SAMPLE_RATE,
        "OPUS",
        format="OGG",
        compression_level=rng.uniform(0.88, 0.98),
    )
    return soundfile.read(io.BytesIO(file.getvalue()))[0] * peak


def knock(rng: Generator) -> Floats:
    """A metronome's tick, a key's thump or a door."""
    time = np.arange(SAMPLE_RATE // 5) / SAMPLE_RATE
    centre = np.exp(rng.uniform(np.log(60), np.log(4000)))
    ringing = signal.iirpeak(centre, rng.uniform(0.7, 6), fs=SAMPLE_RATE)
    thud = signal.lfilter(
        *ringing, rng.normal(size=len(time)) * np.exp(-time * rng.uniform(40, 400))
    )
    return thud / np.abs(thud).max()


def noise(length: int, rng: Generator) -> Floats:
    spectrum = fft.rfft(rng.standard_normal(length, dtype=np.float32))
    frequencies = fft.rfftfreq(length, 1 / SAMPLE_RATE)
    spectrum /= (frequencies + 30) ** rng.uniform(0, 1.1)
    if rng.random() < 0.3:
        hum = (rng.choice([50, 60]) * np.arange(1, 9) * length / SAMPLE_RATE).astype(int)
        spectrum[hum] *= rng.uniform(0, 150, len(hum))
    hiss = fft.irfft(spectrum, length)
    return hiss / hiss.std()
