"""Cuts arms from the Anny body model."""

import anny
import numpy as np
import torch
from numpy.random import Generator

from ml.seeing.skeleton import FINGERS, JOINTS
from ml.training.rendering.rig import FOREARM, PALM, PHALANGES, UPPER_ARM, Arm, frame_along
from ml.types import Floats, Indices

SHAPE_CHANGES = ("hand-fingers-length", "hand-fingers-diameter", "lowerarm-fat")


def make_arms(rng: Generator, *, count: int) -> list[Arm]:
    """Arms of people from about six years old upwards, of any build."""
    body = anny.Anny(skinning_method="lbs", local_changes="default")
    bone = {name: index for index, name in enumerate(body.bone_labels)}
    groups = [
        ["upperarm01", "upperarm02"],
        ["lowerarm01", "lowerarm02"],
        ["wrist", *(f"metacarpal{number}" for number in range(1, 5))],
        *([f"finger{finger}-{part}"] for finger in range(1, 6) for part in range(1, 4)),
    ]
    all_weights = body.dense_vertex_bone_weights.numpy()
    weights = np.stack(
        [all_weights[:, [bone[f"{name}.R"] for name in group]].sum(axis=1) for group in groups], 1
    )
    faces = body.faces.numpy()
    kept, faces = np.unique(
        faces[(weights.sum(axis=1) > 0.6)[faces].all(axis=1)], return_inverse=True
    )
    weights = weights[kept] / weights[kept].sum(axis=1, keepdims=True)
    landmarks = [bone[f"{group[0]}.R"] for group in groups]
    arms = []
    for _ in range(count):
        build = {label: rng.uniform(0.1, 0.9) for label in body.phenotype_labels}
        build |= {"age": rng.uniform(0.25, 0.95), "height": rng.uniform(0.3, 0.6)}
        changes = {f"r-{name}-incr": rng.uniform(-0.5, 0.8) for name in SHAPE_CHANGES}
        with torch.no_grad():
            rest = body(phenotype_kwargs=build, local_changes_kwargs=changes)
        vertices, heads = (
            rest["rest_vertices"][0, kept].numpy(),
            rest["rest_bone_heads"][0, landmarks].numpy(),
        )
        arms.append(_in_hand_frame(vertices, faces.reshape(-1, 3), weights, heads))
    return arms


def _in_hand_frame(vertices: Floats, faces: Indices, weights: Floats, heads: Floats) -> Arm:
    knuckles = heads[PHALANGES[1:, 0]] - heads[PALM]
    frame = frame_along(knuckles[1], np.cross(knuckles[3] - knuckles[0], knuckles[1]))
    vertices, heads = (vertices - heads[PALM]) @ frame, (heads - heads[PALM]) @ frame
    joints = np.zeros((JOINTS, 3))
    joints[FINGERS[:, :3]] = heads[PHALANGES]
    for finger, last in enumerate(PHALANGES[:, 2]):
        # The rig has no joint at the tip: take the middle of the flesh farthest out.
        flesh = vertices[weights[:, last] > 0.6]
        distance = np.linalg.norm(flesh - heads[last], axis=1)
        joints[FINGERS[finger, 3]] = flesh[distance > 0.72 * distance.max()].mean(axis=0)
    return Arm(vertices, faces, weights, joints, heads[[UPPER_ARM, FOREARM]])
