"""One moment of a video as a picture."""

from pathlib import Path

import cv2
import numpy as np

from ml.media.decoding import Frame, open_recording
from ml.pipeline.overlay import draw_hands
from ml.seeing.skeleton import hand_box
from ml.types import Indices, Side, Sight, UInt8

CLOSE_WIDTH, CLOSE_HEIGHT = 480, 300


def frame_seen_at(video: Path, sight: Sight, time: float) -> tuple[Frame, Indices]:
    """The frame nearest to that time of those that were looked at, and its rows of the sight."""
    number = int(np.abs(sight.times - time).argmin())
    with open_recording(video) as recording:
        frame = recording.frame_at(float(sight.times[number]))
    return frame, np.flatnonzero(sight.frame == number)


def close_up(video: Path, sight: Sight, time: float, side: Side) -> UInt8:
    """Of one hand, with its joints drawn; of the whole picture if that hand wasn't seen."""
    frame, rows = frame_seen_at(video, sight, time)
    rows = rows[sight.is_left[rows] == (side == "left")][:1]
    size = np.array(frame.picture.shape[1::-1])
    box = (
        hand_box(sight.points[rows[0]]) * size[0] / sight.width
        if len(rows)
        else np.append([0, 0], size)
    )
    zoom = min(np.array([CLOSE_WIDTH, CLOSE_HEIGHT]) / (box[2:] - box[:2])) / (1 + 0.5 * len(rows))
    shift = np.array([CLOSE_WIDTH, CLOSE_HEIGHT]) / 2 - zoom * (box[:2] + box[2:]) / 2
    matrix = np.column_stack([zoom * np.eye(2), shift])
    picture = np.asarray(
        cv2.warpAffine(frame.picture, matrix, (CLOSE_WIDTH, CLOSE_HEIGHT)), np.uint8
    )
    draw_hands(
        picture,
        sight.points[rows, :, :2] * zoom * size[0] / sight.width + shift,
        sight.is_left[rows],
    )
    return picture


def as_jpeg(picture: UInt8) -> bytes:
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()
