"""A decoded frame as a screen would show it: upright, with square pixels, in ordinary colours."""

from functools import cache
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter

from ml.types import UInt8

# Larger pictures are shrunk to this area as they are converted.
WORKING_PIXELS = 960 * 540
# What phones and browsers write, with the type of a sample. OpenCV shrinks these 7 times as fast.
PLANAR = {"yuv420p": "u1", "yuvj420p": "u1", "yuv420p10le": "<u2"}
# These are for linear light, but hold to the first order for pale colours such as skin and keys.
TO_BT709 = {
    ColorPrimaries.BT2020: np.array(
        [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
    ),
    ColorPrimaries.SMPTE432: np.array(
        [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]
    ),
}
# White paper in an HDR picture (ITU-R BT.2408), and the level above which highlights are squeezed.
WHITE_NITS, KNEE = 203, 0.85


class Pictures:
    """All of one size, even if the recorder changed its own on the way."""

    def __init__(
        self, stream: av.VideoStream, first: av.VideoFrame, shape: tuple[int, int]
    ) -> None:
        self._stretch = min(max(float(stream.sample_aspect_ratio or 1), 1 / 4), 4)
        width, height = shape if all(shape) else (first.width, first.height)
        width = max(1, round(width * self._stretch))
        scale = min(1, (WORKING_PIXELS / (width * height)) ** 0.5)
        self._small = max(1, round(width * scale)), max(1, round(height * scale))
        self._is_transposed, self._flips = _orientation(first)
        # Of the upright picture before it is shrunk.
        self.size = (height, width) if self._is_transposed else (width, height)
        self._reformatter = VideoReformatter()

    def of(self, frame: av.VideoFrame) -> UInt8:
        shown = np.array([frame.width * self._stretch, frame.height])
        fitted = np.maximum(1, (shown * min(self._small / shown)).round().astype(int))
        # Rounding alone makes no margin.
        across, down = ((self._small - fitted) // 4 * 2).tolist()
        picture: Any = self._rgb(frame, self._small[0] - 2 * across, self._small[1] - 2 * down)
        if frame.color_trc in (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084):
            picture = cv2.LUT(picture, _tone_curve(frame.color_trc))
        if frame.color_primaries in TO_BT709:
            picture = cv2.transform(picture, TO_BT709[ColorPrimaries(frame.color_primaries)])
        if across or down:
            picture = cv2.copyMakeBorder(picture, down, down, across, across, cv2.BORDER_CONSTANT)
        if self._is_transposed:
            picture = cv2.transpose(picture)
        if any(self._flips):
            picture = cv2.flip(picture, -1 if all(self._flips) else int(self._flips[0]))
        return np.ascontiguousarray(picture)

    def _rgb(self, frame: av.VideoFrame, width: int, height: int) -> UInt8:
        if frame.format.name in PLANAR and (width, height) != (frame.width, frame.height):
            frame = _resized(frame, width, height)
        rgb = self._reformatter.reformat(frame, width, height, "rgb24", threads=1)
        return np.asarray(rgb.to_ndarray(), np.uint8)


def is_mirrored_by_matrix(stream: av.VideoStream) -> bool:
    matrix = stream.cctx.coded_side_data.get("display_matrix")
    return bool(matrix and np.linalg.det(_turn(matrix)) < 0)


def _orientation(frame: av.VideoFrame) -> tuple[bool, tuple[bool, bool]]:
    """Whether to swap the axes, and then whether to flip left to right and top to bottom."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    (a, b), (c, d) = _turn(bytes(matrix)).tolist() if matrix else ((1, 0), (0, 1))
    if abs(b) + abs(c) > abs(a) + abs(d):
        return True, (c < 0, b < 0)
    return False, (a < 0, d < 0)


def _turn(display_matrix: bytes) -> np.ndarray:
    return np.frombuffer(display_matrix, np.int32, 9).reshape(3, 3)[:2, :2]


def _resized(frame: av.VideoFrame, width: int, height: int) -> av.VideoFrame:
    is_deep = PLANAR[frame.format.name] != "u1"
    small = av.VideoFrame(width, height, "yuv420p" if is_deep else frame.format.name)
    small.colorspace, small.color_range = frame.colorspace, frame.color_range
    for plane, target in zip(_planes(frame), _planes(small), strict=True):
        # Interpolation sees every pixel only as far as a halving.
        while plane.shape[0] > 2 * len(target) and plane.shape[1] > 2 * target.shape[1]:
            plane = cv2.resize(plane, None, fx=0.5, fy=0.5)
        if is_deep:
            cv2.convertScaleAbs(cv2.resize(plane, target.shape[::-1]), target, 1 / 4)
        else:
            cv2.resize(plane, target.shape[::-1], target)
    return small


def _planes(frame: av.VideoFrame) -> list[np.ndarray]:
    kind = PLANAR[frame.format.name]
    return [
        np.frombuffer(memoryview(plane), kind).reshape(plane.height, -1)[:, : plane.width]
        for plane in frame.planes
    ]


@cache
def _tone_curve(transfer: int) -> UInt8:
    """From HLG's or PQ's signal (ITU-R BT.2100) to an ordinary screen's."""
    signal = np.arange(256) / 255
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    level = (nits / WHITE_NITS) ** (1 / 2.4)
    squeezed = KNEE + (1 - KNEE) * np.tanh((level - KNEE) / (1 - KNEE))
    return (255 * np.where(level > KNEE, squeezed, level)).round().astype(np.uint8)
