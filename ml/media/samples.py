"""Decoded sound as one channel, at one rate, on the clock of playback."""

from collections.abc import Iterator

import av
import numpy as np

from ml.text import gettext
from ml.types import Float32, UnusableFileError

# Sound that is off its timestamps by more than this is padded or trimmed to fit them.
MOST_DRIFT_SECONDS = 0.03
LEAST_RATE, MOST_RATE = 4_000, 768_000
# A channel is wired the wrong way round if it is this like the first one's opposite.
OPPOSED = -0.9
# Full scale is 1. Floating-point files may go over it, but only damage goes this far.
LOUDEST = 100


class Samples:
    """Sample n sounds n / rate seconds into playback."""

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._clock: float | None = None
        # How many of the coming samples sound before playback starts.
        self._early = 0
        self._source: tuple[object, ...] = ()
        self._resampler: av.AudioResampler | None = None
        # The sum over time of each channel's products with the first one, and with itself.
        self._products = np.zeros((2, 1))

    def of(self, frame: av.AudioFrame, time: float) -> Iterator[Float32]:
        source = (frame.format.name, frame.layout.name, frame.sample_rate)
        if source != self._source:
            if not LEAST_RATE <= frame.sample_rate <= MOST_RATE:
                raise UnusableFileError(
                    gettext("This sound's rate is outside the limits of {:,} to {:,} Hz.").format(
                        LEAST_RATE, MOST_RATE
                    )
                )
            yield from self.flush()
            # Its own mixing drops some channels, and refuses layouts that it doesn't know.
            self._source, self._resampler = source, av.AudioResampler("fltp", rate=self._rate)
            self._products = np.zeros((2, frame.layout.nb_channels))
        gap = time - (self._clock or 0) if frame.pts is not None else 0
        if self._clock is None or gap > MOST_DRIFT_SECONDS:
            self._clock = (self._clock or 0) + gap
            self._early -= round(gap * self._rate)
            while self._early < 0:
                yield (silence := np.zeros(min(self._rate, -self._early), np.float32))
                self._early += len(silence)
        elif gap < -MOST_DRIFT_SECONDS:
            return
        self._clock += frame.samples / frame.sample_rate
        frame.pts = None
        yield from self._resampled(frame)

    def flush(self) -> Iterator[Float32]:
        return self._resampled(None)

    def _resampled(self, frame: av.AudioFrame | None) -> Iterator[Float32]:
        for resampled in self._resampler.resample(frame) if self._resampler else ():
            channels = np.asarray(resampled.to_ndarray(), np.float32)[:, self._early :]
            self._early = max(0, self._early - resampled.samples)
            if not np.abs(channels).max(initial=0) < LOUDEST:
                channels = np.where(np.abs(channels) < LOUDEST, channels, 0)
            yield self._mixed(channels) if len(channels) > 1 else channels[0]

    def _mixed(self, channels: Float32) -> Float32:
        products = channels @ channels.T
        self._products += products[0], products.diagonal()
        with_first, energies = self._products
        is_opposed = with_first < OPPOSED * np.sqrt(energies * energies[0])
        return (np.where(is_opposed, -1, 1) / len(channels) ** 0.5).astype(np.float32) @ channels
