"""A copy that every browser plays. Only a track that some browser can't play is encoded anew."""

import heapq
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path

import av
from av.container import OutputContainer
from av.stream import Stream

from ml.media.decoding import Frame, Recording, open_recording
from ml.media.encoders import SAMPLE_RATE, PictureEncoder, SoundEncoder
from ml.media.pictures import is_mirrored_by_matrix
from ml.media.remuxing import StreamCopy, writing

INDEX_FIRST = {"movflags": "+faststart"}


@contextmanager
def playable_copy(source: Path, target: Path) -> Iterator["PlayableCopy"]:
    """Show it the source's frames as they are decoded, so that they are decoded only once."""
    with (
        open_recording(source) as for_picture,
        open_recording(source) as for_sound,
        writing(target, "mp4", **INDEX_FIRST) as output,
    ):
        yield (copy := PlayableCopy(for_picture, for_sound, output))
        copy.finish()


class PlayableCopy:
    def __init__(
        self, for_picture: Recording, for_sound: Recording, output: OutputContainer
    ) -> None:
        self._encoder, self._reached = None, -inf
        # Each of these writes a little at a time, and tells the time that it has reached.
        tracks = []
        if video := for_picture.video:
            if _plays_everywhere(video, for_picture):
                tracks.append(_copied(for_picture, video, output))
            else:
                self._encoder = PictureEncoder(output)
        if audio := for_sound.audio:
            tracks.append(
                _copied(for_sound, audio, output)
                if _plays_everywhere(audio, for_sound)
                else _encoded(for_sound, SoundEncoder(output))
            )
        self._tracks = iter(heapq.merge(*tracks))
        self.needs_frames = bool(self._encoder)

    def show(self, frame: Frame) -> None:
        if self._encoder:
            self._encoder.add(frame)
            self._write_until(frame.time)

    def finish(self) -> None:
        if self._encoder:
            self._encoder.finish()
        self._write_until(inf)

    def _write_until(self, time: float) -> None:
        while self._reached < time:
            self._reached = next(self._tracks, inf)


def _plays_everywhere(stream: Stream, recording: Recording) -> bool:
    if "mp4" not in recording.container.format.name:
        return False
    if isinstance(stream, av.VideoStream):
        is_plain = stream.cctx.name == "h264" and stream.cctx.pix_fmt in ("yuv420p", "yuvj420p")
        # Browsers turn a picture as its matrix says, but not all of them flip it.
        return is_plain and not is_mirrored_by_matrix(stream)
    return stream.name == "aac"


def _copied(recording: Recording, stream: Stream, output: OutputContainer) -> Iterator[float]:
    copy = StreamCopy(stream, output, start=recording.start)

    def steps() -> Iterator[float]:
        for packet in recording.packets():
            if packet.size and packet.stream_index == stream.index:
                copy.write(packet)
                yield recording.duration

    return steps()


def _encoded(recording: Recording, encoder: SoundEncoder) -> Iterator[float]:
    for samples in recording.read(fps=None, sample_rate=SAMPLE_RATE):
        assert not isinstance(samples, Frame)
        encoder.add(samples)
        yield encoder.time
    encoder.finish()
