"""Tells a page how far its analysis has come."""

import asyncio

from apps.analyses.access import visible_analysis
from apps.analyses.models import Analysis
from apps.live.sockets import Socket, off_the_loop

# The row is the truth, and reading it works the same with any queue and any number of servers.
LOOK_EVERY_SECONDS = 0.4


class ProgressSocket(Socket):
    channel_layer_alias = "none"

    async def connect(self) -> None:
        if self.person and await self._analysis():
            await self.accept()
            self.keep_doing(self._watch())
        else:
            await self.close()

    async def _analysis(self) -> Analysis | None:
        return await off_the_loop(visible_analysis, self.person, self.route["id"])

    async def _watch(self) -> None:
        told = None
        while analysis := await self._analysis():
            news = {"state": analysis.state, "progress": analysis.progress}
            if news != told:
                await self.tell(told := news)
            if analysis.is_finished:
                break
            await asyncio.sleep(LOOK_EVERY_SECONDS)
        await self.close()
