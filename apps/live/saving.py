"""Saves a live performance as it comes, and makes a take of it."""

import asyncio

from django.conf import settings
from django.core.files.base import ContentFile

from apps.analyses import practice
from apps.live.sockets import Message, off_the_loop
from apps.privacy.audit import note, subject_of
from apps.privacy.models import Deed
from apps.takes.models import Take, Upload
from apps.takes.uploads import add_part
from ml.live.stream import MOST_MESSAGE_BYTES
from ml.media.decoding import MOST_MINUTES

LONGEST_SECONDS = MOST_MINUTES * 60 - 10
MOST_UNSAVED_BYTES = 8_000_000


class Saver:
    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.tally: Message = {"seconds": 0, "playing_errors": 0, "hand_shape_errors": 0}
        self.tally |= upload.tally
        self._unsaved = bytearray()
        self._one_at_a_time = asyncio.Lock()

    def has_room_for(self, seconds: float) -> bool:
        size = self.upload.received + len(self._unsaved) + MOST_MESSAGE_BYTES
        return (
            size < settings.MOST_UPLOAD_BYTES and self.tally["seconds"] + seconds < LONGEST_SECONDS
        )

    async def add(self, records: bytes, *, seconds: float) -> None:
        self._unsaved += records
        self.tally["seconds"] += seconds
        if len(self._unsaved) > MOST_UNSAVED_BYTES:
            await self.save()

    async def save(self) -> bool:
        """False if the performance is no longer this connection's."""
        # Shielded, since a thread can't be stopped, and the next save must know what it did.
        return await asyncio.shield(self._save())

    async def _save(self) -> bool:
        async with self._one_at_a_time:
            if not (part := bytes(self._unsaved)):
                return True
            is_ours = await off_the_loop(
                add_part, self.upload, ContentFile(part), tally=dict(self.tally)
            )
            del self._unsaved[: len(part)]
            return is_ours

    async def finish(self) -> Take | None:
        return await off_the_loop(self._make_a_take)

    def _make_a_take(self) -> Take | None:
        if (take := practice.finish(self.upload)) and (subject := subject_of(take)):
            note(self.upload.sender, Deed.RECORDED, subject)
        return take
