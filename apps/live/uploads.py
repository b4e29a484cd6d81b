"""Django reads a whole body before it looks at who sent it, so sizes are checked in front of it."""

from django.conf import settings
from django.utils.translation import gettext as _
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from apps.live.people import knowing_who

MOST_BYTES_FROM_STRANGERS = 1_000_000


class BodyLimit:
    def __init__(self, pages: ASGIApp) -> None:
        self.pages = pages
        self.for_people_signed_in = knowing_who(self._if_signed_in)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        size = int(headers.get("content-length", 0))
        answer: ASGIApp = self.pages
        if "transfer-encoding" in headers:
            answer = PlainTextResponse("Send the body with a Content-Length.", 411)
        elif size > settings.MOST_UPLOAD_BYTES:
            limit = settings.MOST_UPLOAD_BYTES // 1_000_000
            answer = PlainTextResponse(
                _("This upload is larger than the limit of %d MB.") % limit, 413
            )
        elif size > MOST_BYTES_FROM_STRANGERS:
            answer = self.for_people_signed_in
        await answer(scope, receive, send)

    async def _if_signed_in(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = PlainTextResponse(_("Please sign in, and then upload this again."), 403)
        await (self.pages if scope["person"] else refusal)(scope, receive, send)
