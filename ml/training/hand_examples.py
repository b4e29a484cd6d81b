"""The pictures that both hand networks learn from: real photos, and renders that keep changing."""

from collections import deque

from numpy.random import Generator

from ml.training.pictures import Example, Split, backgrounds, photos
from ml.training.rendering.scenes import Stage
from ml.training.rendering.shots import close_shots, wide_shots

FIRST_SHOTS, MOST_SHOTS = 100, 3000


class Pictures:
    def __init__(self, split: Split, rng: Generator) -> None:
        self.photos, self.backgrounds = photos(split), backgrounds()
        self.close_shots: deque[Example] = deque(maxlen=MOST_SHOTS)
        self.wide_shots: deque[Example] = deque(maxlen=MOST_SHOTS)
        stage = Stage(rng)
        self._close, self._wide = close_shots(stage), wide_shots(stage)
        self.renew(close=FIRST_SHOTS, wide=FIRST_SHOTS)

    def renew(self, *, close: int, wide: int) -> None:
        self.close_shots.extend(next(self._close) for _ in range(close))
        self.wide_shots.extend(next(self._wide) for _ in range(wide))
