"""An arm, posed by joint angles.

The hand's frame: the wrist at the origin, y towards the middle knuckle, z out of the back of the
hand, x towards the little finger of a right hand. Lengths are in metres, angles in radians.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from ml.seeing.skeleton import FINGERS
from ml.types import Floats, Indices

UPPER_ARM, FOREARM, PALM = range(3)
PHALANGES = np.arange(3, 18).reshape(5, 3)
# In the mesh at rest, the thumb's nail faces sideways.
RESTING_TWIST = np.radians([-70, 0, 0, 0, 0])


def turn(axis: int, angle: Floats | float) -> Floats:
    """(..., 3, 3) rotations about x, y or z. Posing calls this too often for scipy's Rotation."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.zeros((*np.shape(angle), 3, 3))
    matrix[..., axis, axis] = 1
    matrix[..., first, first] = matrix[..., second, second] = np.cos(angle)
    matrix[..., second, first], matrix[..., first, second] = np.sin(angle), -np.sin(angle)
    return matrix


def unit(vectors: Floats) -> Floats:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def frame_along(direction: Floats, back: Floats) -> Floats:
    """Rotations whose y is `direction` and whose z is nearest to `back`."""
    along = unit(direction)
    across = unit(np.cross(along, back))
    return np.stack([across, along, np.cross(across, along)], axis=-1)


@dataclass
class Pose:
    """Per finger: its turn towards the thumb's side, its roll, and three bends towards the palm."""

    splay: Floats
    bends: Floats
    twist: Floats = field(default_factory=RESTING_TWIST.copy)
    # From the elbow to the wrist and from the shoulder to the elbow, in the hand's frame.
    forearm: Floats = field(default_factory=lambda: np.array([0.0, 1, 0]))
    upper_arm: Floats = field(default_factory=lambda: np.array([0.0, 0.5, -1]))

    def phalanx_frames(self) -> Floats:
        base = turn(2, self.splay) @ turn(0, -self.bends[:, 0]) @ turn(1, self.twist)
        return base[:, None] @ turn(0, self.bends[:, :1] - self.bends.cumsum(axis=1))


@dataclass
class PosedArm:
    vertices: Floats
    normals: Floats
    joints: Floats


class Arm:
    """One person's right arm."""

    def __init__(
        self, vertices: Floats, faces: Indices, weights: Floats, joints: Floats, limb: Floats
    ) -> None:
        self.vertices, self.faces, self.weights, self.joints = vertices, faces, weights, joints
        shoulder, elbow = self.limb = limb
        self.heads = np.vstack([elbow, np.zeros((2, 3)), joints[FINGERS[:, :3].ravel()]])
        bones = np.diff(joints[FINGERS], axis=1)
        self.lengths = np.linalg.norm(bones, axis=-1)
        self.forearm_length = float(np.linalg.norm(elbow))
        up = np.array([0.0, 0, 1])
        base = frame_along(bones[:, 0], up) @ turn(1, RESTING_TWIST)
        fingers = frame_along(bones, np.cross(base[:, None, :, 0], bones)).reshape(-1, 3, 3)
        arm = frame_along(np.array([elbow - shoulder, -elbow]), up)
        self.resting_frames = np.concatenate([arm, np.eye(3)[None], fingers])
        corners = (faces.ravel(), np.repeat(np.arange(len(faces)), 3))
        self.faces_at_vertex = sparse.csr_array((np.ones(faces.size), corners))

    def normals(self, vertices: Floats) -> Floats:
        first, second, third = vertices[self.faces.T]
        return unit(self.faces_at_vertex @ np.cross(second - first, third - first))

    def joints_in(self, pose: Pose) -> Floats:
        bones = pose.phalanx_frames()[..., 1] * self.lengths[..., None]
        joints = self.joints.copy()
        joints[FINGERS[:, 1:]] = joints[FINGERS[:, :1]] + bones.cumsum(axis=1)
        return joints

    def posed(self, pose: Pose) -> PosedArm:
        """Linear blend skinning."""
        joints = self.joints_in(pose)
        forearm = frame_along(pose.forearm, np.array([0.0, 0, 1]))
        upper_arm = frame_along(pose.upper_arm, np.cross(forearm[:, 0], pose.upper_arm))
        frames = np.concatenate(
            [[upper_arm, forearm, np.eye(3)], pose.phalanx_frames().reshape(-1, 3, 3)]
        )
        elbow = -forearm[:, 1] * self.forearm_length
        heads = np.vstack([elbow, np.zeros((2, 3)), joints[FINGERS[:, :3].ravel()]])
        turns = frames @ self.resting_frames.transpose(0, 2, 1)
        shifts = heads - np.einsum("bij,bj->bi", turns, self.heads)
        blended = (self.weights @ turns.reshape(-1, 9)).reshape(-1, 3, 3)
        vertices = np.einsum("vij,vj->vi", blended, self.vertices) + self.weights @ shifts
        return PosedArm(vertices, self.normals(vertices), joints)
