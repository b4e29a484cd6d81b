"""Who is watching one pupil. A picture goes only to those whom the pupil has been told of."""

import time
from dataclasses import dataclass

from apps.live.sockets import Message

# A watcher says that they are there this often, and is gone if they haven't for so long.
CALL_SECONDS, GONE_SECONDS = 1.0, 3.5
GRID_SECONDS = 0.45


def class_group(id: int) -> str:
    return f"practising-in-{id}"


@dataclass
class _Watcher:
    name: str
    is_close_up: bool
    heard_at: float
    sent_at: float = 0


class Audience:
    def __init__(self, pupil: int) -> None:
        self._pupil = pupil
        self._watchers: dict[str, _Watcher] = {}

    @property
    def names(self) -> list[str]:
        now = time.monotonic()
        self._watchers = {
            channel: watcher
            for channel, watcher in self._watchers.items()
            if now - watcher.heard_at < GONE_SECONDS
        }
        return sorted({watcher.name for watcher in self._watchers.values()})

    def note(self, call: Message) -> None:
        if call["is_there"] and call["pupil"] in (None, self._pupil):
            self._watchers[call["channel"]] = _Watcher(
                call["name"], call["pupil"] is not None, time.monotonic()
            )
        else:
            self._watchers.pop(call["channel"], None)

    def due_a_picture(self, told: list[str]) -> list[str]:
        """Their channels."""
        now, due = time.monotonic(), []
        for channel, watcher in self._watchers.items():
            if watcher.name in told and (
                watcher.is_close_up or now - watcher.sent_at > GRID_SECONDS
            ):
                watcher.sent_at = now
                due.append(channel)
        return due
