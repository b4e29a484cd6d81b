"""The whole of `toccata assess` on real video."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from ml.benchmarks.running import EVAL, Row, ffmpeg, ours

SCARLATTI = EVAL / "video" / "scarlatti.mp4"


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        slow = Path(folder) / "slow.mp4"
        ffmpeg(
            "-i",
            SCARLATTI,
            "-vf",
            "setpts=PTS/0.8",
            "-af",
            "atempo=0.8",
            "-preset",
            "veryfast",
            slow,
        )
        (report,) = ours("assess", slow, "--reference", SCARLATTI).reports
    yield Row("Scarlatti at 0.8x against itself, overall", str(report["overall"]), target="90")
    for name in ("notes", "motion"):
        yield Row(f"  {name}", str(report["measures"][name]["score"]), target="judged")
    (other,) = ours(
        "assess", SCARLATTI, "--reference", EVAL / "video" / "keyboard-strip.mp4"
    ).reports
    yield Row(
        "Scarlatti against a different piece",
        f"{other['overall']}: {str(other['reason']).split(',')[0]}",
        target="no score",
    )
