import av
import numpy as np
import pytest
from scipy.signal import correlate

from ml.hearing.spectrum import SAMPLE_RATE
from ml.media.decoding import open_recording
from ml.media.encoding import write_mp4, write_playable_copy
from ml.pipeline.perceiving import perceive
from ml.types import UnusableFileError
from tests.material import CLIPS, ffmpeg, samples_of

QUICK = "-preset ultrafast"
DELIVERIES = {
    "tagged.mp4": "-c copy -metadata location=+48.8584+002.2945/",
    "fragmented.mp4": "-c copy -movflags frag_keyframe+empty_moov",
    "browser.webm": "-c:v libvpx -deadline realtime -b:v 1M -c:a libopus -live 1",
    "late-sound.mkv": "-af atrim=start=0.5 -c:v copy -c:a pcm_s16le",
    "camcorder.ts": "-c copy",
    "narrow-pixels.mp4": f"-vf scale=320:360,setsar=2 {QUICK} -c:a copy",
    "ten-bit.mov": f"-pix_fmt yuv420p10le {QUICK} -ac 6 -ar 44100",
    "variable-rate.mp4": f"-vf select='lt(t,1)+not(mod(n,4))' -fps_mode vfr {QUICK} -c:a copy",
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    target = tmp_path_factory.mktemp("media") / "clean.mp4"
    return ffmpeg("-i", CLIPS / "teacher.mp4", "-t", "4", "-ar", "48000", *QUICK.split(), target)


def frames_of(path, fps=np.inf):
    with open_recording(path) as recording:
        return list(recording.read(fps=fps, sample_rate=None))


def assert_looks_and_sounds_alike(path, clean):
    """A container may start both a little late, but never one without the other."""
    ours, theirs = frames_of(path)[0], frames_of(clean)[0]
    assert ours.size == theirs.size
    assert np.abs(ours.picture.astype(int) - theirs.picture).mean() < 6
    samples = samples_of(clean)
    delay = (correlate(samples_of(path), samples).argmax() - len(samples) + 1) / SAMPLE_RATE
    assert delay == pytest.approx(ours.time, abs=0.025)


@pytest.mark.parametrize("name", DELIVERIES)
def test_as_phones_and_browsers_deliver_it(clean, tmp_path, name):
    delivered = ffmpeg("-i", clean, *DELIVERIES[name].split(), tmp_path / name)
    assert_looks_and_sounds_alike(delivered, clean)
    write_playable_copy(delivered, copy := tmp_path / "copy")
    assert_looks_and_sounds_alike(copy, clean)
    assert b"+48.8584" not in copy.read_bytes() and b"loci" not in copy.read_bytes()


@pytest.mark.parametrize(
    ("degrees", "turn"), [(90, "transpose=clock"), (180, "hflip,vflip"), (270, "transpose=cclock")]
)
def test_a_turned_phone(clean, tmp_path, degrees, turn):
    sensor, turned = (
        ffmpeg("-i", clean, "-vf", turn, *QUICK.split(), "-c:a", "copy", tmp_path / "sensor.mp4"),
        tmp_path / "turned.mp4",
    )
    content = sensor.read_bytes()
    cosine, sine = (round(65536 * part(np.radians(degrees))) for part in (np.cos, np.sin))
    matrix = content.index(b"tkhd") + 44
    turned.write_bytes(
        content[:matrix]
        + np.array([cosine, -sine, 0, sine, cosine], ">i4").tobytes()
        + content[matrix + 20 :]
    )
    assert_looks_and_sounds_alike(turned, clean)
    write_playable_copy(turned, tmp_path / "copy")
    assert_looks_and_sounds_alike(tmp_path / "copy", clean)


def test_thinning_keeps_the_rate_asked_for(clean):
    assert [len(frames_of(clean, fps)) for fps in (5, 10, 20, 30)] == [20, 40, 80, 80]


@pytest.mark.parametrize(
    "options", ["-c copy", "-c copy -movflags faststart", "-c copy -f matroska", "-vn -f flac"]
)
def test_a_file_cut_short_is_refused(clean, tmp_path, options):
    file = ffmpeg("-i", clean, *options.split(), tmp_path / "half.mp4")
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(UnusableFileError, match="cut short"):
        perceive(file, fps=None)


def test_a_playlist_is_not_followed(clean, tmp_path):
    (tmp_path / "other.mp4").write_bytes(clean.read_bytes())
    (tmp_path / "take.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(UnusableFileError, match="not a video"):
        perceive(tmp_path / "take.mp4")


def test_a_recording_past_the_limit_is_refused(tmp_path):
    long = ffmpeg(
        "-f", "lavfi", "-i", "anullsrc=r=8000:cl=mono", "-t", "3700", tmp_path / "long.flac"
    )
    with pytest.raises(UnusableFileError, match="60 minutes"):
        perceive(long)


def test_the_sound_encoder_is_given_no_more_bits_than_it_can_spend(tmp_path):
    write_mp4(
        tmp_path / "sound.mp4",
        [samples_of(CLIPS / "teacher.mp4")],
        has_video=False,
        sample_rate=SAMPLE_RATE,
    )
    with av.open(tmp_path / "sound.mp4") as written:
        assert written.streams.audio[0].cctx.bit_rate < 2.5 * SAMPLE_RATE
