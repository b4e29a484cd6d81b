"""Hands at the keys, with good or faulty shape, and hands making any gesture.

The piano's frame: x along the keys with middle C at 0, y away from the player with the keys'
front edge at 0, z up from the white keys. A left hand is posed as a right one, then mirrored.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ml.seeing.skeleton import FINGERS
from ml.training.rendering.postures import Posture
from ml.training.rendering.rig import Arm, Pose, frame_along, turn
from ml.types import Floats

FINGERTIP_RADIUS = 0.006
_CURLS = np.linspace(-0.05, 2.0, 24)


@dataclass
class Placed:
    """A posed hand, and where it is."""

    arm: Arm
    pose: Pose
    rotation: Floats
    wrist: Floats
    is_left: bool = False
    # None where the shape is neither plainly good nor plainly wrong.
    is_faulty: bool | None = None

    @property
    def to_world(self) -> Floats:
        return np.diag([-1.0 if self.is_left else 1.0, 1, 1]) @ self.rotation

    @property
    def joints(self) -> Floats:
        return self.arm.joints_in(self.pose) @ self.to_world.T + self.wrist


def reaching(arm: Arm, tips: Floats, *, last_joint_share: float = 0.55) -> Pose:
    """Curls each finger until it is as long as the way to its tip, and aims it there."""
    ways = tips - arm.joints[FINGERS[:, 0]]
    shares = np.array([[0, 0.55, 0.8]] + 4 * [[0, 1, last_joint_share]])
    angles = _CURLS[:, None, None] * shares.cumsum(axis=1)
    spans = np.abs((arm.lengths * np.exp(1j * angles)).sum(axis=-1))
    curls = [
        np.interp(-np.linalg.norm(way), -span, _CURLS)
        for way, span in zip(ways, spans.T, strict=True)
    ]
    pose = Pose(splay=np.zeros(5), bends=np.array(curls)[:, None] * shares)
    x, y, z = (arm.joints_in(pose)[FINGERS[:, 3]] - arm.joints[FINGERS[:, 0]]).T
    sine = ways[:, 2] / np.linalg.norm(ways, axis=1) * np.hypot(x, np.hypot(y, z)) / np.hypot(y, z)
    elevation = np.arcsin(np.clip(sine, -1, 1))
    pose.bends[:, 0] = np.arctan2(z, y) - elevation
    pose.splay = np.arctan2(-ways[:, 0], np.abs(ways[:, 1])) + np.arctan2(
        x, np.hypot(y, z) * np.cos(elevation)
    )
    return pose


def on_keys(
    arm: Arm,
    posture: Posture,
    *,
    sideways: Floats,
    lifts: Floats,
    reach_change: Floats | float = 0.0,
    roll: float = 0.0,
    yaw: float = 0.0,
    last_joint_share: float = 0.55,
) -> Placed:
    """A right hand with its wrist at x = y = 0, and its tips at `sideways` and `lifts`."""
    palm = arm.joints[FINGERS[2, 0], 1]
    tilt = turn(0, np.arcsin(posture.knuckle_height - posture.wrist_height)) @ turn(1, roll)
    wrist = np.array([0, 0, posture.wrist_height * palm])
    bases = arm.joints[FINGERS[:, 0]] @ tilt.T + wrist
    reach = np.array([0.95, *[posture.reach] * 3, (posture.reach * 2 + 1) / 3]) + reach_change
    length = arm.lengths.sum(axis=1) * np.minimum(reach, 1)
    across, down = sideways - bases[:, 0], lifts + FINGERTIP_RADIUS - bases[:, 2]
    forward = np.sqrt(np.maximum(length**2 - across**2 - down**2, (0.3 * length) ** 2))
    tips = bases + np.column_stack([across, forward, down])
    pose = reaching(arm, (tips - wrist) @ tilt, last_joint_share=last_joint_share)
    rotation = turn(2, yaw) @ tilt
    pose.forearm = np.array([0, 1, 0.3 * (0.5 - posture.wrist_height)]) @ rotation
    pose.upper_arm = np.array([0.15, 0.5, -1]) @ rotation
    return Placed(arm, pose, rotation, wrist, is_faulty=posture.is_faulty)


def playing(arm: Arm, rng: Generator) -> Placed:
    """Any moment of playing: five-finger position, a stretch, or the thumb passing under."""
    posture, palm = Posture.random(rng), arm.joints[FINGERS[2, 0], 1]
    stretch = rng.uniform(-0.35, 1) if posture.is_faulty is None else rng.uniform(-0.2, 0.35)
    spread = np.array([-0.25, -0.04, 0, 0.03, 0.06]) + stretch * np.array(
        [-0.6, -0.26, 0, 0.2, 0.45]
    )
    sideways = arm.joints[FINGERS[:, 0], 0] + palm * (
        spread + rng.normal(0, 0.04, 5) + rng.normal(0, 0.07)
    )
    sideways[0] -= 0.15 * palm
    if rng.random() < 0.15:
        sideways[0] = palm * rng.uniform(-0.3, 0.25)
    lifts = np.where(rng.random(5) < 0.35, -0.008, rng.exponential(0.011, 5).clip(0, 0.045))
    hand = on_keys(
        arm,
        posture,
        sideways=sideways,
        lifts=lifts,
        reach_change=rng.normal(0, 0.035 if posture.is_faulty is None else 0.012, 5),
        roll=rng.normal(0.08, 0.12),
        yaw=rng.normal(0, 0.22),
        last_joint_share=rng.uniform(0.25, 0.75),
    )
    hand.pose.forearm = hand.pose.forearm + rng.normal(0, [0.2, 0, 0.08])
    hand.pose.twist[0] += rng.normal(0.1, 0.15)
    if posture.is_faulty is None and rng.random() < 0.25:
        # Beginners poke with a finger or two, and tuck the others away.
        tucked = 1 + np.flatnonzero(rng.random(4) < [0.2, 0.6, 0.85, 0.75])
        hand.pose.bends[tucked] = rng.uniform([0.1, 1.2, 0.5], [0.9, 1.8, 1], (len(tucked), 3))
    hand.wrist[1] = rng.uniform(0.01, 0.12) - hand.joints[FINGERS[:, 3], 1].max()
    if posture.is_faulty is None and rng.random() < 0.25:
        hand.wrist[2] += rng.uniform(0, 0.08)
    return hand


def gesturing(arm: Arm, rng: Generator) -> Placed:
    """Open, closed and counting hands, seen from z with the fingers towards y."""
    if (style := rng.random()) < 0.5:
        closed = np.where(rng.random(5) < 0.5, rng.uniform(0.75, 1, 5), rng.uniform(0, 0.12, 5))
    else:
        closed = np.clip(rng.random() ** 1.5 + rng.normal(0, 0.08 if style < 0.8 else 0.3, 5), 0, 1)
    bends = closed[:, None] * np.array([1.4 * rng.uniform(0.4, 1.1), 1.8, 1.05]) + rng.normal(
        0, 0.1, (5, 3)
    )
    fan = np.array([0, 0.2, 0.02, -0.17, -0.45]) * rng.uniform(-0.15, 1.25) + rng.normal(0, 0.05, 5)
    pose = Pose(splay=fan * (1 - closed) + closed * np.array([0, -0.05, 0, 0.1, 0.2]), bends=bends)
    across = rng.random() if rng.random() < 0.4 else closed.mean() * rng.uniform(0.5, 1.6)
    across = min(across, 1)
    pose.splay[0] = (1 - across) * rng.uniform(0.5, 1.15) + across * rng.uniform(0, 0.5)
    pose.bends[0] = rng.uniform([0.1, -0.15, -0.4], [0.5, 0.25, 0.3]) + across * rng.uniform(
        [0.2, 0.3, 0.2], [0.5, 0.9, 1.1]
    )
    pose.twist[0] -= across * rng.uniform(0.1, 0.6)
    pose.forearm = np.array([rng.normal(0, 0.2), 1, rng.normal(0, 0.35)])
    roll = [np.pi + rng.normal(0, 0.5), rng.normal(0, 0.5), rng.uniform(0, 2 * np.pi)][
        rng.choice(3, p=[0.5, 0.2, 0.3])
    ]
    towards = np.array([0, 1, rng.normal(0, 0.4)])
    return Placed(
        arm, pose, frame_along(towards, np.array([0.0, 0, 1])) @ turn(1, roll), np.zeros(3)
    )
