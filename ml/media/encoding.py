"""Writes MP4 files that every browser plays, with none of the source's tags."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np

from ml.media.decoding import Frame, Recording, open_recording
from ml.media.remuxing import remux, writing
from ml.text import gettext
from ml.types import Float32, UnusableFileError

SAMPLE_RATE = 48_000
FPS = 30
CLOCK = Fraction(1, 90_000)
INDEX_FIRST = {"movflags": "+faststart"}


def write_playable_copy(source: Path, target: Path) -> None:
    with open_recording(source) as recording:
        if _plays_everywhere(recording):
            with writing(target, "mp4", **INDEX_FIRST) as output:
                remux(recording, output)
        else:
            parts = recording.read(fps=FPS, sample_rate=SAMPLE_RATE)
            write_mp4(
                target, parts, has_video=bool(recording.video), has_sound=bool(recording.audio)
            )


def write_part(source: Path, target: Path, *, start: float, end: float) -> None:
    """Those seconds of a recording, as one that begins with them."""

    def kept(recording: Recording) -> Iterator[Frame | Float32]:
        heard = 0
        for part in recording.read(fps=FPS, sample_rate=SAMPLE_RATE):
            if not isinstance(part, Frame):
                first, last = (max(0, round(time * SAMPLE_RATE) - heard) for time in (start, end))
                heard += len(part)
                yield part[first:last]
            elif start <= part.time < end:
                yield replace(part, time=part.time - start)

    with open_recording(source) as recording:
        has_video, has_sound = bool(recording.video), bool(recording.audio)
        write_mp4(target, kept(recording), has_video=has_video, has_sound=has_sound)


def write_voice(source: Path, target: Path, *, most_seconds: int) -> None:
    """The sound alone."""

    def kept(recording: Recording) -> Iterator[Frame | Float32]:
        for part in recording.read(fps=None, sample_rate=SAMPLE_RATE):
            if max(recording.duration, recording.declared_duration) > most_seconds:
                raise UnusableFileError(
                    gettext("This is longer than the limit of {} seconds.").format(most_seconds)
                )
            yield part

    with open_recording(source) as recording:
        if not recording.audio:
            raise UnusableFileError(gettext("This file has no sound track."))
        write_mp4(target, kept(recording), has_video=False)


def write_mp4(
    target: Path,
    parts: Iterable[Frame | Float32],
    *,
    has_video: bool = True,
    has_sound: bool = True,
    sample_rate: int = SAMPLE_RATE,
    quality: int = 23,
) -> None:
    """`quality` is x264's rate factor: lower is better and larger."""
    parts, opening = iter(parts), []
    # The picture's size has to be known before anything is written.
    for part in parts if has_video else ():
        opening.append(part)
        if isinstance(part, Frame):
            break
    with av.open(f"file:{target}", "w", "mp4", INDEX_FIRST) as output:
        video = audio = None
        if opening and isinstance(opening[-1], Frame):
            video = output.add_stream("libx264", FPS, {"preset": "veryfast", "crf": str(quality)})
            video.cctx.height, video.cctx.width = (
                max(2, side // 2 * 2) for side in opening[-1].picture.shape[:2]
            )
            video.cctx.time_base = CLOCK
            # BT.601, which the conversion from RGB uses.
            video.cctx.colorspace = 6
        if has_sound:
            audio = output.add_stream("aac", sample_rate, layout="mono")
            # Given more bits than it can spend, FFmpeg's AAC encoder may loop for ever.
            audio.cctx.bit_rate = 2 * sample_rate
        tick, written = -1, 0
        for part in chain(opening, parts):
            if isinstance(part, Frame) and video:
                picture = av.VideoFrame.from_ndarray(part.picture, "rgb24")
                tick = max(tick + 1, round(part.time / CLOCK))
                picture.pts, picture.time_base = tick, CLOCK
                output.mux(video.encode(picture))
            elif isinstance(part, np.ndarray) and audio and len(part):
                sound = av.AudioFrame.from_ndarray(part[None], "flt", "mono")
                sound.sample_rate, sound.pts = sample_rate, written
                written += len(part)
                output.mux(audio.encode(sound))
        for stream in (video, audio):
            output.mux(stream.encode(None) if stream else [])


def _plays_everywhere(recording: Recording) -> bool:
    video, audio = recording.video, recording.audio
    return (
        "mp4" in recording.container.format.name
        and recording.start == 0
        and (
            not video
            or (video.cctx.name == "h264" and video.cctx.pix_fmt in ("yuv420p", "yuvj420p"))
        )
        and (not audio or audio.cctx.name == "aac")
    )
