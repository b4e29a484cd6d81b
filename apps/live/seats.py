"""Inference runs in processes of its own, one a core. A pupil's coach stays in one of them."""

import asyncio
import multiprocessing
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from django.conf import settings

from ml.live import coaches


@dataclass
class _Process:
    executor: ProcessPoolExecutor | None = None
    seats: set[int] = field(default_factory=set)


_processes = [_Process() for _ in range(min(settings.CORES, settings.LIVE_PUPILS))]
_numbers = count()


def is_full() -> bool:
    return sum(len(process.seats) for process in _processes) >= settings.LIVE_PUPILS


class Seat:
    def __init__(self) -> None:
        self._number = next(_numbers)
        self._process = process = min(_processes, key=lambda process: len(process.seats))
        process.seats.add(self._number)
        # Forked, the networks' runtime and the event loop's threads would hang.
        self._executor = process.executor = process.executor or ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), coaches.prepare_process
        )

    async def call(self, work: Any, *given: Any) -> Any:
        """`work` is in `coaches`. If the process has died, the next seat gets a new one."""
        try:
            return await asyncio.wrap_future(self._executor.submit(work, self._number, *given))
        except BrokenExecutor:
            if self._process.executor is self._executor:
                self._process.executor = None
            raise

    def leave(self) -> None:
        self._process.seats.discard(self._number)
        with suppress(RuntimeError):
            self._executor.submit(coaches.leave, self._number)
