"""Tells a page how far its analysis has come."""

import asyncio

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer

from apps.analyses.access import visible_analysis
from apps.analyses.models import Analysis

# The row is the truth, and reading it works the same with any queue and any number of servers.
LOOK_EVERY_SECONDS = 0.4


class ProgressConsumer(AsyncJsonWebsocketConsumer):
    watching: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        if await self._analysis():
            await self.accept()
            self.watching = asyncio.create_task(self._watch())
        else:
            await self.close()

    async def receive(
        self, text_data: str | None = None, bytes_data: bytes | None = None, **_: object
    ) -> None:
        """The page has nothing to say."""

    async def disconnect(self, code: int) -> None:
        if self.watching:
            self.watching.cancel()

    @database_sync_to_async
    def _analysis(self) -> Analysis | None:
        person = self.scope["person"]  # type: ignore[typeddict-item]
        return person and visible_analysis(person, self.scope["url_route"]["kwargs"]["id"])

    async def _watch(self) -> None:
        told = None
        try:
            while analysis := await self._analysis():
                news = {"state": analysis.state, "progress": analysis.progress}
                if news != told:
                    await self.send_json(told := news)
                if analysis.is_finished:
                    break
                await asyncio.sleep(LOOK_EVERY_SECONDS)
        finally:
            if not (self.watching and self.watching.cancelling()):
                await self.close()
