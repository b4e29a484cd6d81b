"""Who is asking, outside Django's own views: by the session's cookie, or by an API token."""

from channels.auth import AuthMiddlewareStack
from channels.db import database_sync_to_async
from knox.auth import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from apps.accounts.models import User


def knowing_who(application: ASGIApp) -> ASGIApp:
    """Its scope's `person` is a user, or None."""

    async def with_person(scope: Scope, receive: Receive, send: Send) -> None:
        person = scope["user"] if scope["user"].is_authenticated else await _holder_of_token(scope)
        await application({**scope, "person": person}, receive, send)

    return AuthMiddlewareStack(with_person)


@database_sync_to_async
def _holder_of_token(scope: Scope) -> User | None:
    scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
    try:
        return (
            TokenAuthentication().authenticate_credentials(token.encode())[0]
            if scheme.lower() == "token"
            else None
        )
    except AuthenticationFailed:
        return None
