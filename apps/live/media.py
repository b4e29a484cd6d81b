"""Serves stored files. Safari needs Range, which Django's FileResponse ignores."""

from channels.db import database_sync_to_async
from django.db.models.fields.files import FieldFile
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.types import Receive, Scope, Send

from apps.accounts.models import User
from apps.analyses.access import visible_analysis
from apps.repertoire.access import visible_pieces
from apps.reviews.access import visible_comments

HEADERS = {
    "Cache-Control": "private, no-cache",
    "Content-Security-Policy": (
        "default-src 'none'; media-src 'self'; img-src 'self'; object-src 'self'; "
        "style-src 'unsafe-inline'"
    ),
    "X-Content-Type-Options": "nosniff",
}
FIELDS = ("playable", "hands", "notation", "sheet", "voice")


async def serve_media(scope: Scope, receive: Receive, send: Send) -> None:
    file = scope["person"] and await _file(scope["person"], **scope["url_route"]["kwargs"])
    response: Response = (
        FileResponse(file.path, headers=HEADERS) if file else PlainTextResponse("Not found.", 404)
    )
    await response(scope, receive, send)


@database_sync_to_async
def _file(person: User, id: str, field: str) -> FieldFile | None:
    """A sheet is a piece's, a voice is a comment's, and the rest are an analysis's."""
    gate = {"sheet": visible_pieces, "voice": visible_comments}.get(field)
    owner = gate(person).filter(id=id).first() if gate else visible_analysis(person, int(id))
    return getattr(owner, field, None)
