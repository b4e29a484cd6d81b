"""Serves an analysis's files. Safari needs Range, which Django's FileResponse ignores."""

from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from apps.live.lookup import requested_analysis

HEADERS = {
    "Cache-Control": "private, no-cache",
    "Content-Security-Policy": "default-src 'none'; media-src 'self'; style-src 'unsafe-inline'",
    "X-Content-Type-Options": "nosniff",
}


async def serve_media(scope: Scope, receive: Receive, send: Send) -> None:
    file = getattr(await requested_analysis(scope), scope["url_route"]["kwargs"]["field"], None)
    response: Response = (
        FileResponse(file.path, headers=HEADERS) if file else PlainTextResponse("Not found.", 404)
    )
    await response(scope, receive, send)
