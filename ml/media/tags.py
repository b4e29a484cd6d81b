"""A copy of an upload that tells nothing of where it was made, or with what."""

import io
import shutil
from pathlib import Path

import av

from ml.media.decoding import Recording, open_recording
from ml.media.kinds import is_score
from ml.media.remuxing import remux, writing
from ml.text import gettext
from ml.types import UnusableFileError

# Where the muxer's name isn't the demuxer's.
MUXERS = {"aac": "adts", "mpeg": "vob"}


def copy_without_tags(source: Path, target: Path) -> None:
    """The picture and the sound that we analyse, unchanged, in the same kind of container."""
    if is_score(source):
        shutil.copyfile(source, target)
        return
    with open_recording(source) as recording:
        if recording.is_photo:
            raise UnusableFileError(gettext("This is a photo, so please send a video instead."))
        muxer = _muxer(recording)
        # This header makes players skip an encoder's run-up, so it is there only if it was.
        options = {"write_xing": str(int(recording.start > 0))} if muxer == "mp3" else {}
        with writing(target, muxer, **options) as output:
            remux(recording, output)


def _muxer(recording: Recording) -> str:
    name = recording.container.format.name.split(",")[0]
    if name == "mov":
        with av.open(io.BytesIO(), "w", "mp4") as trial:
            if all(
                stream.cctx.codec.canonical_name in trial.supported_codecs
                for stream in recording.streams
            ):
                return "mp4"
    return MUXERS.get(name, name)
