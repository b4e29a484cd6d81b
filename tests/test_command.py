import json
import subprocess
import sys

import numpy as np
import pytest

from ml.media.decoding import open_recording
from tests.material import CLIPS, SCORE, ffmpeg
from toccata.command import main


@pytest.fixture
def toccata(capsys):
    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


@pytest.fixture(scope="module")
def opening(tmp_path_factory):
    return ffmpeg(
        "-i", CLIPS / "slips.mp4", "-t", "2", tmp_path_factory.mktemp("clips") / "12:30 100%d.mp4"
    )


@pytest.mark.parametrize(
    "command", [["notes"], ["hands"], ["dexterity"], ["assess", "--reference", SCORE]]
)
def test_each_bad_file_gets_one_sentence_and_the_rest_go_on(toccata, opening, tmp_path, command):
    bad = {
        "empty": b"",
        "letter": b"Dear teacher," * 99,
        "half": opening.read_bytes()[:9000],
        "page": b"<html></html>",
    }
    for name, content in bad.items():
        (tmp_path / f"{name}.mp4").write_bytes(content)
    status, lines = toccata(*command, *tmp_path.iterdir(), tmp_path / "absent", tmp_path, opening)
    assert (status, len(lines)) == (1, 7)
    assert all(list(line) == ["error"] and line["error"].count(".") == 1 for line in lines[:-1])
    assert "error" not in lines[-1]


def test_notes(toccata, opening):
    status, (report,) = toccata("notes", opening)
    assert (status, [note["pitch"] for note in report["notes"]][2:]) == (0, [64])
    assert abs(report["tuning_cents"]) < 15
    assert {"onset", "offset", "pitch", "velocity"} <= set(report["notes"][0])


def test_hands_in_a_video_a_photo_and_an_empty_photo(toccata, opening, tmp_path):
    photo = ffmpeg(
        "-i", opening, "-vf", "scale=1920:1080", "-frames:v", "1", tmp_path / "photo.jpg"
    )
    wall = ffmpeg(
        "-f", "lavfi", "-i", "color=gray:s=64x48", "-frames:v", "1", tmp_path / "wall.png"
    )
    _, (video, large, empty) = toccata("hands", opening, photo, wall)
    assert [len(report["frames"]) for report in (video, large)] == [40, 1]
    assert empty.items() >= {"width": 64, "height": 48, "keyboard": None}.items()
    assert empty["frames"] == [{"time": 0, "hands": []}]
    small_hands, large_hands = (
        {hand["side"]: hand for hand in report["frames"][0]["hands"]} for report in (video, large)
    )
    assert set(small_hands) == {"left", "right"}
    np.testing.assert_allclose(
        np.divide(large_hands["left"]["points"], 3), small_hands["left"]["points"], atol=12
    )
    assert len(toccata("hands", opening, "--fps", "5")[1][0]["frames"]) == 10


def test_assess_with_an_overlay(toccata, tmp_path):
    take, overlay = CLIPS / "slips.mp4", tmp_path / "overlay.mp4"
    _, (report,) = toccata("assess", take, "--reference", SCORE, "--overlay", overlay)
    assert list(report["measures"]) == [
        "notes",
        "rhythm",
        "dynamics",
        "motion",
        "hand_shape",
        "fingering",
    ]
    assert all(
        (measure["score"] is None) == bool(measure["reason"])
        for measure in report["measures"].values()
    )
    assert {"kind", "time", "end", "pitch", "expected", "hand", "finger"} <= set(
        report["findings"][0]
    )
    assert 60 < report["overall"] < 95
    with open_recording(take) as plain, open_recording(overlay) as drawn:
        before, after = (
            next(clip.read(fps=1, sample_rate=None)).picture.astype(int) for clip in (plain, drawn)
        )
        assert drawn.audio
    assert 0.002 < (np.abs(after - before).max(axis=2) > 60).mean() < 0.1


def test_an_overlay_never_replaces_the_take(toccata, opening):
    before = opening.read_bytes()
    status, _ = toccata("assess", opening, "--reference", SCORE, "--overlay", opening)
    assert (status, opening.read_bytes()) == (1, before)


def test_reports_for_people(opening, capsys):
    for command in (
        ["notes", opening],
        ["hands", opening],
        ["assess", SCORE, "--reference", SCORE],
    ):
        assert main(list(map(str, command))) == 0
    printed = capsys.readouterr().out
    assert (
        "E4" in printed
        and "a left hand in 40 of 40 frames" in printed
        and "Overall: 100" in printed
    )


def test_a_reader_that_has_had_enough_gets_no_traceback(opening):
    command = [sys.executable, "-m", "toccata", "notes", opening]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_notes_loads_nothing_for_seeing_or_judging(opening):
    script = f"import sys; from toccata.command import main; main(['notes', {str(opening)!r}]);"
    script += "sys.exit(len({'cv2', 'scipy', 'ml.seeing', 'ml.alignment'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_the_file_commands_load_no_server_and_no_torch(opening):
    arguments = ["assess", str(opening), "--reference", str(opening)]
    script = f"import sys; from toccata.command import main; main({arguments!r});"
    script += "sys.exit(len({'django', 'celery', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
