"""Serves stored files. Safari needs Range, which Django's FileResponse ignores."""

from mimetypes import guess_type
from typing import Any

from django.conf import settings
from django.db.models.fields.files import FieldFile
from starlette.datastructures import Headers
from starlette.responses import FileResponse, PlainTextResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from apps.accounts.models import User
from apps.analyses.access import visible_analysis
from apps.live.sockets import off_the_loop
from apps.privacy.audit import note_watching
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
    await (await off_the_loop(_response, scope))(scope, receive, send)


def _response(scope: Scope) -> Response:
    if not (file := scope["person"] and _file(scope["person"], **scope["url_route"]["kwargs"])):
        return PlainTextResponse("Not found.", 404)
    if settings.S3_URL:
        return _from_s3(file, Headers(scope=scope).get("range"))
    return FileResponse(file.path, headers=HEADERS)


def _file(person: User, id: str, field: str) -> FieldFile | None:
    """A sheet is a piece's, a voice is a comment's, and the rest are an analysis's."""
    gate = {"sheet": visible_pieces, "voice": visible_comments}.get(field)
    owner = gate(person).filter(id=id).first() if gate else visible_analysis(person, int(id))
    file = getattr(owner, field, None)
    if file and field == "playable" and (take := getattr(owner, "take", None)):
        note_watching(person, take)
    return file


def _from_s3(file: Any, wanted: str | None) -> Response:
    """Passed through us, since a signed address would play for whoever was given it."""
    stored = file.storage.bucket.Object(file.name)
    try:
        found = stored.get(**{"Range": wanted} if wanted else {})
    except stored.meta.client.exceptions.ClientError as error:
        if error.response["ResponseMetadata"]["HTTPStatusCode"] != 416:
            raise
        return PlainTextResponse("That range is not in the file.", 416)
    headers = HEADERS | {"Accept-Ranges": "bytes", "Content-Length": str(found["ContentLength"])}
    if part := found.get("ContentRange"):
        headers["Content-Range"] = part
    chunks = found["Body"].iter_chunks(256_000)
    return StreamingResponse(chunks, 206 if part else 200, headers, guess_type(file.name)[0])
