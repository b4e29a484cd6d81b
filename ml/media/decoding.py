"""One pass over a recording: upright pictures and mono sound, on the clock of playback."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition

from ml.media.samples import Samples
from ml.media.thinning import JITTER_SECONDS, Thinner
from ml.text import gettext
from ml.types import Float32, UInt8, UnusableFileError

if TYPE_CHECKING:
    from ml.media.pictures import Pictures

# No playlists: a decoder may read the given file, and nothing that it names.
FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,flac,wav,aiff,caf,mp3,aac,amr,"
    "jpeg_pipe,png_pipe,webp_pipe,bmp_pipe"
)
STREAMED_FORMATS = ("mp3", "aac", "amr", "mpegts", "mpeg", "ogg")
# Sound that starts no further than this before the picture is an encoder's run-up.
RUN_UP_SECONDS = 0.11
MOST_MINUTES = 60
MOST_FRAMES = 250_000
MOST_PIXELS = 64_000_000
# Smaller pictures aren't worth threads, and for larger ones each thread takes too much memory.
THREADED_PIXELS = range(1_000_000, 10_000_000)
MOST_THREADS = 4

NOT_MEDIA = gettext(
    "This is not a video or sound file, or it was cut short before it finished saving."
)
CUT_SHORT = gettext("This file is cut short or damaged, so please save or send it again.")
UNKNOWN_KIND = gettext("This file's picture or sound is of a kind that can't be read.")
TOO_LONG = gettext("This recording is longer than the limit of {} minutes.").format(MOST_MINUTES)
TOO_MANY_FRAMES = gettext("This video has more than the limit of {:,} frames.").format(MOST_FRAMES)
TOO_LARGE = gettext("This picture is damaged, or has more than the limit of {:,} pixels.").format(
    MOST_PIXELS
)


@dataclass(frozen=True)
class Frame:
    time: float
    picture: UInt8
    # Width and height of the upright picture before it was shrunk.
    size: tuple[int, int]


@contextmanager
def open_recording(path: Path) -> Iterator["Recording"]:
    # A nameless file: its content decides the format, and its name is never read as an address.
    with path.open("rb") as file:
        only_this = {
            "fd": str(file.fileno()),
            "protocol_whitelist": "fd",
            "format_whitelist": FORMATS,
        }
        try:
            container = av.open(
                "fd:",
                "r",
                # Opening a file already decodes a little of it.
                options={"max_pixels": str(MOST_PIXELS)},
                container_options=only_this,
            )
        except av.FFmpegError as error:
            raise UnusableFileError(NOT_MEDIA) from error
        with container:
            yield Recording(container)


def counted_duration(path: Path) -> float:
    """Without decoding, so that what is past a limit is refused before any work is spent on it."""
    with open_recording(path) as recording:
        deque(recording.packets(), maxlen=0)
        return recording.duration


class Recording:
    def __init__(self, container: InputContainer) -> None:
        self.container = container
        video, audio = container.streams.best("video"), container.streams.best("audio")
        is_cover = video is not None and Disposition.attached_pic in video.disposition
        self.video = cast("av.VideoStream | None", None if is_cover else video)
        self.audio = cast("av.AudioStream | None", audio)
        self.streams = [stream for stream in (self.video, self.audio) if stream]
        self.is_photo = container.format.name.endswith("_pipe")
        if not self.streams:
            raise UnusableFileError(NOT_MEDIA)
        # Such a photo is a grid of tiles, and one tile would pass for the whole.
        if container.metadata.get("major_brand") in ("heic", "heix", "mif1"):
            raise UnusableFileError(gettext("This is a HEIC photo, so please save it as JPEG."))
        if not all(stream.cctx for stream in self.streams):
            raise UnusableFileError(UNKNOWN_KIND)
        starts = [
            float(s.start_time * s.time_base) for s in self.streams if s.start_time is not None
        ]
        self.start = next((time for time in starts if time - min(starts) < RUN_UP_SECONDS), 0.0)
        self.declared_duration = (container.duration or 0) / av.time_base
        self.duration = 0.0
        if self.declared_duration - max(self.start, 0) > MOST_MINUTES * 60:
            raise UnusableFileError(TOO_LONG)
        self._pictures: Pictures | None = None
        if self.video:
            self._prepare(self.video)

    def read(self, *, fps: float | None, sample_rate: int | None) -> Iterator[Frame | Float32]:
        """Frames, at most `fps` a second, and runs of samples. None leaves that part undecoded."""
        sound = Samples(sample_rate) if sample_rate and self.audio else None
        thinner = Thinner(fps) if fps and self.video else None
        streams = (self.video if thinner else None, self.audio if sound else None)
        following = 0.0
        with _damage_refused():
            for decoded in self._decoded([s.index for s in streams if s], thinner):
                if isinstance(decoded, av.AudioFrame):
                    assert sound
                    yield from sound.of(decoded, self._time(decoded.pts, decoded) or 0)
                else:
                    assert thinner
                    time = self._time(decoded.best_effort_timestamp, decoded)
                    time = following if time is None else time
                    following = time + float(decoded.duration * (decoded.time_base or 0))
                    if thinner.keeps(time):
                        yield self._frame(decoded, max(time, 0))
            if sound:
                yield from sound.flush()

    def samples_between(self, start: float, end: float, *, rate: int) -> Float32:
        """Silence where there is no sound."""
        # A decoder needs a moment's run-up.
        first = max(0.0, start - 0.3)
        sound, runs = Samples(rate), [np.zeros(0, np.float32)]
        if self.audio and first < (self.declared_duration or np.inf):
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
        return self._frame(frame, time)

    def packets(self) -> Iterator[av.Packet]:
        """Of the picture and the sound. Raises at the end if the file stopped before its time."""
        is_cut, frames, wanted = False, 0, {stream.index: stream for stream in self.streams}
        with _damage_refused():
            for packet in self.container.demux():
                if packet.size:
                    is_cut = packet.is_corrupt
                if packet.pts is not None and not packet.is_discard:
                    end = self._time(packet.pts + (packet.duration or 0), packet)
                    self.duration = max(self.duration, end or 0)
                if self.duration > MOST_MINUTES * 60:
                    raise UnusableFileError(TOO_LONG)
                if stream := wanted.get(packet.stream_index):
                    if (frames := frames + (stream is self.video)) > MOST_FRAMES:
                        raise UnusableFileError(TOO_MANY_FRAMES)
                    yield packet
        # Some containers count their length from zero, and some from their first packet.
        lost = self.declared_duration - max(self.start, 0) - self.duration
        is_cut = is_cut and self.container.format.name != "wav"
        if self.states_its_length() and (lost > 1 or is_cut):
            raise UnusableFileError(CUT_SHORT)

    def states_its_length(self) -> bool:
        """One that was written as it was recorded doesn't, and is as long as what is there."""
        name = self.container.format.name
        is_fragmented = "mp4" in name and not any(stream.frames for stream in self.streams)
        return bool(self.declared_duration) and not is_fragmented and name not in STREAMED_FORMATS

    def _prepare(self, video: av.VideoStream) -> None:
        self._shape = video.cctx.width, video.cctx.height
        pixels = video.cctx.width * video.cctx.height
        if pixels > MOST_PIXELS or (self.is_photo and not pixels):
            raise UnusableFileError(TOO_LARGE)
        if video.frames > MOST_FRAMES:
            raise UnusableFileError(TOO_MANY_FRAMES)
        video.cctx.options = {"max_pixels": str(MOST_PIXELS)}
        # These threads go on to the next frames while the caller looks at this one.
        threads = min(MOST_THREADS, 2 * (os.cpu_count() or 1))
        video.cctx.thread_count = threads if pixels in THREADED_PIXELS else 1
        video.cctx.thread_type = "FRAME"

    def _time(
        self, ticks: int | None, of: av.Packet | av.VideoFrame | av.AudioFrame
    ) -> float | None:
        if ticks is None or not (tick := of.time_base):
            return None
        return ticks * tick.numerator / tick.denominator - self.start

    def _decoded(
        self, streams: list[int], thinner: Thinner | None
    ) -> Iterator[av.VideoFrame | av.AudioFrame]:
        good = damaged = 0
        for packet in self.packets():
            # An empty packet with a time repeats a frame, and one without asks for the last frames.
            if packet.stream_index not in streams or (not packet.size and packet.pts is not None):
                continue
            if thinner and self.video and packet.stream_index == self.video.index:
                time = self._time(packet.pts, packet)
                is_spare = time is not None and thinner.can_spare(time)
                self.video.cctx.skip_frame = "NONREF" if is_spare else "DEFAULT"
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

    def _frame(self, frame: av.VideoFrame, time: float) -> Frame:
        if not self._pictures:
            # OpenCV takes a while to load, and sound alone has no need of it.
            from ml.media.pictures import Pictures

            assert self.video
            self._pictures = Pictures(self.video, frame, self._shape)
        return Frame(time, self._pictures.of(frame), self._pictures.size)


@contextmanager
def _damage_refused() -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise UnusableFileError(CUT_SHORT) from error
