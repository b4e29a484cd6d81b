"""Written time, in quarter notes, as seconds and as bars."""

from collections.abc import Iterable

import numpy as np

from ml.types import Landmark

MOST_BEATS = 64


class Tempi:
    def __init__(self, changes: Iterable[tuple[float, float]], *, first: float) -> None:
        """`changes` pairs a place with the seconds that a quarter note lasts from there on."""
        self._places, self._paces = np.array(sorted(({0.0: first} | dict(changes)).items())).T
        self._starts = np.cumsum(np.append(0, np.diff(self._places) * self._paces[:-1]))

    def seconds(self, quarters: float) -> float:
        last = max(0, int(self._places.searchsorted(quarters, "right")) - 1)
        return round(
            float(self._starts[last] + (quarters - self._places[last]) * self._paces[last]), 4
        )

    def bar(
        self,
        name: str,
        start: float,
        end: float,
        signature: tuple[int, int],
        *,
        is_upbeat: bool = False,
    ) -> Landmark:
        count, unit = signature
        # 6/8, 9/8 and 12/8 are counted in dotted beats.
        beat = 4 / unit * (3 if count > 3 and count % 3 == 0 and unit >= 8 else 1)
        first = min(start, end - 4 * count / unit) if is_upbeat else start
        beats = (*np.arange(first, min(end - 1e-6, first + MOST_BEATS * beat), beat), end)
        return Landmark(self.seconds(start), name, beats=tuple(map(self.seconds, beats)))
