"""The queue that needs no server: kombu's, with its one fatal race taken out."""

from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            return super()._get(queue)
        except ValueError as error:
            # Read before it was written. That would stop the worker, and a sweep makes up for it.
            raise Empty from error


class Transport(filesystem.Transport):
    Channel = Channel
