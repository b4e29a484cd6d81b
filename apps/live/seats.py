"""Inference runs in processes of its own, one a core. A pupil's coach stays in one of them."""

import asyncio
import json
import pickle
import sys
from asyncio.subprocess import PIPE
from contextlib import suppress
from itertools import count

from django.conf import settings

from apps.live.sockets import Message
from ml.live.lessons import Order
from ml.types import UnusableFileError

# A page that is this far behind in reading is told no more until it catches up.
MOST_UNREAD = 500


class _Process:
    def __init__(self) -> None:
        self.inboxes: dict[int, asyncio.Queue[Message]] = {}
        self.orders: asyncio.StreamWriter | None = None
        self._starting = asyncio.Lock()

    async def start(self) -> None:
        """Unless it is running."""
        async with self._starting:
            if not self.orders:
                command = (sys.executable, "-P", "-m", "ml.live.coaches")
                child = await asyncio.create_subprocess_exec(*command, stdin=PIPE, stdout=PIPE)
                self.orders, self._reading = child.stdin, asyncio.create_task(self._read(child))

    async def _read(self, child: asyncio.subprocess.Process) -> None:
        assert child.stdout
        try:
            async for line in child.stdout:
                self._deliver(*json.loads(line))
        finally:
            self.orders = None
            with suppress(ProcessLookupError):
                child.kill()
            for seat in self.inboxes:
                self._deliver(seat, {"type": "failed", "reason": None})

    def _deliver(self, seat: int, message: Message) -> None:
        inbox = self.inboxes.get(seat)
        if inbox and (inbox.qsize() < MOST_UNREAD or message["type"] == "failed"):
            inbox.put_nowait(message)


_processes = [_Process() for _ in range(min(settings.CORES, settings.LIVE_PUPILS) or 1)]
_numbers = count()


def is_full() -> bool:
    return sum(len(process.inboxes) for process in _processes) >= settings.LIVE_PUPILS


class Seat:
    def __init__(self) -> None:
        self._number = next(_numbers)
        self.process = min(_processes, key=lambda process: len(process.inboxes))
        self._inbox = self.process.inboxes[self._number] = asyncio.Queue()

    async def give(self, *orders: Order) -> None:
        """Waits only while the process isn't reading, and then so does the pupil's socket."""
        if pipe := self._write(*orders):
            with suppress(ConnectionError):
                await pipe.drain()

    async def next_message(self) -> Message:
        message = await self._inbox.get()
        if message["type"] == "failed":
            raise UnusableFileError(message["reason"]) if message["reason"] else ChildProcessError()
        return message

    def leave(self) -> None:
        del self.process.inboxes[self._number]
        self._write(None)

    def _write(self, *orders: Order) -> asyncio.StreamWriter | None:
        if not (pipe := self.process.orders) or pipe.is_closing():
            return None
        pipe.write(b"".join(pickle.dumps((self._number, order)) for order in orders))
        return pipe
