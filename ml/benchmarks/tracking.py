"""Hands followed through real video, the keyboard, and fingertips on the keys that sound."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from ml.benchmarks.running import EVAL, Row, peer, table
from ml.pipeline.perceiving import perceive
from ml.seeing.keys import key_centres
from ml.seeing.numbering import numbered, tip_places
from ml.types import Note, Performance

WITHIN_SECONDS = 0.2
# About a centimetre in front of the keys.
IN_FRONT = -0.07


@cache
def watched(video: Path) -> Performance:
    return perceive(video, fps=float("inf"))


def measure() -> Iterator[Row]:
    clips = table(EVAL / "video" / "clips.tsv")
    theirs = peer("mediapipe_hands", [EVAL / "video" / clip["file"] for clip in clips]).reports
    for clip, report in zip(clips, theirs, strict=True):
        sight = watched(EVAL / "video" / clip["file"]).sight
        assert sight
        ours = np.split(sight.is_left, sight.frame.searchsorted(np.arange(1, len(sight.times))))
        shares = (
            float(np.mean([_has_the_hands(clip, set(lefts)) for lefts in frames]))
            for frames in (
                ours,
                ([hand["side"] == "left" for hand in frame["hands"]] for frame in report["frames"]),
            )
        )
        yield Row(
            f"Frames tracked in {Path(clip['file']).stem}", next(shares), next(shares), "0.90"
        )
    yield from _fingertips()
    yield _keyboards()


def _has_the_hands(clip: dict[str, str], lefts: set[bool]) -> bool:
    if clip["view"] == "side":
        return bool(lefts)
    return lefts >= {"both": {True, False}, "left": {True}, "right": {False}}[clip["hands"]]


def _fingertips() -> Iterator[Row]:
    hits: dict[int, list[bool]] = {0: [], 7: []}
    for video in sorted((EVAL / "video-midi").glob("*.mp4")):
        rows = table(video.with_suffix(".tsv"))
        notes = [
            Note(float(row["onset"]), float(row["offset"]), int(row["pitch"]), 64) for row in rows
        ]
        sight = perceive(video, fps=15).sight
        assert sight
        keyboard = (sight := numbered(sight, notes)).keyboard
        places = (
            tip_places(sight, keyboard) if keyboard else np.full((len(sight.frame), 5, 2), np.nan)
        )
        for note in notes:
            along, into = (
                places[np.abs(sight.times[sight.frame] - note.onset) <= WITHIN_SECONDS]
                .reshape(-1, 2)
                .T
            )
            for semitones, found in hits.items():
                keys = key_centres([note.pitch - semitones, note.pitch + semitones])
                on = (np.abs(along - keys[len(found) % 2]) <= 0.5) & (into > IN_FRONT) & (into < 1)
                found.append(bool(on.any()))
    yield Row(
        "Notes with a fingertip on their key, video-midi", float(np.mean(hits[0])), target="0.90"
    )
    yield Row("  on the key a fifth away, as a control", float(np.mean(hits[7])))


def _keyboards() -> Row:
    fits = []
    for row in table(EVAL / "keyboards" / "keyboards.tsv"):
        sight = perceive(EVAL / "keyboards" / row.pop("file")).sight
        true = np.array(list(row.values()), np.float32).reshape(4, 2)
        found = (
            sight.keyboard.corners[0].astype(np.float32) if sight and sight.keyboard else 0 * true
        )
        shared = cv2.intersectConvexConvex(true, found)[0]
        fits.append(shared / (cv2.contourArea(true) + cv2.contourArea(found) - shared))
    return Row("Keyboards found (IoU 0.8)", float(np.mean(np.array(fits) > 0.8)))
