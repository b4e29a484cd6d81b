"""Writes a take again with its hands and findings drawn on it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from ml.media.decoding import Frame, open_recording
from ml.media.encoders import SAMPLE_RATE
from ml.media.encoding import write_mp4
from ml.pipeline.perceiving import JUDGING_FPS
from ml.seeing.skeleton import CHAINS
from ml.types import Finding, Floats, Sight, Truths, UInt8

COLOURS = {True: (56, 189, 248), False: (251, 191, 36)}
CAPTION_SECONDS = 1.2


def write_overlay(take: Path, target: Path, *, sight: Sight, findings: Sequence[Finding]) -> None:
    with open_recording(take) as recording:
        parts = recording.read(fps=JUDGING_FPS, sample_rate=SAMPLE_RATE)
        drawn = (
            _drawn(part, sight, findings) if isinstance(part, Frame) else part for part in parts
        )
        write_mp4(target, drawn, has_sound=bool(recording.audio))


def draw_hands(picture: UInt8, hands: Floats, are_left: Truths) -> None:
    thickness = max(1, round(min(picture.shape[:2]) / 200))
    for points, is_left in zip(hands.round().astype(np.int32), are_left.tolist(), strict=True):
        cv2.polylines(
            picture, list(points[CHAINS]), False, COLOURS[is_left], thickness, cv2.LINE_AA
        )
        for point in points.tolist():
            cv2.circle(picture, point, thickness, (255, 255, 255), -1, cv2.LINE_AA)


def _drawn(frame: Frame, sight: Sight, findings: Sequence[Finding]) -> Frame:
    picture = frame.picture.copy()
    height, width = picture.shape[:2]
    number = sight.times.searchsorted(frame.time)
    rows = slice(*sight.frame.searchsorted([number, number + 1]))
    scale = [width / sight.width, height / sight.height]
    draw_hands(picture, sight.points[rows, :, :2] * scale, sight.is_left[rows])
    showing = [
        finding
        for finding in findings
        if finding.time <= frame.time <= finding.time + CAPTION_SECONDS
    ]
    for line, finding in enumerate(showing[-3:], 1):
        # OpenCV's built-in font has no sharps or flats.
        text = finding.message.replace("♯", "#").replace("♭", "b")
        for colour, weight in (((0, 0, 0), 4), ((255, 255, 255), 1)):
            cv2.putText(
                picture,
                text,
                (8, 22 * line),
                cv2.FONT_HERSHEY_SIMPLEX,
                0.5,
                colour,
                weight,
                cv2.LINE_AA,
            )
    return replace(frame, picture=picture)
