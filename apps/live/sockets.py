"""What all the sockets do alike: limits, tasks that end with them, and closing with a reason."""

import asyncio
import json
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from enum import IntEnum
from typing import Any, TypeVar
from uuid import uuid4

from channels.consumer import get_handler_name
from channels.db import DatabaseSyncToAsync
from channels.exceptions import StopConsumer
from channels.generic.websocket import AsyncWebsocketConsumer
from django.contrib.auth import get_user
from django.http import HttpRequest
from django.utils.translation import gettext as _
from limits import RateLimitItem, RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from apps.accounts.models import User
from ml.types import UnusableFileError

log = logging.getLogger(__name__)

Message = dict[str, Any]
Result = TypeVar("Result")
# A message counts as one record at least.
RECORDS, BYTES = RateLimitItemPerSecond(2500, 5), RateLimitItemPerSecond(16_000_000, 5)
# The protocol has room for no more of a reason than this.
REASON_BYTES = 123
OUR_FAULT = 1011
_limiter = FixedWindowRateLimiter(MemoryStorage())


class Closing(IntEnum):
    """A page connects again after any code but these."""

    DONE = 1000
    MALFORMED = 4400
    NOT_ALLOWED = 4403
    IDLE = 4408
    REPLACED = 4409
    TOO_FAST = 4429
    FULL = 4503
    NO_ROOM = 4507


class RefusalError(Exception):
    def __init__(self, code: Closing, reason: str) -> None:
        super().__init__(reason)
        self.code = code


async def off_the_loop(work: Callable[..., Result], *given: Any, **named: Any) -> Result:
    """On any thread: on Channels' one, a slow disk would hold up every other socket."""
    return await DatabaseSyncToAsync(work, thread_sensitive=False)(*given, **named)


class Socket(AsyncWebsocketConsumer):
    scope: Any

    def __init__(self) -> None:
        super().__init__()
        self._tasks: list[asyncio.Task[None]] = []
        self._key, self.is_closed = uuid4().hex, False

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.person: User = scope["person"]
        self.route: dict[str, Any] = scope["url_route"]["kwargs"]
        try:
            await super().__call__(scope, receive, send)
        finally:
            self.is_closed = True
            for task in self._tasks:
                task.cancel()
            await self.leave()

    async def leave(self) -> None:
        """However the socket ended."""

    async def dispatch(self, message: Message) -> None:
        # Channels' own waits for its database thread before every message.
        if not self.is_closed or message["type"] == "websocket.disconnect":
            await self._or_close(getattr(self, get_handler_name(message))(message))

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        self.count(RECORDS, 1)
        self.count(BYTES, len(text_data or bytes_data or ""))

    def count(self, limit: RateLimitItem, cost: int) -> None:
        if cost and not _limiter.hit(limit, self._key, cost=cost):
            raise RefusalError(Closing.TOO_FAST, _("Messages came faster than the limit."))

    def keep_doing(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.append(asyncio.create_task(self._or_close(work)))

    def is_still_signed_in(self) -> bool:
        """Signing out, or a new password, ends a session while its sockets are open."""
        if not self.scope["user"].is_authenticated:
            return bool(self.person)
        request, session = HttpRequest(), self.scope["session"]
        request.session = session.__class__(session.session_key)
        return get_user(request).is_authenticated

    async def tell(self, message: Message) -> None:
        await self.send(json.dumps(message, separators=(",", ":")))

    async def send(self, *given: Any, **named: Any) -> None:
        # Whoever it was for may have gone, which the next message will tell.
        with suppress(OSError, RuntimeError):
            await super().send(*given, **named)

    async def close(self, code: int | bool | None = None, reason: str | None = None) -> None:
        if not self.is_closed:
            self.is_closed = True
            with suppress(OSError, RuntimeError):
                await super().close(code, reason)

    async def _or_close(self, work: Coroutine[Any, Any, None]) -> None:
        try:
            await work
        except (RefusalError, UnusableFileError) as refusal:
            reason = str(refusal).encode()[:REASON_BYTES].decode(errors="ignore")
            await self.close(getattr(refusal, "code", Closing.MALFORMED), reason)
        except StopConsumer:
            raise
        except Exception:
            log.exception("A socket failed")
            await self.close(OUR_FAULT)
