"""A process of coaches. It reads pickled (seat, order) pairs, and writes [seat, message] lines.

All the sound that has come is heard before any picture, and only a seat's newest picture is seen.
"""

import json
import logging
import os
import pickle
import signal
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue

from ml.live.coach import Coach, Framing, Message, Playing
from ml.live.lessons import CheckFraming, Order, Play
from ml.live.stream import Picture, Samples
from ml.types import UnusableFileError
from ml.weights.runner import TUNABLE, network

log = logging.getLogger(__name__)


class Coaches:
    def __init__(self) -> None:
        self._coaches: dict[int, Coach] = {}
        self._sounds: defaultdict[int, list[Samples]] = defaultdict(list)
        # In the order in which the seats began to wait.
        self._pictures: dict[int, Picture] = {}

    def serve(self, orders: SimpleQueue[tuple[int, Order]]) -> None:
        while True:
            while not (orders.empty() and (self._sounds or self._pictures)):
                self._note(*orders.get())
            while self._sounds:
                seat, sounds = self._sounds.popitem()
                with self._for(seat):
                    _tell(seat, *self._coaches[seat].hear(sounds))
            if self._pictures:
                seat = next(iter(self._pictures))
                with self._for(seat):
                    _tell(seat, *self._coaches[seat].see(self._pictures.pop(seat)))

    def _note(self, seat: int, order: Order) -> None:
        match order:
            case Samples() if seat in self._coaches:
                self._sounds[seat].append(order)
            case Picture() if seat in self._coaches:
                self._pictures[seat] = order
            case CheckFraming():
                self._coaches[seat] = Framing(order.weights)
                _tell(seat, {"type": "seated"})
            case Play():
                self._clear(seat)
                with self._for(seat):
                    self._coaches[seat] = Playing(order.lesson, heard=order.heard)
            case None:
                self._clear(seat)

    def _clear(self, seat: int) -> None:
        for held in (self._coaches, self._sounds, self._pictures):
            held.pop(seat, None)

    @contextmanager
    def _for(self, seat: int) -> Iterator[None]:
        """One pupil's trouble is theirs alone."""
        try:
            yield
        except Exception as error:
            if not (is_malformed := isinstance(error, UnusableFileError)):
                log.exception("A coach failed")
            self._clear(seat)
            _tell(seat, {"type": "failed", "reason": str(error) if is_malformed else None})


def _tell(seat: int, *messages: Message) -> None:
    for message in messages:
        print(json.dumps([seat, message]), flush=True)


def _read(orders: SimpleQueue[tuple[int, Order]]) -> None:
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            orders.put(pickle.load(sys.stdin.buffer))
    # The server has gone.
    os._exit(0)


def main() -> None:
    # Pages come first, and uploads, whose workers are nicer still, last.
    os.nice(2)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    orders: SimpleQueue[tuple[int, Order]] = SimpleQueue()
    threading.Thread(target=_read, args=[orders], daemon=True).start()
    for name in ("notes", *TUNABLE):
        network(name)
    Coaches().serve(orders)


if __name__ == "__main__":
    main()
