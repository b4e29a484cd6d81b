"""Writes MP4 files that every browser plays, with none of the source's tags."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ml.media.decoding import Frame, Recording, open_recording
from ml.media.encoders import FPS, SAMPLE_RATE, PictureEncoder, SoundEncoder
from ml.media.playable import INDEX_FIRST, playable_copy
from ml.media.remuxing import writing
from ml.text import gettext
from ml.types import Float32, UnusableFileError


def write_playable_copy(source: Path, target: Path) -> None:
    """`perceive` writes the same without decoding twice."""
    with open_recording(source) as recording, playable_copy(source, target) as copy:
        for frame in recording.read(fps=FPS, sample_rate=None) if copy.needs_frames else ():
            assert isinstance(frame, Frame)
            copy.show(frame)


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
    with writing(target, "mp4", **INDEX_FIRST) as output:
        frames = [opening.pop()] if opening and isinstance(opening[-1], Frame) else []
        options = {"preset": "veryfast", "crf": str(quality)}
        video = PictureEncoder(output, options) if frames else None
        audio = SoundEncoder(output, rate=sample_rate) if has_sound else None
        for part in chain(frames, opening, parts):
            if isinstance(part, Frame):
                assert video
                video.add(part)
            elif audio:
                audio.add(part)
        for encoder in (video, audio):
            if encoder:
                encoder.finish()
