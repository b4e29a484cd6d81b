import errno
import subprocess
import sys

import numpy as np
import pytest

from ml.media.decoding import Frame, open_recording
from ml.media.encoding import write_playable_copy
from ml.media.tags import copy_without_tags
from ml.types import UnusableFileError
from tests.material import CLIPS, REPOSITORY, SCORE, ffmpeg

TAGS = (
    "-metadata title=SECRET -metadata location=+48.8584+002.2945/ -metadata model=SECRET "
    "-metadata:s title=SECRET -metadata:s handler_name=SECRET"
)
H264 = "-c:v libx264 -bsf:v h264_metadata=sei_user_data=086f3693b7b34f2c965321492feee5b8+SECRET"
KINDS = {
    "android.mp4": H264,
    "iphone.mov": "-c:v libx265 -x265-params log-level=none -tag:v hvc1 -color_trc arib-std-b67 "
    "-movflags use_metadata_tags -timecode 01:00:00:00",
    "camera.mov": "-c:v mjpeg -c:a pcm_s16le",
    "safari.mp4": "-c copy -movflags frag_keyframe+empty_moov -frag_duration 200000",
    "narrow-pixels.mp4": "-c copy -aspect 1",
    "narrow-pixels.mkv": "-c copy -aspect 1",
    "late-sound.mov": "-c:v copy -af atrim=start=0.3",
    "browser.webm": "-c:v libvpx -live 1",
    "camcorder.m2ts": f"{H264} -c:a ac3",
    "cover.m4a": "-map 0:a -map 1 -c:v copy -disposition:v attached_pic",
    "cover.mp3": "-map 0:a -map 1 -c:v copy -write_id3v1 1",
    "cover.flac": "-map 0:a -map 1 -c:v copy -disposition:v attached_pic",
    "bare.mp3": "-vn -write_xing 0",
    "tagged.aiff": "-vn -write_id3v2 1",
    "tagged.aac": "-vn -write_id3v2 1",
    "broadcast.wav": "-vn -write_bext 1 -metadata originator=SECRET",
    **{f"plain.{suffix}": "" for suffix in ("avi", "wmv", "flv", "ogv", "opus", "caf")},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagged")
    small = folder / "small.mp4"
    ffmpeg("-ss", "2", "-i", CLIPS / "teacher.mp4", "-t", "1", "-s", "96x54", "-ar", "44100", small)
    cover = ffmpeg("-i", small, "-frames:v", "1", folder / "cover.jpg")
    cover.write_bytes(cover.read_bytes() + b"SECRET")
    (chapters := folder / "chapters").write_text(
        ";FFMETADATA1\n[CHAPTER]\nSTART=0\nEND=900000000\ntitle=SECRET\n"
    )
    outputs = [
        part for name, kind in KINDS.items() for part in (*f"{kind} {TAGS}".split(), folder / name)
    ]
    ffmpeg("-i", small, "-i", cover, "-i", chapters, *outputs)
    ffmpeg("-ss", "0.4", "-i", small, "-c", "copy", *TAGS.split(), folder / "trimmed.mp4")
    with (folder / "android.mp4").open("ab") as file:
        file.write(b"\0\0\0\x1euuid" + bytes(16) + b"SECRET")
    return folder


def contents(path):
    with open_recording(path) as recording:
        parts = list(recording.read(fps=np.inf, sample_rate=8000))
    frames = [(p.time, p.size, p.picture.tobytes()) for p in parts if isinstance(p, Frame)]
    return frames, np.concatenate([part for part in parts if not isinstance(part, Frame)])


def secrets_in(path):
    words = (b"SECRET", "SECRET".encode("utf-16-le"), b"48.8584", b"loci", b"x265")
    return [word for word in words if word in path.read_bytes()]


@pytest.mark.parametrize("name", [*KINDS, "trimmed.mp4"])
def test_the_copy_is_the_same_recording_without_its_tags(folder, tmp_path, name):
    copy_without_tags(folder / name, copy := tmp_path / "copy.txt")
    assert secrets_in(folder / name) and not secrets_in(copy)
    (frames, sound), (our_frames, our_sound) = contents(folder / name), contents(copy)
    assert our_frames == frames
    # Containers differ over the padding at the very end.
    assert len(our_sound) == pytest.approx(len(sound), abs=250)
    np.testing.assert_allclose(our_sound[: len(sound) - 300], sound[:-300], atol=1e-6)


@pytest.mark.parametrize("name", ["android.mp4", "iphone.mov", "camcorder.m2ts", "cover.m4a"])
def test_a_playable_copy_has_no_tags_either(folder, tmp_path, name):
    write_playable_copy(folder / name, tmp_path / "copy")
    assert not secrets_in(tmp_path / "copy")


@pytest.mark.parametrize("name", ["safari.mp4", "browser.webm", "camcorder.m2ts", "bare.mp3"])
def test_a_recorder_that_was_cut_off_keeps_what_it_wrote(folder, tmp_path, name):
    content = (folder / name).read_bytes()
    (cut := tmp_path / "cut").write_bytes(content[: len(content) * 5 // 6])
    copy_without_tags(cut, tmp_path / "copy")
    assert 0.5 < len(contents(tmp_path / "copy")[1]) / len(contents(folder / name)[1]) < 1


def test_half_of_a_finished_file_is_not_passed_off_as_a_take_that_stops_early(tmp_path):
    content = (CLIPS / "teacher.mp4").read_bytes()
    (half := tmp_path / "half").write_bytes(content[: len(content) // 2])
    with pytest.raises(UnusableFileError, match="cut short"):
        copy_without_tags(half, tmp_path / "copy")


def test_a_score_is_copied_as_it_is_and_other_things_are_refused(folder, tmp_path):
    copy_without_tags(SCORE, tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == SCORE.read_bytes()
    for name, reason in (("cover.jpg", "photo"), ("chapters", "not a video")):
        with pytest.raises(UnusableFileError, match=reason):
            copy_without_tags(folder / name, tmp_path / "copy")


def test_a_disk_that_fills_is_not_blamed_on_the_file(tmp_path):
    script = f"""
import resource, sys
from pathlib import Path
from ml.media.tags import copy_without_tags
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
try:
    copy_without_tags(Path({str(CLIPS / "teacher.mp4")!r}), Path({str(tmp_path / "copy")!r}))
except OSError as error:
    sys.exit(error.errno)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=REPOSITORY).returncode == errno.EFBIG
