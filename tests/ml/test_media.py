import socket
import struct

import av
import numpy as np
import pytest
import soundfile
from PIL import ExifTags, Image, ImageOps
from scipy.signal import correlate

from ml.hearing.spectrum import SAMPLE_RATE
from ml.media.decoding import open_recording
from ml.media.encoding import write_mp4, write_playable_copy
from ml.media.tags import copy_without_tags
from ml.pipeline.assessing import assess
from ml.pipeline.perceiving import perceive
from ml.types import UnusableFileError
from tests.material import CLIPS, SCORE, ffmpeg, samples_of

QUICK = "-preset ultrafast"
HDR = (
    "-vf zscale=tin=bt709:pin=bt709:min=170m:t={0}:p=bt2020:m=bt2020nc:npl=203,format=yuv420p10le "
    f"-color_trc {{0}} -color_primaries bt2020 -colorspace bt2020nc {QUICK} -crf 10 -c:a copy"
)
DELIVERIES = {
    "tagged.mp4": "-c copy -metadata location=+48.8584+002.2945/",
    "fragmented.mp4": "-c copy -movflags frag_keyframe+empty_moov",
    "browser.webm": "-c:v libvpx -deadline realtime -b:v 1M -c:a libopus -live 1",
    "late-sound.mkv": "-af atrim=start=0.5 -c:v copy -c:a pcm_s16le",
    "late-sound.mp4": "-af atrim=start=0.5 -c:v copy",
    "late-clock.mp4": "-c copy -output_ts_offset 5",
    "late-clock.mkv": "-c copy -output_ts_offset 4000",
    "camcorder.ts": "-c copy",
    "camera.mov": "-c:v copy -c:a pcm_s24le -ar 96000",
    "narrow-pixels.mp4": f"-vf scale=160:180,setsar=2 {QUICK} -c:a copy",
    "wide-pixels.mkv": f"-vf scale=640:180,setsar=1/2 {QUICK} -c:a copy",
    "ten-bit.mov": f"-pix_fmt yuv422p10le {QUICK} -ac 6 -ar 44100",
    "hlg.mov": HDR.format("arib-std-b67"),
    "pq.mov": HDR.format("smpte2084"),
    "variable-rate.mp4": f"-vf select='lt(t,1)+not(mod(n,4))' -fps_mode vfr {QUICK} -c:a copy",
    "spatial.mov": "-map 0 -map 1 -shortest -c:v copy -disposition:a:0 default -disposition:a:1 0",
}
# The filter that turns an upright picture into the sensor's, and the matrix that turns it back.
TURNS = {
    "transpose=clock": (0, -1, 1, 0),
    "hflip,vflip": (-1, 0, 0, -1),
    "transpose=cclock": (0, 1, -1, 0),
    "hflip": (-1, 0, 0, 1),
    "vflip": (1, 0, 0, -1),
    "transpose=cclock_flip": (0, 1, 1, 0),
    "transpose=clock_flip": (0, -1, -1, 0),
}
BARS = [(224, 172, 140), (40, 150, 60), (30, 30, 30), (190, 60, 60), (200, 200, 200)]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    target = tmp_path_factory.mktemp("media") / "clean.mp4"
    options = f"-t 2 -s 320x180 -ar 48000 {QUICK} -bf 2"
    return ffmpeg("-ss", "1", "-i", CLIPS / "teacher.mp4", *options.split(), target)


@pytest.fixture(scope="module")
def delivered(clean):
    """One run of FFmpeg writes them all, as it is slow to start."""
    sensors = {f"{turn}.mp4": f"-vf {turn} {QUICK} -c:a copy" for turn in TURNS}
    arguments = ["-i", clean, "-f", "lavfi", "-t", "2", "-i", "anullsrc=cl=quad"]
    for name, options in (DELIVERIES | sensors).items():
        arguments += [] if "-map" in options else ["-map", "0"]
        arguments += [*options.split(), clean.with_name(name)]
    ffmpeg(*arguments)
    return clean.parent


def frames_of(path, fps=np.inf):
    with open_recording(path) as recording:
        return list(recording.read(fps=fps, sample_rate=None))


def delay(samples, of):
    return (correlate(samples, of).argmax() - len(of) + 1) / SAMPLE_RATE


def assert_looks_and_sounds_alike(path, clean):
    ours, theirs = frames_of(path)[10], frames_of(clean)[10]
    assert (ours.size, ours.time) == (theirs.size, pytest.approx(theirs.time, abs=0.002))
    assert np.abs(ours.picture.astype(int) - theirs.picture).mean() < 7
    assert delay(samples_of(path), of=samples_of(clean)) == pytest.approx(0, abs=0.008)


def assert_it_and_its_copies_are_like(clean, path, folder):
    copy_without_tags(path, folder / "stored")
    write_playable_copy(folder / "stored", folder / "playable")
    for file in (path, folder / "stored", folder / "playable"):
        assert_looks_and_sounds_alike(file, clean)
    with av.open(folder / "playable") as playable:
        assert [stream.name for stream in playable.streams] == ["h264", "aac"]
        assert playable.streams.video[0].cctx.pix_fmt == "yuv420p"


@pytest.mark.parametrize("name", DELIVERIES)
def test_as_phones_and_browsers_deliver_it(clean, delivered, tmp_path, name):
    assert_it_and_its_copies_are_like(clean, delivered / name, tmp_path)


@pytest.mark.parametrize("turn", TURNS)
def test_a_turned_or_flipped_phone(clean, delivered, tmp_path, turn):
    content, (a, b, c, d) = (delivered / f"{turn}.mp4").read_bytes(), TURNS[turn]
    place = content.index(b"tkhd") + 44
    matrix = (65536 * np.array([a, b, 0, c, d])).astype(">i4").tobytes()
    (turned := tmp_path / "turned").write_bytes(content[:place] + matrix + content[place + 20 :])
    assert_it_and_its_copies_are_like(clean, turned, tmp_path)


@pytest.mark.parametrize("name", ["tagged.mp4", "fragmented.mp4", "late-clock.mp4", "camera.mov"])
def test_a_picture_that_browsers_play_is_not_encoded_again(clean, delivered, tmp_path, name):
    write_playable_copy(delivered / name, tmp_path / "copy")
    assert (frames_of(tmp_path / "copy")[-1].picture == frames_of(clean)[-1].picture).all()


def test_perceiving_writes_the_playable_copy_on_its_way(clean, delivered, tmp_path):
    perceive(delivered / "browser.webm", playable_copy=tmp_path / "copy")
    assert_looks_and_sounds_alike(tmp_path / "copy", clean)
    assert len(frames_of(tmp_path / "copy")) == 40


def test_every_colour_matrix_and_range_at_every_size(tmp_path):
    (bars := tmp_path / "bars.ppm").write_bytes(b"P6 5 1 255 " + bytes(np.ravel(BARS).tolist()))
    kinds = [
        ("640:360", "bt709", "pc", "yuv420p"),
        ("1280:720", "smpte170m", "pc", "yuvj420p"),
        ("1920:1080", "bt709", "tv", "yuv420p"),
        ("1080:1920", "bt709", "pc", "yuv420p10le"),
        ("2562:1442", "bt2020nc", "tv", "yuv420p10le"),
        ("1920:1080", "bt709", "tv", "yuv444p"),
    ]
    arguments = ["-i", bars]
    for number, (size, matrix, extent, pixels) in enumerate(kinds):
        scale = f"scale={size}:flags=neighbor:out_color_matrix={matrix}:out_range={extent}"
        options = (
            f"-vf {scale} -pix_fmt {pixels} -colorspace {matrix} -color_range {extent} {QUICK}"
        )
        arguments += [*options.split(), tmp_path / f"{number}.mp4"]
    ffmpeg(*arguments)
    for number, kind in enumerate(kinds):
        (frame,) = frames_of(tmp_path / f"{number}.mp4")
        middles = frame.picture[50, np.arange(1, 10, 2) * frame.picture.shape[1] // 10]
        np.testing.assert_allclose(middles, BARS, atol=4, err_msg=str(kind))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_as_its_exif_says(clean, tmp_path, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(frames_of(clean, 1)[0].picture).save(photo := tmp_path / "a.jpg", exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open(photo)), int)
    assert np.abs(frames_of(photo)[0].picture - upright).mean() < 3


def test_a_heic_photo_is_refused_by_name(clean, tmp_path):
    (tmp_path / "photo").write_bytes(clean.read_bytes().replace(b"ftypisom", b"ftypheic"))
    with pytest.raises(UnusableFileError, match="HEIC"):
        frames_of(tmp_path / "photo")


def test_a_recorder_that_changes_its_size_keeps_its_proportions(clean, tmp_path):
    first, second = tmp_path / "wide.ts", tmp_path / "square.ts"
    square = "-vf scale=90:90,setsar=1,drawbox=t=fill:c=white -c:v libx264 -output_ts_offset 3"
    ffmpeg("-i", clean, "-an", "-c", "copy", first, "-an", *square.split(), second)
    first.write_bytes(first.read_bytes() + second.read_bytes())
    last = frames_of(first)[-1]
    assert (last.size, last.picture.shape) == ((320, 180), (180, 320, 3))
    assert (last.picture[90, :, 0] > 200).sum() == 180


@pytest.mark.parametrize(
    ("rate", "gains"),
    [
        (8000, [1]),
        (44100, [0, 1]),
        (48000, [1, -1]),
        (192_000, [0, 0, 0, 1, 0, 0]),
        (32000, [0] * 10 + [1]),
    ],
)
def test_the_piano_is_heard_on_any_channel_at_any_rate(tmp_path, rate, gains):
    def chirp(rate):
        time = np.arange(rate) / rate
        return 0.3 * np.sin(2 * np.pi * (200 + 900 * time) * time)

    soundfile.write(tmp_path / "take.wav", np.outer(chirp(rate), gains), rate)
    heard = samples_of(tmp_path / "take.wav")
    assert np.corrcoef(heard, chirp(SAMPLE_RATE))[0, 1] > 0.999 and heard.max() > 0.08


def test_thinning_keeps_the_rate_asked_for(clean):
    assert [len(frames_of(clean, fps)) for fps in (5, 10, 20, 30)] == [10, 20, 40, 40]


@pytest.mark.parametrize(
    ("rate", "order"), [(60, "b-pyramid=normal"), (59.94, "b-pyramid=none"), (120, "b-adapt=2")]
)
def test_frames_that_are_not_decoded_leave_no_gaps_and_harm_no_others(tmp_path, rate, order):
    source = f"-f lavfi -i testsrc2=s=64x64:r={rate}:d=1 -x264-params bframes=3:b-adapt=0:{order}"
    fast = ffmpeg(*source.split(), tmp_path / "fast.mp4")
    every = {frame.time: frame.picture for frame in frames_of(fast)}
    kept = frames_of(fast, 30)
    assert len(kept) in (30, 31) and np.diff([frame.time for frame in kept]).max() < 1.55 / 30
    assert all((frame.picture == every[frame.time]).all() for frame in kept)


def test_a_piano_a_semitone_flat_brings_no_blame_on_the_fingers(tmp_path):
    clip = CLIPS / "teacher.mp4"
    flat = ffmpeg(
        "-i",
        clip,
        "-t",
        "7",
        "-af",
        "rubberband=pitch=0.94387",
        "-c:v",
        "copy",
        tmp_path / "flat.mp4",
    )
    assessment = assess(perceive(flat, fps=5), perceive(SCORE))
    assert assessment.shift == -1 and "another key" in assessment.measures["fingering"].reason


@pytest.mark.parametrize(
    "options", ["-c copy", "-c copy -movflags faststart", "-c copy -f matroska", "-vn -f flac"]
)
def test_a_file_cut_short_is_refused(tmp_path, options):
    file = ffmpeg("-i", CLIPS / "teacher.mp4", *options.split(), tmp_path / "half.mp4")
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(UnusableFileError, match="cut short"):
        perceive(file, fps=None)


def reference_movie(movie, name):
    """Its tracks' data is said to lie in the named file."""
    own, path = b"\0\0\0\x0curl \0\0\0\1", f"/{name}\0".encode().ljust(100, b"\0")
    # An alias record: one folder up and one down, and then the path.
    other = bytes(134) + struct.pack(">2h16x2h100s2h", 1, 1, 2, 100, path, -1, 0)
    content = bytearray(movie)
    while (place := content.rfind(own)) > 0:
        content[place : place + 12] = struct.pack(">I4s", 8 + len(other), b"alis") + other
        for box in (b"dref", b"dinf", b"minf", b"mdia", b"trak", b"moov"):
            at = content.rfind(box, 0, place) - 4
            content[at : at + 4] = (int.from_bytes(content[at : at + 4]) + len(other) - 4).to_bytes(
                4
            )
    start = content.index(b"mdat") + 4
    end = start + int.from_bytes(content[start - 8 : start - 4]) - 8
    return bytes(content[:start] + bytes(end - start) + content[end:])


@pytest.mark.parametrize("is_address", [False, True])
def test_nothing_that_a_file_names_is_read(clean, tmp_path, monkeypatch, is_address):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp4").write_bytes(clean.read_bytes())
    (tmp_path / "other.xml").write_text("<step>C</step>")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        other = f"http://127.0.0.1:{listener.getsockname()[1]}/other" if is_address else "other"
        score = SCORE.read_text()
        score = score[score.index("<score-partwise") :].replace("<step>C</step>", "&step;")
        files = {
            "list.ffconcat": f"ffconcat version 1.0\nfile {other}.mp4\n",
            "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{other}.mp4\n"
            "#EXT-X-ENDLIST",
            "list.mpd": '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011"><Period>'
            f'<AdaptationSet mimeType="video/mp4"><Representation><BaseURL>{other}.mp4</BaseURL>'
            "</Representation></AdaptationSet></Period></MPD>",
            "entity.musicxml": f'<!DOCTYPE s [<!ENTITY step SYSTEM "{other}.xml">]>{score}',
            "outer.musicxml": f'<!DOCTYPE s [<!ENTITY % all SYSTEM "{other}.xml">%all;]>{score}',
            "definition.musicxml": f'<!DOCTYPE score-partwise SYSTEM "{other}.xml">{score}',
        }
        contents = {name: text.encode() for name, text in files.items()}
        contents["reference.mov"] = reference_movie(clean.read_bytes(), "other.mp4")
        for name, content in contents.items():
            (tmp_path / name).write_bytes(content)
            with pytest.raises(UnusableFileError):
                perceive(tmp_path / name)
        # A decoder that is allowed to follow it does.
        ffmpeg("-enable_drefs", "1", "-i", tmp_path / "reference.mov", "-xerror", "-f", "null", "-")
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_sound_encoder_is_given_no_more_bits_than_it_can_spend(tmp_path):
    write_mp4(
        tmp_path / "sound.mp4",
        [samples_of(CLIPS / "teacher.mp4")],
        has_video=False,
        sample_rate=SAMPLE_RATE,
    )
    with av.open(tmp_path / "sound.mp4") as written:
        assert written.streams.audio[0].cctx.bit_rate < 2.5 * SAMPLE_RATE
