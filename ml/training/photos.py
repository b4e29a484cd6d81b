"""Real photos of hands: their published boxes, with model-labelled joints from MediaPipe."""

import csv
import json
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ml.peers.environment import peer_command
from ml.seeing.skeleton import overlaps
from ml.training.folders import TRAINING_DATA
from ml.training.pictures import Example, LabelledHand, Photo

LONGEST_SIDE, QUALITY = 384, 72
SURE_OF_SIDE = 0.9


def labelled_photos() -> Iterator[Example]:
    files = sorted((TRAINING_DATA / "hands").glob("*/*.jpg"))
    command = [*peer_command("mediapipe_hands"), *map(str, files)]
    lines = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()
    published = _published_boxes()
    for file, line in zip(files, lines, strict=True):
        picture = np.asarray(cv2.imread(str(file), cv2.IMREAD_COLOR_RGB))
        scale = min(1, LONGEST_SIDE / max(picture.shape))
        hands = [
            LabelledHand.of(
                np.column_stack([hand["points"], hand["depths"]]) * scale,
                is_left=hand["side"] == "left" if hand["confidence"] > SURE_OF_SIDE else None,
            )
            for hand in json.loads(line)["frames"][0]["hands"]
        ]
        if file in published:
            hands = _confirmed(hands, np.array(published[file]) * scale)
        if hands:
            small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            yield Photo.of(np.asarray(small), hands, quality=QUALITY, kind=".webp")


def _confirmed(found: list[LabelledHand], boxes: np.ndarray) -> list[LabelledHand]:
    """One hand for each published box, with joints where MediaPipe agrees."""
    agreement = overlaps(boxes, np.array([hand.box for hand in found]).reshape(-1, 4))
    hands = [
        found[row.argmax()] if row.max(initial=0) > 0.35 else LabelledHand(box)
        for box, row in zip(boxes, agreement, strict=True)
    ]
    unlisted = [
        hand for hand, column in zip(found, agreement.T, strict=True) if column.max() < 0.05
    ]
    return hands + unlisted


def _published_boxes() -> dict[Path, list[list[float]]]:
    boxes = defaultdict(list)
    for table in (TRAINING_DATA / "hands").glob("*/boxes.tsv"):
        for row in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
            boxes[table.with_name(row["file"])].append(
                [float(row[corner]) for corner in ("x0", "y0", "x1", "y1")]
            )
    return boxes
