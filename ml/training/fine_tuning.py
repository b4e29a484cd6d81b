"""python -m ml.training.fine_tuning LABELS: tunes both hand networks on a school's COCO labels.

It writes them to LABELS/weights, and compares the old with the new on takes that it held out.
"""

import argparse
import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from numpy.random import Generator

from ml.pipeline.perceiving import perceive
from ml.seeing.crops import Crop
from ml.seeing.detector import detect_hands
from ml.seeing.keypoints import find_joints
from ml.seeing.skeleton import JOINTS, overlaps
from ml.training import pack
from ml.training.detector import examples as scenes
from ml.training.detector.recipe import RECIPE as DETECTOR
from ml.training.export import export
from ml.training.fitting import Plan, fit
from ml.training.folders import CHECKPOINTS, SAMPLE_CLIPS
from ml.training.keypoints.examples import crop_sample
from ml.training.keypoints.recipe import RECIPE as KEYPOINTS
from ml.training.pictures import Example, LabelledHand
from ml.training.recipes import Batch, Recipe, stacked
from ml.types import Floats, Truths
from ml.weights.runner import using_weights

HELD_OUT_EVERY, BATCH, RATE = 4, 8, 2e-4


@dataclass
class Label:
    example: Example
    hand: LabelledHand
    # The joints that a teacher moved.
    moved: list[int]
    take: int


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ml.training.fine_tuning", description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--steps", type=int, default=300)
    options = parser.parse_args()
    logging.getLogger("onnxscript").setLevel(logging.ERROR)
    labels = read_labels(options.labels)
    if len(takes := sorted({label.take for label in labels})) < 2:
        parser.error("labels from two takes at least are needed: one to learn from, one to test on")
    held_out = [label for label in labels if label.take in takes[::HELD_OUT_EVERY]]
    folder = options.labels / "weights"
    folder.mkdir(exist_ok=True)
    tune(
        [label for label in labels if label.take not in takes[::HELD_OUT_EVERY]],
        folder,
        steps=options.steps,
    )
    old = figures(held_out)
    with using_weights(folder):
        new = figures(held_out)
    comparison = [{"figure": name, "old": old[name], "new": new[name]} for name in old]
    (folder / "comparison.json").write_text(json.dumps(comparison, indent=1))
    for row in comparison:
        print("{figure:64} old {old:.3f}  new {new:.3f}".format_map(row))


def read_labels(folder: Path) -> list[Label]:
    coco = json.loads((folder / "annotations.json").read_text())
    images = {
        image["id"]: (Example((folder / image["file_name"]).read_bytes(), []), image["take"])
        for image in coco["images"]
    }
    labels = []
    for note in coco["annotations"]:
        example, take = images[note["image_id"]]
        points = np.reshape(note["keypoints"], (JOINTS, 3)) * [1.0, 1, 0]
        is_faulty = note["posture"] and note["posture"] != "correct"
        example.hands.append(
            LabelledHand.of(points, is_left=note["looks_left"], is_faulty=is_faulty)
        )
        if note["posture"] or note["moved_joints"]:
            labels.append(Label(example, example.hands[-1], note["moved_joints"], take))
    return labels


def tune(labels: list[Label], folder: Path, *, steps: int) -> None:
    def crops(rng: Generator) -> Batch:
        chosen = [labels[place] for place in rng.integers(len(labels), size=BATCH)]
        return stacked(
            crop_sample(one.example, one.hand, rng, trust=np.array([1.0, 0])) for one in chosen
        )

    def pictures(rng: Generator) -> Batch:
        samples = [
            scenes.sample([one.example for one in labels], rng, zoom=(-0.3, 0.3))
            for _ in range(BATCH)
        ]
        return stacked(
            (picture, rows, scenes.responsible_anchors(rows)) for picture, rows in samples
        )

    for name, recipe, draw in (("keypoints", KEYPOINTS, crops), ("detector", DETECTOR, pictures)):
        network = recipe.network()
        network.load_state_dict(torch.load(CHECKPOINTS / f"{name}.pt"))
        tuned = _with_school_batches(recipe, draw)
        with TemporaryDirectory() as scratch:
            fit(tuned, network, Plan(steps, RATE), run=Path(scratch) / "run.pt")
        export(tuned, network, file=folder / f"{name}.onnx")


def _with_school_batches(recipe: Recipe, draw: Callable[[Generator], Batch]) -> Recipe:
    """Where the pack has been made, the usual examples are mixed in, so that less is forgotten."""

    def batches(rng: Generator) -> Iterator[Batch]:
        usual = [recipe.batches(rng)] if pack.is_made() else []
        while True:
            yield tuple(map(torch.cat, zip(draw(rng), *map(next, usual), strict=True)))

    return replace(recipe, batches=batches, validate=lambda network: {}, keeps_norms=True)


def figures(labels: list[Label]) -> dict[str, float]:
    """Each is a share, and more is better."""
    near, agreed = [], []
    for label in labels:
        picture, hand = label.example.picture(), label.hand
        assert hand.points is not None
        (found,) = find_joints(picture, [Crop.around(hand.points, mirrored=bool(hand.is_left))])
        near += list(_is_near(found.points, hand.points)[label.moved])
        if hand.is_faulty is not None:
            there = [
                seen
                for seen in detect_hands(picture)
                if overlaps(seen.box[None], hand.box[None]) > 0.5
            ]
            agreed.append(bool(there) and (there[0].wrong_shape > 0.5) == hand.is_faulty)
    shares = {
        f"Joints placed as teachers moved them, of {len(near)} held out": near,
        f"Hand shapes called as teachers called them, of {len(agreed)} held out": agreed,
        "Joints placed right in the rendered sample clips": _on_the_sample_clips(),
    }
    return {name: round(float(np.mean(hits)), 3) for name, hits in shares.items() if hits}


def _on_the_sample_clips() -> list[float]:
    shares = []
    for name, truth in json.loads((SAMPLE_CLIPS / "truth.json").read_text()).items():
        sight = perceive(SAMPLE_CLIPS / f"{name}.mp4", fps=1).sight
        assert sight
        for second, hands in enumerate(np.array(truth["joints_each_second"])):
            found = sight.points[sight.frame == second]
            shares += [
                max((_is_near(one, true).mean() for one in found), default=0) for true in hands
            ]
    return shares


def _is_near(found: Floats, true: Floats) -> Truths:
    """Within a tenth of the hand's size."""
    misses = np.linalg.norm(found[:, :2] - true[:, :2], axis=1)
    return misses < 0.1 * np.ptp(true[:, :2], axis=0).max()


if __name__ == "__main__":
    main()
