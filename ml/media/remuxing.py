"""Moves a recording's picture and sound into a new file as they are, and nothing else of it."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import OutputContainer
from av.stream import Stream

from ml.media.camera_notes import HEADERS, NoteBlanker
from ml.media.decoding import CUT_SHORT, Recording
from ml.types import UnusableFileError

DISK_TROUBLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EROFS)
# Fine enough that no track's late start is rounded.
FINE_CLOCK = {"movie_timescale": "720000"}


@contextmanager
def writing(target: Path, container: str, **options: str) -> Iterator[OutputContainer]:
    """Trouble with the disk is an OSError. What a muxer refuses, the source's damage has caused."""
    target.touch()
    options |= FINE_CLOCK if container in ("mp4", "mov") else {}
    try:
        with av.open(f"file:{target}", "w", container, options) as output:
            yield output
    except av.FFmpegError as error:
        if error.errno in DISK_TROUBLE:
            raise OSError(error.errno, error.strerror, str(target)) from error
        raise UnusableFileError(CUT_SHORT) from error


class StreamCopy:
    def __init__(self, stream: Stream, output: OutputContainer, *, start: float = 0) -> None:
        """The source's time `start` becomes the copy's 0."""
        self._output, self._shift = output, round(start / float(stream.time_base))
        self._copy = output.add_stream_from_template(stream, opaque=True)
        self._copy.metadata.clear()
        self._blanker = None
        if stream.cctx and self._copy.cctx and stream.cctx.name in HEADERS:
            self._blanker = NoteBlanker(stream.cctx)
            self._copy.cctx.extradata = self._blanker.setup
        self._hidden: list[av.Packet] = []
        self._last: int | None = None

    def write(self, packet: av.Packet) -> None:
        # What an edit hides is kept only if something that shows comes after it, and may need it.
        self._hidden.append(packet)
        if not packet.is_discard:
            for each in self._hidden:
                self._mux(each)
            self._hidden.clear()

    def _mux(self, packet: av.Packet) -> None:
        if self._blanker:
            self._blanker.blank(memoryview(packet))
        if self._shift and packet.pts is not None and packet.dts is not None:
            packet.pts, packet.dts = packet.pts - self._shift, packet.dts - self._shift
        # Players bear a clock that is missing, stalls or steps back, and muxers don't.
        if packet.dts is None and packet.pts is None and self._last is not None:
            packet.dts = packet.pts = self._last + (packet.duration or 1)
        if packet.dts is not None:
            if self._last is not None and packet.dts <= self._last:
                packet.dts = self._last + 1
            if packet.pts is not None:
                packet.pts = max(packet.pts, packet.dts)
            self._last = packet.dts
        packet.stream = self._copy
        self._output.mux(packet)


def remux(recording: Recording, output: OutputContainer) -> None:
    copies = {stream.index: StreamCopy(stream, output) for stream in recording.streams}
    for packet in recording.packets():
        # Ogg counts time in packets, so its empty ones matter.
        if packet.size or (packet.pts is not None and output.format.name == "ogg"):
            copies[packet.stream_index].write(packet)
