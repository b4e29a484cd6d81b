"""The coaches that one process holds, each under its pupil's seat number."""

import multiprocessing
import os
import signal
import threading
from pathlib import Path

from ml.live.coach import Coach, Framing, Message, Playing
from ml.live.lessons import Lesson
from ml.live.stream import Picture, Samples
from ml.weights.runner import TUNABLE, network, using_weights

_seated: dict[int, tuple[Coach, Path | None]] = {}


def prepare_process() -> None:
    # Pages come first, and uploads, whose workers are nicer still, last.
    os.nice(2)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    for name in ("notes", *TUNABLE):
        network(name)


def _end_with_the_server() -> None:
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(0)


def check_framing(seat: int, weights: Path | None) -> None:
    _seated[seat] = Framing(), weights


def play(seat: int, lesson: Lesson, heard: float) -> None:
    _seated[seat] = Playing(lesson, heard=heard), lesson.weights


def feed(seat: int, sounds: list[Samples], picture: Picture | None) -> list[Message]:
    coach, weights = _seated[seat]
    with using_weights(weights):
        return [*coach.hear(sounds), *(coach.see(picture) if picture else ())]


def leave(seat: int) -> None:
    _seated.pop(seat, None)
