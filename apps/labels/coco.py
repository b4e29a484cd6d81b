"""Writes teachers' posture rulings and moved joints as a COCO keypoints data set."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet

from apps.analyses.stored import performance_of
from apps.files.services import on_disk
from apps.reviews.models import JointCorrection, Ruling, Verdict
from apps.schools.models import Role, School
from apps.takes.models import Take
from ml.judging.wording import POSTURE_KINDS
from ml.pipeline.stills import as_jpeg, frame_seen_at
from ml.seeing.skeleton import CHAINS, JOINTS, box_in_picture
from ml.types import Sight

FRAMES_A_RULING = 3
CATEGORY = {
    "id": 1,
    "name": "hand",
    "keypoints": [
        "wrist",
        *(f"finger{finger}_{joint}" for finger in range(1, 6) for joint in range(1, 5)),
    ],
    "skeleton": [
        [int(chain[bone]) + 1, int(chain[bone + 1]) + 1] for chain in CHAINS for bone in range(4)
    ],
}
DESCRIPTION = (
    "Joints are model-labelled, but for each hand's moved_joints. A posture is a teacher's."
)


def labelled_takes(school: School) -> QuerySet[Take]:
    """Only of pupils for whom there is consent to training, as it stands now."""
    consenting = school.memberships.filter(role=Role.PUPIL, may_train=True).values("person")
    is_labelled = Q(id__in=_posture_rulings().values("take")) | Q(
        id__in=JointCorrection.objects.values("take")
    )
    return Take.objects.filter(
        is_labelled, school_class__school=school, pupil__in=consenting
    ).exclude(analysis__hands="")


def _with_videos(takes: QuerySet[Take]) -> Iterator[tuple[Take, Path]]:
    for take in takes:
        with on_disk(take.analysis.playable) as video:
            yield take, video


def export_labels(school: School, folder: Path) -> int:
    """Returns the number of pictures. They carry no names."""
    folder.mkdir(mode=0o700, parents=True)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, (take, video) in enumerate(_with_videos(labelled_takes(school).order_by("id"))):
        sight = performance_of(take.analysis).sight
        assert sight
        labels = _labels(take, sight)
        for frame_number in sorted({int(sight.frame[row]) for row in labels}):
            frame, rows = frame_seen_at(video, sight, sight.times[frame_number])
            height, width = frame.picture.shape[:2]
            image = {
                "id": len(images) + 1,
                "file_name": f"{len(images) + 1}.jpg",
                "width": width,
                "height": height,
                "take": number,
            }
            (folder / str(image["file_name"])).write_bytes(as_jpeg(frame.picture))
            images.append(image)
            annotations += [
                _annotation(sight, row, labels.get(row, {}), image) for row in rows.tolist()
            ]
    coco = {
        "info": {"description": DESCRIPTION},
        "images": images,
        "annotations": [note | {"id": id} for id, note in enumerate(annotations, 1)],
        "categories": [CATEGORY],
    }
    (folder / "annotations.json").write_text(json.dumps(coco))
    return len(images)


def _posture_rulings() -> QuerySet[Ruling]:
    return Ruling.objects.filter(kind__in=POSTURE_KINDS).exclude(verdict=Verdict.DISPUTED)


def _labels(take: Take, sight: Sight) -> dict[int, dict[str, Any]]:
    """By row of the sight."""
    labels: dict[int, dict[str, Any]] = defaultdict(dict)
    # Where a teacher dismissed one fault and named another, the named one stands.
    for ruling in sorted(
        _posture_rulings().filter(take=take), key=lambda one: one.verdict != Verdict.DISMISSED
    ):
        for row in _rows_during(ruling, sight):
            labels[row]["posture"] = (
                "correct" if ruling.verdict == Verdict.DISMISSED else ruling.kind
            )
    for correction in take.joint_corrections.all():
        labels[correction.row]["moved"] = correction.moved
    return labels


def _rows_during(ruling: Ruling, sight: Sight) -> Iterator[int]:
    times = sight.times[sight.frame]
    rows = np.flatnonzero(
        (times >= ruling.time) & (times <= ruling.end) & (sight.is_left == (ruling.hand == "left"))
    )
    return (
        int(part[len(part) // 2]) for part in np.array_split(rows, FRAMES_A_RULING) if len(part)
    )


def _annotation(
    sight: Sight, row: int, label: dict[str, Any], image: dict[str, Any]
) -> dict[str, Any]:
    points, moved = sight.points[row, :, :2].astype(float), label.get("moved", {})
    for joint, place in moved.items():
        points[int(joint)] = place
    points *= image["width"] / sight.width
    box = box_in_picture(points, image["width"], image["height"])
    size = box[2:] - box[:2]
    is_inside = ((points >= 0) & (points < [image["width"], image["height"]])).all(axis=1)
    return {
        "image_id": image["id"],
        "category_id": CATEGORY["id"],
        "iscrowd": 0,
        "bbox": np.append(box[:2], size).round(1).tolist(),
        "area": round(float(size.prod()), 1),
        "num_keypoints": JOINTS,
        "keypoints": np.column_stack([points, 1 + is_inside]).round(1).ravel().tolist(),
        "looks_left": bool(sight.is_left[row])
        != bool(sight.keyboard and sight.keyboard.is_mirrored),
        "posture": label.get("posture"),
        "moved_joints": sorted(map(int, moved)),
    }
