"""Turns our frames and samples into the H.264 and AAC tracks of an MP4 file."""

from fractions import Fraction

import av
import cv2
import numpy as np
from av.container import OutputContainer

from ml.media.decoding import Frame
from ml.types import Float32

SAMPLE_RATE = 48_000
FPS = 30
CLOCK = Fraction(1, 90_000)
# As clear as x264's "veryfast" for 40% of its CPU, in twice the bytes.
QUICK = {"preset": "ultrafast", "crf": "26", "x264-params": "cabac=1:deblock=1:subme=1:8x8dct=1"}


class PictureEncoder:
    """It learns its size from the first frame, so nothing may be written before that."""

    def __init__(self, output: OutputContainer, options: dict[str, str] = QUICK) -> None:
        self._output, self._tick = output, -1
        self._stream = output.add_stream("libx264", FPS, options)
        self._stream.cctx.time_base = CLOCK
        # BT.601, which the conversion from RGB uses.
        self._stream.cctx.colorspace = 6

    def add(self, frame: Frame) -> None:
        height, width = (max(2, side // 2 * 2) for side in frame.picture.shape[:2])
        if self._tick < 0:
            self._stream.cctx.width, self._stream.cctx.height = width, height
        planes = cv2.cvtColor(cv2.resize(frame.picture, (width, height)), cv2.COLOR_RGB2YUV_I420)
        picture = av.VideoFrame.from_ndarray(np.asarray(planes, np.uint8), "yuv420p")
        self._tick = max(self._tick + 1, round(frame.time / CLOCK))
        picture.pts, picture.time_base = self._tick, CLOCK
        self._output.mux(self._stream.encode(picture))

    def finish(self) -> None:
        self._output.mux(self._stream.encode(None))


class SoundEncoder:
    def __init__(self, output: OutputContainer, *, rate: int = SAMPLE_RATE) -> None:
        self._output, self._rate, self._written = output, rate, 0
        self._stream = output.add_stream("aac", rate, layout="mono")
        # Given more bits than it can spend, FFmpeg's AAC encoder may loop for ever.
        self._stream.cctx.bit_rate = 2 * rate

    @property
    def time(self) -> float:
        return self._written / self._rate

    def add(self, samples: Float32) -> None:
        if len(samples):
            sound = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
            sound.sample_rate, sound.pts = self._rate, self._written
            self._written += len(samples)
            self._output.mux(self._stream.encode(sound))

    def finish(self) -> None:
        self._output.mux(self._stream.encode(None))
