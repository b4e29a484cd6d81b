"""Which frames to keep, and which not even to decode, when fewer are wanted than there are."""

from collections import deque
from math import inf

# A frame that comes this early still counts as due.
JITTER_SECONDS = 0.008
# More than any codec reorders.
REMEMBERED = 32


class Thinner:
    def __init__(self, fps: float) -> None:
        self._step = 1 / fps
        self._due = -inf
        self._decoded: deque[float] = deque(maxlen=REMEMBERED)

    def can_spare(self, time: float) -> bool:
        """Asked in the order of decoding. It can if frames close enough lie on both sides of it."""
        before = max((other for other in self._decoded if other < time), default=-inf)
        after = min((other for other in self._decoded if other > time), default=inf)
        if after - before <= 1.1 * self._step:
            return True
        self._decoded.append(time)
        return False

    def keeps(self, time: float) -> bool:
        """Asked in the order of playback."""
        if time < self._due - JITTER_SECONDS:
            return False
        is_first = self._due == -inf
        self._due = max(self._due + self._step, time + self._step * (1 if is_first else 0.5))
        return True
