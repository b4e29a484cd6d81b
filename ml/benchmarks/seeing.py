"""Hands and joints in real pictures, beside MediaPipe Hands."""

import json
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.optimize import linear_sum_assignment

from ml.benchmarks.running import EVAL, Row, Run, ours, peer, table
from ml.seeing.skeleton import JOINTS, box_in_picture, overlaps


def measure() -> Iterator[Row]:
    labels = defaultdict(list)
    for row in table(EVAL / "hand-boxes" / "boxes.tsv"):
        labels[EVAL / "hand-boxes" / row["file"]].append(row)
    runs = ours("hands", *labels), peer("mediapipe_hands", labels)
    sizes = [(report["width"], report["height"]) for report in runs[0].reports]
    figures = (_boxes(list(labels.values()), run, sizes) for run in runs)
    for name, target, mine, theirs in zip(
        ("recall", "precision", "side right"), ("0.95", "0.97", "0.95"), *figures, strict=True
    ):
        yield Row(f"Hands found (IoU 0.5), {name}", mine, theirs, target)

    joints = json.loads((EVAL / "keypoints" / "points.json").read_text())
    files = [EVAL / "keypoints" / name for name in joints]
    truths = [np.array(label["points"]) for label in joints.values()]
    yield Row(
        "PCK@0.2 from the whole photo",
        _pck(truths, ours("hands", *files)),
        _pck(truths, peer("mediapipe_hands", files)),
        "0.95",
    )


def _boxes(
    labels: list[list[dict[str, str]]], run: Run, sizes: list[tuple[int, int]]
) -> tuple[float, float, float]:
    """Both sides' boxes are made from their joints in the same way."""
    right = sided = found = 0
    for true, report, size in zip(labels, run.reports, sizes, strict=True):
        hands = report["frames"][0]["hands"]
        boxes = box_in_picture(
            np.array([hand["points"] for hand in hands]).reshape(-1, JOINTS, 2), *size
        )
        fits = overlaps(
            np.array([[float(row[corner]) for corner in ("x0", "y0", "x1", "y1")] for row in true]),
            boxes,
        )
        pairs = [
            pair
            for pair in zip(*linear_sum_assignment(fits, maximize=True), strict=True)
            if fits[pair] >= 0.5
        ]
        right, found = right + len(pairs), found + len(hands)
        sided += sum(true[label]["side"] == hands[hand]["side"] for label, hand in pairs)
    return right / sum(map(len, labels)), right / found, sided / right


def _pck(truths: list[np.ndarray], run: Run) -> float:
    """Of the most confident hand. With no hand, every joint is wrong."""
    shares = []
    for true, report in zip(truths, run.reports, strict=True):
        best = max(report["frames"][0]["hands"], key=lambda hand: hand["confidence"], default=None)
        errors = np.linalg.norm(best["points"] - true, axis=1) if best else np.inf
        shares.append(np.mean(errors <= 0.2 * np.ptp(true, axis=0).max()))
    return float(np.mean(shares))
