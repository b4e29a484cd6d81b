"""Who is watching one pupil. A picture goes only to those whom the pupil has been told of."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from channels.exceptions import ChannelFull
from redis import RedisError

from apps.live.sockets import Message, Socket
from apps.schools.models import Membership

# A watcher says that they are there this often, and is gone if they haven't for so long.
CALL_SECONDS, GONE_SECONDS = 1.0, 3.5
GRID_SECONDS = 0.45


def class_group(id: int) -> str:
    return f"practising-in-{id}"


@dataclass
class _Watcher:
    name: str
    is_close_up: bool
    heard_at: float = 0
    sent_at: float = 0


class Audience:
    def __init__(self, pupil: Membership, socket: Socket) -> None:
        self._pupil, self._socket = pupil, socket
        # By their channels.
        self._watchers: dict[str, _Watcher] = {}
        self._told: list[str] = []
        self._caption: Message = {"type": "picture", "pupil": pupil.id, "name": str(pupil)}
        self._next: asyncio.Queue[Message] = asyncio.Queue(1)

    async def hear_from(self, call: Message) -> None:
        if call["is_there"] and call["pupil"] in (None, self._pupil.id):
            newcomer = _Watcher(call["name"], is_close_up=call["pupil"] is not None)
            self._watchers.setdefault(call["channel"], newcomer).heard_at = time.monotonic()
        else:
            self._watchers.pop(call["channel"], None)
        await self.tell_the_pupil()

    async def tell_the_pupil(self) -> None:
        since = time.monotonic() - GONE_SECONDS
        self._watchers = {name: one for name, one in self._watchers.items() if one.heard_at > since}
        if (names := sorted({one.name for one in self._watchers.values()})) != self._told:
            await self._socket.tell({"type": "watchers", "names": names})
            self._told = names

    def caption(self, **fields: object) -> None:
        self._caption |= fields

    def offer(self, jpeg: bytes, **fields: object) -> None:
        """Dropped if the one before hasn't gone yet."""
        if self._told and self._next.empty():
            self._next.put_nowait(self._caption | fields | {"jpeg": jpeg})

    async def keep_showing(self) -> None:
        while picture := await self._next.get():
            now = time.monotonic()
            for channel, one in list(self._watchers.items()):
                if one.name in self._told and (one.is_close_up or now - one.sent_at > GRID_SECONDS):
                    one.sent_at = now
                    # Nothing that befalls a watcher may disturb the pupil.
                    with suppress(ChannelFull, RedisError):
                        await self._socket.channel_layer.send(channel, picture)
