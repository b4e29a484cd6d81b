"""Tells a page how far its analysis has come."""

import asyncio

from channels.generic.websocket import AsyncJsonWebsocketConsumer

from apps.live.lookup import requested_analysis

# The row is the truth, and reading it works the same with any queue and any number of servers.
LOOK_EVERY_SECONDS = 0.4


class ProgressConsumer(AsyncJsonWebsocketConsumer):
    watching: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        if await requested_analysis(self.scope):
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

    async def _watch(self) -> None:
        told = None
        try:
            while analysis := await requested_analysis(self.scope):
                news = {"state": analysis.state, "progress": analysis.progress}
                if news != told:
                    await self.send_json(told := news)
                if analysis.is_finished:
                    break
                await asyncio.sleep(LOOK_EVERY_SECONDS)
        finally:
            if not (self.watching and self.watching.cancelling()):
                await self.close()
