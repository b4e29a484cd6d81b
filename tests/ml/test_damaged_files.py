"""Whatever is done to a file, it is read, or refused in a sentence."""

import io
import zipfile
from contextlib import contextmanager

import mido
import numpy as np
import openpyxl
import pytest
from django.core.exceptions import ValidationError
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import etree

from apps.schools.roster_files import read_roster
from ml.media.decoding import Frame, open_recording
from ml.media.encoding import write_playable_copy
from ml.media.tags import copy_without_tags
from ml.pipeline.assessing import assess
from ml.pipeline.perceiving import perceive
from ml.types import UnusableFileError
from tests.material import CLIPS, SCORE, ffmpeg, perceived

RECORDINGS = {
    "a.mp4": "",
    "fragments.mp4": "-movflags frag_keyframe+empty_moov",
    "a.mov": "-c:v libx265 -x265-params log-level=none -c:a pcm_s16le",
    "a.webm": "-c:v libvpx -live 1",
    "a.ts": "-c:v libx264 -c:a aac",
    "a.avi": "",
    "a.wav": "-c:a pcm_f32le",
    **{f"a.{suffix}": "-vn" for suffix in ("mp3", "flac", "ogg", "caf")},
    **{f"a.{suffix}": "-frames:v 1" for suffix in ("jpg", "png")},
}
EXTREMES = [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\x7f\xff\xff\xff", b"\0\0\0\1", b"\0", b"\xff"]
# Where, what is put there, and how much is lost. Headers lie near the two ends.
damages = st.lists(
    st.tuples(
        st.integers(0, 400) | st.integers(-1500, -1) | st.integers(0, 100_000),
        st.sampled_from(EXTREMES) | st.binary(min_size=1, max_size=8),
        st.sampled_from([0, 0, 0, 0, 0, 1, 300, 10**6]),
    ),
    min_size=1,
    max_size=4,
)


def damaged(content, changes):
    for place, put, lost in changes:
        place %= len(content)
        content = content[:place] + put + content[place + len(put) + lost :]
    return content


@contextmanager
def read_or_refused():
    try:
        yield
    except (UnusableFileError, ValidationError) as error:
        sentence = error.message if isinstance(error, ValidationError) else str(error)
        assert sentence[0].isupper() and sentence[-1] in ".?"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    arguments = ["-ss", "2", "-t", "0.5", "-i", CLIPS / "teacher.mp4"]
    for name, options in RECORDINGS.items():
        arguments += [*f"-s 64x36 -ar 16000 {options}".split(), folder / name]
    ffmpeg(*arguments)
    notes = [mido.Message("note_on", note=60 + step % 12, time=240) for step in range(30)]
    signs = [mido.MetaMessage("set_tempo"), mido.MetaMessage("time_signature")]
    mido.MidiFile(tracks=[mido.MidiTrack(signs + notes)]).save(folder / "a.mid")
    with zipfile.ZipFile(folder / "a.mxl", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/container.xml", '<a><rootfile full-path="a.xml"/></a>')
        archive.write(SCORE, "a.xml")
    book = openpyxl.Workbook()
    for row in (["Name", "Class", "ID"], ["First pupil", "7B", 1], ["Second pupil", "7B", 2]):
        book.active.append(row)
    book.save(folder / "a.xlsx")
    return folder


@settings(max_examples=200)
@given(st.sampled_from(list(RECORDINGS)), damages)
def test_a_damaged_recording(folder, name, changes):
    (file := folder / "damaged").write_bytes(damaged((folder / name).read_bytes(), changes))
    with read_or_refused(), open_recording(file) as recording:
        for part in recording.read(fps=10, sample_rate=8000):
            if isinstance(part, Frame):
                assert 0 <= part.time <= 3600 and part.picture.shape[2] == 3
            else:
                assert np.isfinite(part).all()
    with read_or_refused():
        copy_without_tags(file, folder / "stored")
        write_playable_copy(folder / "stored", folder / "playable")


@pytest.mark.parametrize("size", ["2x2", "4000x2", "2x4000"])
def test_a_picture_of_any_shape(tmp_path, size):
    clip = ffmpeg("-f", "lavfi", "-i", f"testsrc=s={size}:d=0.1", tmp_path / "odd.mkv")
    assert not len(perceive(clip, playable_copy=tmp_path / "copy").sight.frame)


def judged(file):
    with read_or_refused():
        score = perceive(file)
        assert all(0 <= note.onset <= note.offset < 11_000 for note in score.sound.notes)
        assess(perceived(SCORE), score)


@given(st.sampled_from(["a.mid", "a.mxl"]), damages)
def test_a_damaged_score(folder, name, changes):
    (file := folder / "damaged").write_bytes(damaged((folder / name).read_bytes(), changes))
    judged(file)


NONSENSE = ["", "0", "-1", "1.5", "1e99", "nan", "inf", "99999999999999999999", "H", "3+2"]


@example([(21, "-1")])
@given(st.lists(st.tuples(st.integers(0, 90), st.none() | st.sampled_from(NONSENSE)), max_size=3))
def test_a_well_formed_score_that_makes_no_sense(folder, changes):
    root = etree.parse(SCORE).getroot()
    elements = list(root.iterdescendants(etree.Element))
    for number, text in changes:
        element = elements[number]
        if text is None:
            element.tag = "unknown"
        else:
            element.text = text
            element.attrib.update(dict.fromkeys(element.attrib, text))
    (file := folder / "damaged").write_bytes(etree.tostring(root))
    judged(file)


@given(st.integers(0, 20), damages)
def test_a_workbook_with_a_damaged_part(folder, number, changes):
    with (
        zipfile.ZipFile(folder / "a.xlsx") as whole,
        zipfile.ZipFile(packed := io.BytesIO(), "w") as archive,
    ):
        names = whole.namelist()
        for name in names:
            is_damaged = name == names[number % len(names)]
            archive.writestr(name, damaged(whole.read(name), changes * is_damaged))
    with read_or_refused():
        assert read_roster(packed.getvalue())


def test_a_workbook_that_understates_its_size_loses_no_pupil(folder):
    with (
        zipfile.ZipFile(folder / "a.xlsx") as whole,
        zipfile.ZipFile(packed := io.BytesIO(), "w") as archive,
    ):
        for name in whole.namelist():
            archive.writestr(name, whole.read(name).replace(b'ref="A1:C3"', b'ref="A1:C2"'))
    assert b"A1:C2" in packed.getvalue()
    assert [line.id for line in read_roster(packed.getvalue())] == ["1", "2"]
