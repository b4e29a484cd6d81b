"""Does what the live page does, from a clip, over a real socket."""

import json
from functools import cache
from uuid import uuid4

import cv2
import numpy as np
from websockets.sync.client import connect

from ml.live.stream import Picture, Samples
from ml.media.decoding import Frame, open_recording

RATE, CHUNK, FPS, LONGER_SIDE, QUALITY = 48_000, 1920, 15, 640, 75


@cache
def records_of(clip, fps=FPS):
    """Each with the second at which a page could send it."""
    timed, sound = [], [np.zeros(0)]
    with open_recording(clip) as recording:
        for part in recording.read(fps=fps, sample_rate=RATE):
            if isinstance(part, Frame):
                scale = LONGER_SIDE / max(part.picture.shape)
                small = cv2.resize(part.picture[..., ::-1], None, fx=scale, fy=scale)
                jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, QUALITY])[1]
                timed.append((part.time, Picture(round(part.time, 3), jpeg.tobytes())))
            else:
                sound.append(part)
    pcm = (np.concatenate(sound).clip(-1, 1) * 32767).astype("<i2")
    for start in range(0, len(pcm) - CHUNK + 1, CHUNK):
        timed.append(((start + CHUNK) / RATE, Samples(RATE, pcm[start : start + CHUNK].tobytes())))
    return sorted(timed, key=lambda pair: pair[0])


def looped(clip, seconds):
    timed = records_of(clip)
    length = sum(record.seconds for _, record in timed if isinstance(record, Samples))
    for start in np.arange(0, seconds, length).tolist():
        for time, record in timed:
            if time <= length + 1e-6 and start + time < seconds:
                is_sound = isinstance(record, Samples)
                yield (
                    start + time,
                    record if is_sound else Picture(round(start + time, 3), record.jpeg),
                )


def socket_options(server, person, path):
    return {
        "uri": server.address.replace("http", "ws") + path,
        "origin": server.address,
        "additional_headers": {"Authorization": f"Token {person.token}"},
        "compression": None,
        "proxy": None,
        "max_queue": None,
        "open_timeout": 60,
    }


def practice_path(pupil, assignment):
    return f"/ws/assignments/{assignment}/live/{pupil.member}/{uuid4()}/"


def socket_to(server, person, path):
    return connect(**socket_options(server, person, path))


def until(socket, kind, heard=None, **fields):
    """The next message of that kind. Those before it go into `heard`."""
    while True:
        message = socket.recv(90)
        message = json.loads(message) if isinstance(message, str) else {"type": "jpeg"}
        if heard is not None:
            heard.append(message)
        if message["type"] == kind and fields.items() <= message.items():
            return message


def stream(socket, timed, heard=None):
    """In step with the coach: each picture waits for its answer."""
    batch = b""
    for _, record in timed:
        batch += bytes(record)
        if isinstance(record, Picture):
            socket.send(batch)
            until(socket, "hands", heard, time=record.time)
            batch = b""
    socket.send(batch)
