"""Moves a rendered hand so that each note is pressed by the finger that it names."""

from dataclasses import dataclass

import numpy as np

from ml.seeing.keys import is_black, key_centres
from ml.seeing.skeleton import FINGERS, TIPS
from ml.training.rendering.piano import WHITE_WIDTH
from ml.training.rendering.poses import Placed, on_keys
from ml.training.rendering.postures import Posture
from ml.training.rendering.rig import Arm
from ml.training.rendering.skin import Skin
from ml.types import Note, Side

TRAVEL_SECONDS = 0.16
# Metres: how far in a black key is played, and how far it stands above the white ones.
BLACK_KEY_IN, BLACK_KEY_UP = 0.064, 0.011


@dataclass
class Player:
    arm: Arm
    skin: Skin
    posture: Posture
    # Two faults of movement: the wrist's bobbing in palms, and each stroke's sweep in white keys.
    bobbing: float = 0.0
    sweep: float = 0.0


def pressed(note: Note, time: float, *, ramp: float) -> float:
    moments = [note.onset - ramp, note.onset, max(note.onset, note.offset - ramp), note.offset]
    return float(np.interp(time, moments, [0, 1, 1, 0]))


def posed(player: Player, side: Side, notes: list[Note], time: float) -> Placed:
    """`notes` are this hand's, in order."""
    outwards = -1 if side == "left" else 1
    palm = player.arm.joints[FINGERS[2, 0], 1]
    resting = np.arange(-2, 3) * min(WHITE_WIDTH, 0.3 * palm) - 0.004
    fingers = [(note.finger or 3) - 1 for note in notes]
    keys = key_centres([note.pitch for note in notes]) * WHITE_WIDTH * outwards
    onsets, chord = np.unique([note.onset for note in notes], return_inverse=True)
    places = np.bincount(chord, keys - resting[fingers]) / np.bincount(chord)
    moments = np.column_stack([onsets - TRAVEL_SECONDS, onsets - 0.02]).ravel()
    middle = float(np.interp(time, moments[1:], np.repeat(places, 2)[:-1]))

    sideways, lifts, inwards = resting.copy(), np.full(5, 0.009), np.zeros(5)
    for note, finger, key in zip(notes, fingers, keys, strict=True):
        since = time - note.onset
        aimed = np.interp(
            time,
            [
                note.onset - TRAVEL_SECONDS,
                note.onset - 0.05,
                note.offset - 0.03,
                note.offset + 0.06,
            ],
            [0, 1, 1, 0],
        )
        swept = player.sweep * WHITE_WIDTH * np.interp(since, [-0.08, 0.18], [-0.5, 0.5])
        sideways[finger] += aimed * (key + swept - middle - sideways[finger])
        lifts[finger] += 0.012 * np.interp(since, [-0.3, -0.1, 0], [0, 1, 0])
        lifts[finger] -= 0.018 * pressed(note, time, ramp=0.08)
        inwards[finger] += aimed * is_black(note.pitch)
    bob = player.bobbing * np.sin(2 * np.pi * 2 * time)
    held = player.posture
    posture = Posture(held.reach, held.knuckle_height + bob / 3, held.wrist_height + bob)
    hand = on_keys(
        player.arm, posture, sideways=sideways, lifts=lifts + BLACK_KEY_UP * inwards, roll=0.08
    )
    reached = hand.joints[TIPS, 1]
    usual = 0.057 - held.reach * player.arm.lengths[2].sum() * 0.8 - palm * 0.85
    hand.is_left = side == "left"
    hand.wrist[:2] = (
        middle * outwards,
        usual + (inwards * (BLACK_KEY_IN - reached - usual).clip(0)).max(),
    )
    return hand
