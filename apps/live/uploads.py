"""Django reads a whole body before it looks at who sent it, so that is checked in front of it."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.urls import Resolver404, resolve
from django.utils.translation import gettext as _
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from apps.accounts.models import User
from apps.files.services import DISK_FULL, has_room
from apps.live.people import knowing_who
from apps.live.sockets import off_the_loop
from apps.repertoire.access import library_of, recordable_for, visible_assignments
from apps.schools.access import own_pupils, schools_run_by, schools_taught_in, taught_pupils
from apps.takes.access import takes_to_review
from apps.takes.uploads import MOST_PART_BYTES, too_large

MOST_BYTES_FROM_ANYONE = 1_000_000
# A roster, a printed score or a voice comment.
MOST_DOCUMENT_BYTES = 32_000_000


def _may_record(user: User, **pupil: int) -> bool:
    pupils = (own_pupils(user) | taught_pupils(user)).filter(**pupil)
    return any(pupil.can_be_recorded for pupil in pupils)


def _may_send_a_take(user: User, id: int) -> bool:
    work = visible_assignments(user).filter(id=id).first()
    return bool(work and any(pupil.can_be_recorded for pupil in recordable_for(user, work)))


def _among(gate: Callable[[User], Any]) -> Callable[..., bool]:
    return lambda user, **route: gate(user).filter(**route).exists()


# The routes that take a large body: the most bytes, if less than an upload's, and who may send one.
LARGE_BODIES: dict[str, tuple[int | None, Callable[..., bool]]] = {
    "assignment": (None, _may_send_a_take),
    "finger-test": (None, lambda user, id, test: _may_record(user, id=id)),
    **dict.fromkeys(["api-takes-list", "api-measurements-tries"], (None, _may_record)),
    **dict.fromkeys(["library", "api-pieces-list"], (None, _among(schools_taught_in))),
    "piece": (None, _among(library_of)),
    "api-uploads-part": (MOST_PART_BYTES + 1000, _among(lambda user: user.uploads)),
    **dict.fromkeys(
        ["attach-sheet", "api-pieces-sheet"], (MOST_DOCUMENT_BYTES, _among(library_of))
    ),
    **dict.fromkeys(
        ["comment", "api-comments-list"], (MOST_DOCUMENT_BYTES, _among(takes_to_review))
    ),
    **dict.fromkeys(
        ["roster", "import-roster", "api-schools-roster"],
        (MOST_DOCUMENT_BYTES, _among(schools_run_by)),
    ),
}


class BodyLimit:
    def __init__(self, pages: ASGIApp) -> None:
        self.pages = pages
        self.for_those_who_may = knowing_who(self._if_they_may)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp = self.pages
        if "transfer-encoding" in Headers(scope=scope):
            answer = PlainTextResponse("Send the body with a Content-Length.", 411)
        elif _size(scope) > settings.MOST_UPLOAD_BYTES:
            answer = PlainTextResponse(too_large(), 413)
        elif _size(scope) > MOST_BYTES_FROM_ANYONE:
            answer = self.for_those_who_may
        await answer(scope, receive, send)

    async def _if_they_may(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (await off_the_loop(_refusal, scope) or self.pages)(scope, receive, send)


def _size(scope: Scope) -> int:
    return int(Headers(scope=scope).get("content-length", 0))


def _refusal(scope: Scope) -> PlainTextResponse | None:
    if not scope["person"]:
        return PlainTextResponse(_("Please sign in, and then upload this again."), 403)
    try:
        route = resolve(scope["path"])
        most, may = LARGE_BODIES[route.url_name or ""]
    except (Resolver404, KeyError):
        return PlainTextResponse(too_large(MOST_BYTES_FROM_ANYONE), 413)
    if most and _size(scope) > most:
        return PlainTextResponse(too_large(most), 413)
    if not may(scope["person"], **route.kwargs):
        return PlainTextResponse(_("You can't send this here, or there is no consent to it."), 403)
    # Django holds the body, and the file within it, before that is stored.
    return None if has_room(3 * _size(scope)) else PlainTextResponse(str(DISK_FULL), 507)
