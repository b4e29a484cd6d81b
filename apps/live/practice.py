"""A pupil's socket. docs/live.md has the protocol."""

import asyncio
import errno
import io
import time
from collections import deque
from contextlib import suppress
from itertools import count, islice

from django.utils.translation import gettext as _
from limits import RateLimitItemPerSecond

from apps.analyses.practice import lesson_for
from apps.live import seats
from apps.live.audience import Audience, class_group
from apps.live.saving import LONGEST_SECONDS, Saver
from apps.live.sockets import RECORDS, Closing, Message, RefusalError, Socket, off_the_loop
from apps.repertoire.access import practisable
from apps.repertoire.models import Assignment
from apps.schools.models import Membership
from apps.takes.uploads import connect
from ml.live.lessons import CheckFraming, Play
from ml.live.stream import Picture, Samples, records_in

SAVE_SECONDS, CHECK_ACCESS_EVERY = 1.0, 3
IDLE_SECONDS, LONGEST_FRAMING_SECONDS = 20, 600
MOST_RECORDS_A_MESSAGE = 100
# Sound is never dropped, so one pupil's may take only so much of a coach's time.
SOUND_MILLISECONDS = RateLimitItemPerSecond(60_000, 5)
GOING_AWAY, TRY_AGAIN = 1001, 1013


class PracticeSocket(Socket):
    seat: seats.Seat | None = None
    saver: Saver
    is_playing = False

    async def connect(self) -> None:
        if not (allowed := await off_the_loop(self._allowed)):
            return await self.close()
        self.assignment, self.pupil = allowed
        upload = await off_the_loop(
            connect,
            id=self.route["id"],
            sender=self.person,
            assignment=self.assignment,
            pupil=self.pupil,
        )
        if not upload:
            return await self.close()
        await self.accept()
        self.saver = Saver(upload)
        if upload.take_id:
            return await self._end_with(upload.take_id)
        # One who is coming back mid-piece is never turned away.
        if seats.is_full() and not upload.received:
            raise RefusalError(Closing.FULL, _("Live practice is full just now."))
        self.seat = seats.Seat()
        self.lesson = await off_the_loop(lesson_for, self.pupil, self.assignment)
        await self.seat.process.start()
        await self.seat.give(CheckFraming(self.lesson.weights))
        await self.seat.next_message()
        self._pictures: deque[Picture] = deque(maxlen=8)
        self._began = self._heard_at = time.monotonic()
        self._audience = Audience(self.pupil, self)
        own_group = f"pupil-{self.pupil.id}"
        await self.channel_layer.group_send(own_group, {"type": "replaced", "by": str(upload.id)})
        self.groups = [own_group, class_group(self.assignment.school_class_id)]
        for group in self.groups:
            await self.channel_layer.group_add(group, self.channel_name)
        await self.tell({"type": "ready", "saved": upload.received} | self.saver.tally)
        for work in (self._keep_telling, self._keep_saving, self._audience.keep_showing):
            self.keep_doing(work())

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        await super().receive(text_data, bytes_data)
        self._heard_at = time.monotonic()
        if bytes_data:
            await self._take_in(bytes_data)
        elif text_data == "play":
            await self._play()
        elif text_data == "finish":
            await self._finish()
        elif text_data:
            raise RefusalError(Closing.MALFORMED, _("A text message is play or finish."))

    async def websocket_disconnect(self, message: Message) -> None:
        # The tab was closed, so nothing more will come.
        try:
            if self.seat and message["code"] == GOING_AWAY and await self._save():
                await self.saver.finish()
        finally:
            await super().websocket_disconnect(message)

    async def leave(self) -> None:
        if self.seat:
            self.seat.leave()
            with suppress(RefusalError):
                await self._save()

    async def replaced(self, message: Message) -> None:
        if message["by"] != str(self.saver.upload.id) and await self._save():
            await self.saver.finish()
        raise RefusalError(Closing.REPLACED, _("This pupil is playing live on another page now."))

    async def watcher(self, call: Message) -> None:
        await self._audience.hear_from(call)

    def _allowed(self) -> tuple[Assignment, Membership] | None:
        if not self.is_still_signed_in():
            return None
        return practisable(self.person, self.route["assignment"], self.route["pupil"])

    async def _take_in(self, data: bytes) -> None:
        assert self.seat
        records = list(islice(records_in(io.BytesIO(data)), MOST_RECORDS_A_MESSAGE + 1))
        if len(records) > MOST_RECORDS_A_MESSAGE:
            raise RefusalError(Closing.MALFORMED, _("A message has more than 100 records."))
        sounds = [record for record in records if isinstance(record, Samples) and record.pcm]
        pictures = [record for record in records if isinstance(record, Picture)]
        seconds = sum(sound.seconds for sound in sounds)
        self.count(RECORDS, len(records) - 1)
        self.count(SOUND_MILLISECONDS, round(1000 * seconds))
        if self.is_playing:
            is_late = any(picture.time > LONGEST_SECONDS for picture in pictures)
            if is_late or not self.saver.has_room_for(seconds):
                return await self._finish()
            await self.saver.add(data, seconds=seconds)
        # Every picture is saved, but the coach looks only at the newest.
        self._pictures += pictures[-1:]
        await self.seat.give(*sounds, *pictures[-1:])

    async def _play(self) -> None:
        assert self.seat
        if not self.is_playing:
            self.is_playing = True
            await self.seat.give(Play(self.lesson, heard=self.saver.tally["seconds"]))

    async def _keep_telling(self) -> None:
        assert self.seat
        while message := await self.seat.next_message():
            await self.tell(self._noted(message))

    def _noted(self, message: Message) -> Message:
        """Keeps the counts, and what a watcher is shown."""
        tally = self.saver.tally
        match message["type"]:
            case "settled":
                tally["playing_errors"] += len(message["mistakes"])
                return message | tally
            case "posture":
                tally["hand_shape_errors"] += message.pop("new_faults")
                self._audience.caption(hint=message["hint"])
                return message | tally
            case "notes":
                self._audience.caption(place=message["place"] and message["place"]["name"])
            case "hands":
                shown = tally | {"hands": message["hands"], "is_playing": self.is_playing}
                for picture in self._pictures:
                    if picture.time == message["time"]:
                        self._audience.offer(picture.jpeg, **shown)
        return message

    async def _keep_saving(self) -> None:
        for turn in count(1):
            await asyncio.sleep(SAVE_SECONDS)
            if not turn % CHECK_ACCESS_EVERY and not await off_the_loop(self._allowed):
                await self._save()
                await self.saver.finish()
                raise RefusalError(Closing.NOT_ALLOWED, _("This pupil can't be recorded now."))
            if not await self._save():
                raise RefusalError(Closing.REPLACED, _("This performance has ended elsewhere."))
            await self.tell({"type": "saved", "bytes": self.saver.upload.received})
            await self._audience.tell_the_pupil()
            now = time.monotonic()
            if now - self._heard_at > IDLE_SECONDS and self.is_playing:
                # The page may yet come back, so this is no refusal.
                return await self.close(TRY_AGAIN)
            if not self.is_playing and (
                now - self._began > LONGEST_FRAMING_SECONDS or now - self._heard_at > IDLE_SECONDS
            ):
                raise RefusalError(Closing.IDLE, _("Nothing was played, so the camera is off."))

    async def _save(self) -> bool:
        try:
            return await self.saver.save()
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            reason = _("The server's disk is full. What you played so far is kept.")
            raise RefusalError(Closing.NO_ROOM, reason) from error

    async def _finish(self) -> None:
        await self._save()
        take = await self.saver.finish()
        await self._end_with(take.id if take else None)

    async def _end_with(self, take: int | None) -> None:
        await self.tell({"type": "finished", "take": take})
        await self.close(Closing.DONE)
