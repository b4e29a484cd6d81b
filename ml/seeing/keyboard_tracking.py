"""Looks for the keyboard now and then, as a phone may be held in the hand or be knocked."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ml.media.decoding import Frame
from ml.seeing.keyboard import ANGLES, Sighting, find_keyboard
from ml.seeing.keys import OCTAVE, outline, transformed
from ml.types import Floats, Keyboard

LOOK_SECONDS = 0.7
# While the keys stay within this share of a key of where they were, so many looks are left out.
STILL_KEYS, RESTS = 0.15, 2
# Each look that finds nothing puts off the next by a further LOOK_SECONDS, up to so many.
MOST_WAITS = 6
# Rows of books or slats pass for keys now and then, but not in this share of the looks.
LEAST_SHARE = 0.4


class KeyboardTracker:
    def __init__(self) -> None:
        self._latest: Sighting | None = None
        self._due, self._looks, self._misses = -np.inf, 0, 0
        self._times: list[float] = []
        self._to_pixels: list[Floats] = []
        self._ends: list[tuple[float, float]] = []

    def see(self, frame: Frame) -> None:
        if frame.time < self._due:
            return
        angles = (self._latest.angle,) if self._latest else ANGLES
        self._latest = find_keyboard(frame.picture, angles=angles)
        self._looks += 1
        self._misses = 0 if self._latest else min(self._misses + 1, MOST_WAITS)
        self._due = frame.time + LOOK_SECONDS * max(1, self._misses)
        if self._latest:
            self._keep(self._latest, frame)
            self._due += LOOK_SECONDS * RESTS * self._is_still()

    def _is_still(self) -> bool:
        if len(self._times) < 3:
            return False
        middle = np.array([[np.mean(self._ends[-1]) + side, 0.4] for side in (-OCTAVE, OCTAVE)])
        pixels = transformed(self._to_pixels[-1], middle)
        before = [transformed(np.linalg.inv(matrix), pixels) for matrix in self._to_pixels[-3:-1]]
        return bool(np.abs(before - middle)[..., 0].max() < STILL_KEYS)

    def finish(self) -> Keyboard | None:
        if not self._times or len(self._times) < LEAST_SHARE * self._looks:
            return None
        # Hands hide the ends more often than anything adds to them.
        lows, highs = np.array(self._ends).T
        low = float(np.percentile(lows, 30, method="lower"))
        high = float(np.percentile(highs, 70, method="higher"))
        corners = np.array([transformed(matrix, outline(low, high)) for matrix in self._to_pixels])
        padded = np.pad(corners, [(2, 2), (0, 0), (0, 0)], "reflect")
        steady = np.median(sliding_window_view(padded, 5, axis=0), axis=-1)
        return Keyboard(np.array(self._times), steady, low, high)

    def _keep(self, seen: Sighting, frame: Frame) -> None:
        """In the upright picture's pixels, and in the same octave as the looks before it."""
        across, down = np.array(frame.size) / frame.picture.shape[1::-1]
        to_pixels = np.diag([across, down, 1]) @ seen.to_pixels
        middle = np.array([(seen.low + seen.high) / 2, 0.5])
        pixel = transformed(to_pixels, middle)
        before = [transformed(np.linalg.inv(matrix), pixel)[0] for matrix in self._to_pixels[-5:]]
        shift = OCTAVE * round((np.median(before) - middle[0]) / OCTAVE) if before else 0
        self._times.append(frame.time)
        self._to_pixels.append(to_pixels @ np.array([[1, 0, -shift], [0, 1, 0], [0, 0, 1]]))
        self._ends.append((seen.low + shift, seen.high + shift))
