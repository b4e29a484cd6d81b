"""What a page sends of a live performance, which is also how it is saved: a run of records."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from ml.media.decoding import Frame
from ml.media.encoders import SAMPLE_RATE
from ml.media.encoding import write_mp4
from ml.text import gettext
from ml.types import Float32, UnusableFileError

# The kind; a picture's time in milliseconds, or the sound's sample rate; the bytes that follow.
HEADER = struct.Struct("<BII")
PICTURE, SOUND = 1, 2
MOST_MESSAGE_BYTES = 1_000_000
SMALLEST_SIDE, MOST_PIXELS = 32, 1280 * 720
SAMPLE_RATES = (8000, 11025, 16000, 22050, 24000, 32000, 44100, 48000, 88200, 96000)
NOT_A_JPEG = gettext("A picture is not a whole JPEG.")


@dataclass(frozen=True)
class Picture:
    time: float
    jpeg: bytes

    def __bytes__(self) -> bytes:
        return HEADER.pack(PICTURE, round(self.time * 1000), len(self.jpeg)) + self.jpeg

    def opened(self) -> Image.Image:
        """Only its header is read."""
        try:
            image = JpegImageFile(io.BytesIO(self.jpeg))
        except (OSError, SyntaxError, ValueError) as error:
            raise UnusableFileError(NOT_A_JPEG) from error
        if min(image.size) < SMALLEST_SIDE or image.width * image.height > MOST_PIXELS:
            raise UnusableFileError(gettext("A picture is from 32x32 to 1280x720 pixels in size."))
        return image

    def frame(self) -> Frame:
        image = self.opened()
        try:
            pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
        except OSError as error:
            raise UnusableFileError(NOT_A_JPEG) from error
        return Frame(self.time, pixels, image.size)


@dataclass(frozen=True)
class Samples:
    rate: int
    # Mono, 16 bits, little-endian.
    pcm: bytes

    def __bytes__(self) -> bytes:
        return HEADER.pack(SOUND, self.rate, len(self.pcm)) + self.pcm

    @property
    def seconds(self) -> float:
        return len(self.pcm) / 2 / self.rate


def records_in(stream: BinaryIO) -> Iterator[Picture | Samples]:
    """An empty one of either kind is read as no sound."""
    while header := stream.read(HEADER.size):
        kind, value, length = HEADER.unpack(header.ljust(HEADER.size))
        payload = stream.read(min(length, MOST_MESSAGE_BYTES))
        if len(header + payload) < HEADER.size + length:
            raise UnusableFileError(gettext("A record is cut short."))
        if kind not in (PICTURE, SOUND):
            raise UnusableFileError(gettext("A record is neither a picture nor sound."))
        if not length:
            yield Samples(SAMPLE_RATE, b"")
        elif kind == PICTURE:
            picture = Picture(value / 1000, payload)
            picture.opened()
            yield picture
        elif value in SAMPLE_RATES and not length % 2:
            yield Samples(value, payload)
        else:
            raise UnusableFileError(gettext("Sound is 16-bit samples at a usual rate, to 96 kHz."))


class Resampler:
    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._sources_rate = 0

    def __call__(self, samples: Samples) -> Float32:
        if not samples.pcm:
            return np.zeros(0, np.float32)
        if samples.rate != self._sources_rate:
            self._sources_rate = samples.rate
            self._resampler = av.AudioResampler("flt", "mono", self._rate)
        sound = av.AudioFrame.from_ndarray(np.frombuffer(samples.pcm, "<i2")[None], "s16", "mono")
        sound.sample_rate = samples.rate
        parts = [part.to_ndarray()[0] for part in self._resampler.resample(sound)]
        return np.concatenate([np.zeros(0, np.float32), *parts])


def write_recording(saved: Path, target: Path) -> None:
    """An ordinary MP4 of a saved stream."""

    def parts(records: Iterator[Picture | Samples]) -> Iterator[Frame | Float32]:
        resample = Resampler(SAMPLE_RATE)
        for record in records:
            try:
                yield record.frame() if isinstance(record, Picture) else resample(record)
            except UnusableFileError:
                # One damaged picture doesn't cost the pupil the performance.
                continue

    with saved.open("rb") as stream:
        kinds = {type(record) for record in records_in(stream)}
        stream.seek(0)
        write_mp4(
            target,
            parts(records_in(stream)),
            has_video=Picture in kinds,
            has_sound=Samples in kinds,
            quality=20,
        )
