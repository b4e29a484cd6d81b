from typing import Any, cast

from channels.auth import AuthMiddlewareStack
from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import AllowedHostsOriginValidator
from django.urls import path, re_path
from starlette.types import ASGIApp

from apps.live.media import serve_media
from apps.live.progress import ProgressConsumer
from apps.live.uploads import BodyLimit


def routes(pages: Any) -> ASGIApp:
    media = re_path(
        r"^media/(?P<id>[0-9]+)/(?P<field>playable|hands|notation)$",
        AuthMiddlewareStack(serve_media),
    )
    progress = path("ws/analyses/<int:id>/", ProgressConsumer.as_asgi())
    return cast(
        "ASGIApp",
        ProtocolTypeRouter(
            {
                "http": URLRouter([media, re_path("", cast("Any", BodyLimit(pages)))]),
                "websocket": AllowedHostsOriginValidator(
                    AuthMiddlewareStack(URLRouter([progress]))
                ),
            }
        ),
    )
