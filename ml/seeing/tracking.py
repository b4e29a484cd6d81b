"""Detect, then track: while a hand is held, its last joints give its next crop."""

from collections import deque
from dataclasses import replace
from itertools import count

import numpy as np

from ml.media.decoding import Frame
from ml.seeing.crops import MARGIN, Crop
from ml.seeing.detector import Detection, detect_hands
from ml.seeing.false_hands import is_on, real_hands
from ml.seeing.keyboard_tracking import KeyboardTracker
from ml.seeing.keypoints import find_joints
from ml.seeing.sights import SeenFrame, SeenHand, sight_of
from ml.seeing.skeleton import FLESH, box_in_picture, overlaps
from ml.seeing.tracks import Track
from ml.types import Indices, Sight, UInt8

# Seconds between searches: with a hand missing, and with both in hold.
SEARCH_SECONDS, CHECK_SECONDS = 0.25, 1.0
MOST_CANDIDATES = 6
# A new hand costs four looks, so after the first frame a search tries only so many.
MOST_STARTS_LATER = 2
# The product of YOLOv3's and G-HRNet's confidence that a new hand needs.
# Later frames give a false hand many chances, and a third hand is rare, so both need more.
TO_START, TO_START_LATER, TO_START_ANOTHER = 0.25, 0.4, 0.6
TO_HOLD, TO_HOLD_ANOTHER = 0.1, 0.7
# A hand that was held firmly and then lost is most likely still about: for this long, it is
# looked for more often, and needs less.
MISSED_SECONDS, MISSED_SEARCH_SECONDS, TO_RETURN = 0.6, 0.12, 0.25
# A track that fits its detection worse than this may have slid, so the hand is looked at afresh.
GOOD_FIT = 0.55
MOST_UNCONFIRMED_SEARCHES = 2
# Two hands are taken for a left and a right unless both are surer of their side than this.
SURE_OF_SIDE = 3.0
# How far one detection moves a track's side and shape.
DETECTIONS_SAY = 0.1, 0.5


class HandTracker:
    def __init__(self, *, remembers: float = np.inf) -> None:
        """One that remembers only some seconds, for live practice, doesn't follow the keyboard."""
        self._tracks: list[Track] = []
        self._keyboard = KeyboardTracker() if remembers == np.inf else None
        self._remembers = remembers
        self._numbers = count()
        self._searched_at, self._vain_starts = -np.inf, 0
        self._lost_at = -np.inf
        self._brightness = 0.0
        self._frames: deque[SeenFrame] = deque()

    def see(self, frame: Frame) -> list[SeenHand]:
        if self._keyboard:
            self._keyboard.see(frame)
        held = self._tracks
        if held:
            self._follow(frame.picture, max(frame.time - self._frames[-1].time, 1e-3))
        if any(track.age > MISSED_SECONDS and track not in self._tracks for track in held):
            self._lost_at = frame.time
        is_missed = len(self._tracks) < 2 and frame.time - self._lost_at < MISSED_SECONDS
        if frame.time - self._searched_at >= self._wait(is_missed):
            self._searched_at = frame.time
            later = TO_RETURN if is_missed else TO_START_LATER
            self._search(frame.picture, least=later if self._frames else TO_START)
            self._brightness = float(np.percentile(frame.picture[::16, ::16], 98)) / 255
        self._settle_sides()
        return self._record(frame)

    def finish(self) -> Sight | None:
        """What it remembers. It can go on seeing afterwards."""
        keyboard = self._keyboard.finish() if self._keyboard else None
        return sight_of(self._frames, keyboard) if self._frames else None

    def _wait(self, is_missed: bool) -> float:
        if len(self._tracks) >= 2:
            return CHECK_SECONDS
        # What looked like a hand and wasn't one is most likely still there.
        return MISSED_SEARCH_SECONDS if is_missed else SEARCH_SECONDS * (1 + self._vain_starts)

    def _follow(self, picture: UInt8, seconds: float) -> None:
        crops = [track.next_crop(seconds) for track in self._tracks]
        for track, joints in zip(self._tracks, find_joints(picture, crops), strict=True):
            track.move_to(joints, seconds)
        held = [track for track in self._tracks if track.confidence > TO_HOLD]
        held = real_hands(held, picture)
        self._tracks = held[:2] + [
            track for track in held[2:] if track.confidence > TO_HOLD_ANOTHER
        ]

    def _search(self, picture: UInt8, *, least: float) -> None:
        detections = detect_hands(picture)[:MOST_CANDIDATES]
        for rank, track in enumerate(self._tracks):
            box = box_in_picture(track.points, *picture.shape[1::-1])[None]
            fits = overlaps(box, np.array([found.box for found in detections]).reshape(-1, 4))[0]
            track.unconfirmed_searches += 1
            if fits.max(initial=0) > GOOD_FIT / 2:
                _confirm(track, detections[fits.argmax()], is_third=rank >= 2)
                if fits.max() > GOOD_FIT:
                    del detections[fits.argmax()]
        kept = [
            track
            for track in self._tracks
            if track.unconfirmed_searches <= MOST_UNCONFIRMED_SEARCHES
        ]
        starts, held = 0, len(kept)
        for found in detections:
            has_both = sum(track.confidence > TO_START_ANOTHER for track in kept) >= 2
            needs = TO_START_ANOTHER if has_both else least
            if found.confidence < needs or (self._frames and starts == MOST_STARTS_LATER):
                break
            starts += 1
            if started := _start(found, picture, needs=needs):
                same = next((track for track in kept if is_on(started, track)), None)
                started.number = same.number if same else next(self._numbers)
                kept = real_hands([*kept, started], picture)
        self._tracks, self._vain_starts = (
            kept,
            min(starts, MOST_STARTS_LATER) * (0 < len(kept) <= held),
        )

    def _settle_sides(self) -> None:
        for track in self._tracks:
            track.is_left = track.leftness > 0
        if len(self._tracks) == 2:
            right, left = sorted(self._tracks, key=lambda track: track.leftness)
            if min(abs(left.leftness), abs(right.leftness)) < SURE_OF_SIDE:
                left.is_left, right.is_left = True, False

    def _record(self, frame: Frame) -> list[SeenHand]:
        scale = (np.array(frame.size) / frame.picture.shape[1::-1])[[0, 1, 0]]
        hands = [
            SeenHand(
                track.number,
                bool(track.is_left),
                track.confidence,
                track.wrong_shape,
                ((track.points + 0.5) * scale - 0.5).astype(np.float32),
            )
            for track in self._tracks
        ]
        self._frames.append(SeenFrame(frame.time, frame.size, self._brightness, hands))
        while self._frames[0].time < frame.time - self._remembers:
            self._frames.popleft()
        return hands


def _confirm(track: Track, found: Detection, *, is_third: bool) -> None:
    if found.confidence * track.confidence > (TO_START_ANOTHER if is_third else TO_START):
        track.unconfirmed_searches = 0
    track.weigh_side(found.leftness, share=DETECTIONS_SAY[0])
    track.wrong_shape += DETECTIONS_SAY[1] * (found.wrong_shape - track.wrong_shape)


def _start(found: Detection, picture: UInt8, *, needs: float) -> Track | None:
    """Looks at a new hand as a left and as a right one, then closer as the likelier."""
    crop = _first_crop(found, np.array(picture.shape[1::-1]))
    looks = find_joints(picture, [crop, replace(crop, mirrored=True)])
    leftness = (found.leftness + looks[0].leftness + looks[1].leftness) / 3
    is_left = leftness > 0
    joints = looks[is_left]
    for _ in range(2):
        if not joints.confidence:
            return None
        (joints,) = find_joints(picture, [Crop.around(joints.points, mirrored=is_left)])
    if joints.confidence * found.confidence < needs:
        return None
    leftness = (3 * leftness + joints.leftness) / 4
    return Track(joints.points, joints.confidence, leftness, found.wrong_shape, is_left)


def _first_crop(found: Detection, picture_size: Indices) -> Crop:
    """A hand that the picture's edge cuts off goes on beyond it, at least as far as it is wide."""
    low, high = found.box[:2].copy(), found.box[2:].copy()
    axis, size = np.abs(found.pointing).argmax(), float((high - low).max())
    if found.pointing[axis] > 0 and low[axis] < 0.05 * size:
        low[axis] = min(low[axis], high[axis] - 1.15 * size)
    elif found.pointing[axis] < 0 and high[axis] > picture_size[axis] - 0.05 * size:
        high[axis] = max(high[axis], low[axis] + 1.15 * size)
    return Crop((low + high) / 2, MARGIN * float((high - low).max()) / (1 + FLESH), found.pointing)
