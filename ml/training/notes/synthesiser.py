"""A small piano of our own: stiff strings in pairs, and a hammer's thump."""

import numpy as np
from scipy import signal

from ml.hearing.spectrum import SAMPLE_RATE, hertz
from ml.types import Float32

SECONDS = 4


def synthesise_key(pitch: int, *, seed: int = 0) -> Float32:
    """The sound of one key held down. Each seed is another piano."""
    maker = np.random.default_rng(seed)
    stiffness = maker.uniform(1.5e-4, 6e-4) * 2 ** (max(pitch - 55, (40 - pitch) / 3) / 9)
    strike_point, dullness = maker.uniform(0.1, 0.15), maker.uniform(0.6, 1.3)
    decay = maker.uniform(0.6, 1.6) * 2 ** ((pitch - 60) / 20)
    rng = np.random.default_rng([seed, pitch])
    time = np.arange(SECONDS * SAMPLE_RATE, dtype=np.float32) / SAMPLE_RATE
    sound = np.zeros_like(time)
    for partial in range(1, 33):
        frequency = float(
            hertz(pitch) * partial * np.sqrt((1 + stiffness * partial**2) / (1 + stiffness))
        )
        if frequency > 0.48 * SAMPLE_RATE:
            break
        level = (0.1 + abs(np.sin(np.pi * partial * strike_point))) / partial**dullness
        soundboard = (
            rng.lognormal(0, 0.4) / (1 + (90 / frequency) ** 3) / (1 + (frequency / 2500) ** 2)
        )
        fading = decay * (1 + frequency / 2500)
        # The strings of a key are never quite in unison: one fades fast, and they beat.
        for share, speed in ((0.75, 2.5), (0.25, 0.5)):
            turn = 2 * np.pi * frequency * (1 + rng.normal(0, 4e-4))
            sound += (
                float(level * soundboard * share)
                * np.exp(-fading * speed * time)
                * np.sin(turn * time)
            )
    thump = signal.lfilter([0.15], [1, -0.85], rng.normal(size=len(time))) * np.exp(-time * 60)
    sound = (sound + 0.25 * np.abs(sound).max() * thump) * np.minimum(1, time / 0.003)
    return sound.astype(np.float32)
