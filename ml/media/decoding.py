"""One pass over a recording: upright pictures and mono sound, on the clock of playback."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from ml.text import gettext
from ml.types import Float32, UInt8, UnusableFileError

# No playlists: a decoder may read the given file, and nothing that it names.
FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,flac,wav,aiff,caf,mp3,aac,amr,"
    "jpeg_pipe,png_pipe,webp_pipe,bmp_pipe"
)
STREAMED_FORMATS = ("mp3", "aac", "amr", "mpegts", "mpeg", "ogg")
MOST_MINUTES = 60
MOST_PIXELS = 64_000_000
# Larger pictures are shrunk to this area as they are converted.
WORKING_PIXELS = 960 * 540
# Sound that is off its timestamps by more than this is padded or trimmed to fit them.
MOST_DRIFT_SECONDS = 0.03
# When frames are thinned, one that comes this early still counts as due.
JITTER_SECONDS = 0.008

NOT_MEDIA = gettext(
    "This is not a video or sound file, or it was cut short before it finished saving."
)
CUT_SHORT = gettext("This file is cut short or damaged, so please save or send it again.")
TOO_LONG = gettext("This recording is longer than the limit of {} minutes.").format(MOST_MINUTES)


@dataclass(frozen=True)
class Frame:
    time: float
    picture: UInt8
    # Width and height of the upright picture before it was shrunk.
    size: tuple[int, int]


@contextmanager
def open_recording(path: Path) -> Iterator["Recording"]:
    # A nameless file: its content decides the format, and its name is never read as an address.
    with path.open("rb") as named, io.FileIO(named.fileno(), closefd=False) as file:
        try:
            container = av.open(file, "r", container_options={"format_whitelist": FORMATS})
        except (av.FFmpegError, OSError) as error:
            raise UnusableFileError(NOT_MEDIA) from error
        with container:
            yield Recording(container)


class Recording:
    def __init__(self, container: InputContainer) -> None:
        self.container = container
        self.declared_duration = (container.duration or 0) / av.time_base
        self.duration = 0.0
        video, audio = container.streams.best("video"), container.streams.best("audio")
        is_cover = video is not None and Disposition.attached_pic in video.disposition
        self.video = cast("av.VideoStream | None", None if is_cover else video)
        self.audio = cast("av.AudioStream | None", audio)
        self.streams = [stream for stream in (self.video, self.audio) if stream]
        self.is_photo = container.format.name.endswith("_pipe")
        if not self.streams:
            raise UnusableFileError(NOT_MEDIA)
        self.start = min(
            (float(s.start_time * s.time_base) for s in self.streams if s.start_time is not None),
            default=0.0,
        )
        if not all(stream.cctx for stream in self.streams):
            raise UnusableFileError(
                gettext("This file's picture or sound is of a kind that can't be read.")
            )
        if self.declared_duration > MOST_MINUTES * 60:
            raise UnusableFileError(TOO_LONG)
        if self.video:
            if self.video.cctx.width * self.video.cctx.height > MOST_PIXELS:
                raise UnusableFileError(
                    gettext("This picture has over {:,} pixels.").format(MOST_PIXELS)
                )
            self.video.cctx.options = {"max_pixels": str(MOST_PIXELS)}
            self.video.cctx.thread_count = 1
        self._reformatter = VideoReformatter()

    def read(self, *, fps: float | None, sample_rate: int | None) -> Iterator[Frame | Float32]:
        """Frames, at most `fps` a second, and runs of samples. None leaves that part undecoded."""
        sound = _Samples(sample_rate) if sample_rate and self.audio else None
        streams = (self.video if fps else None, self.audio if sound else None)
        due = -np.inf
        for decoded in self._decoded([stream.index for stream in streams if stream]):
            time = (decoded.time or 0) - self.start
            if isinstance(decoded, av.AudioFrame):
                assert sound
                yield from sound.of(decoded, time)
            elif fps and time >= due - JITTER_SECONDS:
                due = max(due + 1 / fps, time + 0.5 / fps) if due > -np.inf else time + 1 / fps
                yield self._upright(decoded, max(time, 0))
        if sound:
            yield from sound.flush()

    def samples_between(self, start: float, end: float, *, rate: int) -> Float32:
        """Silence where there is no sound."""
        # A decoder needs a moment's run-up.
        first = max(0.0, start - 0.3)
        sound, runs = _Samples(rate), [np.zeros(0, np.float32)]
        if self.audio and first < self.declared_duration:
            self.container.seek(round((self.start + first) * av.time_base))
            for frame in self.container.decode(self.audio):
                if (time := (frame.time or 0) - self.start) > end + 0.1:
                    break
                if time >= first:
                    runs += sound.of(frame, time - first)
        length = round((end - start) * rate)
        wanted = np.concatenate(runs)[round((start - first) * rate) :][:length]
        return np.pad(wanted, (0, length - len(wanted)))

    def frame_at(self, time: float) -> Frame:
        """The first that starts at about that time or later, or else the last."""
        assert self.video
        self.container.seek(round((self.start + time) * av.time_base))
        for frame in self.container.decode(self.video):
            if (frame.time or 0) - self.start >= time - JITTER_SECONDS:
                break
        return self._upright(frame, time)

    def packets(self) -> Iterator[av.Packet]:
        """Raises at the end if the file stopped before its time."""
        is_cut, wanted = False, [stream.index for stream in self.streams]
        try:
            for packet in self.container.demux():
                if packet.size:
                    is_cut = packet.is_corrupt
                if packet.pts is not None and packet.time_base:
                    end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    self.duration = max(self.duration, end - self.start)
                if self.duration > MOST_MINUTES * 60:
                    raise UnusableFileError(TOO_LONG)
                if packet.stream_index in wanted:
                    yield packet
        except av.FFmpegError as error:
            raise UnusableFileError(CUT_SHORT) from error
        if self._states_its_length():
            # Some containers count their length from zero, and some from their first packet.
            lost = self.declared_duration - max(self.start, 0) - self.duration
            if lost > 1 or (is_cut and self.container.format.name != "wav"):
                raise UnusableFileError(CUT_SHORT)

    def _states_its_length(self) -> bool:
        """One that was written as it was recorded doesn't, and is as long as what is there."""
        name = self.container.format.name
        is_fragmented = "mp4" in name and not any(stream.frames for stream in self.streams)
        return bool(self.declared_duration) and not is_fragmented and name not in STREAMED_FORMATS

    def _decoded(self, streams: list[int]) -> Iterator[av.VideoFrame | av.AudioFrame]:
        good = damaged = 0
        for packet in self.packets():
            if packet.stream_index in streams:
                try:
                    frames = cast("list[av.VideoFrame | av.AudioFrame]", packet.decode())
                except av.FFmpegError:
                    # Players skip the odd bad packet, and so do we.
                    damaged += 1
                else:
                    good += len(frames)
                    yield from frames
        if streams and damaged >= 0.05 * good:
            raise UnusableFileError(CUT_SHORT)

    def _upright(self, frame: av.VideoFrame, time: float) -> Frame:
        assert self.video
        width, height = round(frame.width * (self.video.sample_aspect_ratio or 1)), frame.height
        scale = min(1, (WORKING_PIXELS / (width * height)) ** 0.5)
        small = [max(1, round(side * scale)) for side in (width, height)]
        rgb = self._reformatter.reformat(frame, small[0], small[1], "rgb24", threads=1)
        turns = round(frame.rotation / 90) % 4
        picture = np.ascontiguousarray(np.rot90(rgb.to_ndarray(), turns), np.uint8)
        return Frame(time, picture, (height, width) if turns % 2 else (width, height))


class _Samples:
    """Resamples to mono, so that sample n sounds n / rate seconds into playback."""

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self.clock = 0.0
        self.source: tuple[object, ...] = ()
        self.resampler: av.AudioResampler | None = None

    def of(self, frame: av.AudioFrame, time: float) -> Iterator[Float32]:
        source = (frame.format.name, frame.layout.name, frame.sample_rate)
        if source != self.source:
            yield from self.flush()
            self.source, self.resampler = source, av.AudioResampler("flt", "mono", self.rate)
        gap = time - self.clock if frame.pts is not None else 0
        if gap < -MOST_DRIFT_SECONDS:
            return
        if gap > MOST_DRIFT_SECONDS or (gap > 0 and not self.clock):
            self.clock = time
            silence = round(gap * self.rate)
            for start in range(0, silence, self.rate):
                yield np.zeros(min(self.rate, silence - start), np.float32)
        self.clock += frame.samples / frame.sample_rate
        frame.pts = None
        yield from self._resampled(frame)

    def flush(self) -> Iterator[Float32]:
        return self._resampled(None)

    def _resampled(self, frame: av.AudioFrame | None) -> Iterator[Float32]:
        for resampled in self.resampler.resample(frame) if self.resampler else ():
            yield cast("Float32", resampled.to_ndarray()[0])
