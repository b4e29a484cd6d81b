"""A teacher's socket: the pictures of a class, or of one pupil in it."""

import asyncio
from contextlib import suppress

from django.utils.translation import gettext as _
from redis import RedisError

from apps.live.audience import CALL_SECONDS, class_group
from apps.live.sockets import Closing, Message, RefusalError, Socket, off_the_loop
from apps.privacy.audit import note_watching
from apps.schools.access import taught_ids
from apps.schools.models import Membership


class WatchingSocket(Socket):
    is_watching = False

    async def connect(self) -> None:
        if not await off_the_loop(self._teaches):
            return await self.close()
        await self.accept()
        self.is_watching = True
        # Only each pupil's newest, so a slow connection sees fewer pictures and not older ones.
        self._newest: dict[int, Message] = {}
        self._has_news = asyncio.Event()
        self.keep_doing(self._keep_calling())
        self.keep_doing(self._pass_on())

    async def leave(self) -> None:
        if self.is_watching:
            with suppress(RedisError):
                await self._call(is_there=False)

    async def picture(self, message: Message) -> None:
        self._newest[message["pupil"]] = message
        self._has_news.set()

    def _teaches(self) -> bool:
        return self.is_still_signed_in() and self.route["id"] in taught_ids(self.person)

    async def _call(self, *, is_there: bool) -> None:
        call = {
            "type": "watcher",
            "channel": self.channel_name,
            "name": str(self.person),
            "pupil": self.route.get("pupil"),
            "is_there": is_there,
        }
        await self.channel_layer.group_send(class_group(self.route["id"]), call)

    async def _keep_calling(self) -> None:
        while await off_the_loop(self._teaches):
            await self._call(is_there=True)
            await asyncio.sleep(CALL_SECONDS)
        raise RefusalError(Closing.NOT_ALLOWED, _("You can't watch this class now."))

    async def _pass_on(self) -> None:
        noted: set[int] = set()
        while await self._has_news.wait():
            self._has_news.clear()
            for pupil in list(self._newest):
                if pupil not in noted:
                    noted.add(pupil)
                    await off_the_loop(self._note, pupil)
                message = self._newest.pop(pupil)
                jpeg = message.pop("jpeg")
                await self.tell(message)
                await self.send(bytes_data=jpeg)

    def _note(self, pupil: int) -> None:
        note_watching(self.person, Membership.objects.get(id=pupil))
