from typing import Any, cast

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import AllowedHostsOriginValidator
from django.urls import path, re_path
from starlette.types import ASGIApp

from apps.live.media import FIELDS, serve_media
from apps.live.people import knowing_who
from apps.live.progress import ProgressConsumer
from apps.live.uploads import BodyLimit

MEDIA = rf"^media/(?P<id>[0-9]{{1,18}})/(?P<field>{'|'.join(FIELDS)})$"
SOCKETS = [path("ws/analyses/<int:id>/", ProgressConsumer.as_asgi(), name="progress-socket")]


def routes(pages: Any) -> ASGIApp:
    served: list[tuple[str, Any]] = [(MEDIA, knowing_who(serve_media)), ("", BodyLimit(pages))]
    by_protocol = {
        "http": URLRouter([re_path(*route) for route in served]),
        "websocket": AllowedHostsOriginValidator(knowing_who(URLRouter(SOCKETS))),
    }
    return cast("ASGIApp", ProtocolTypeRouter(by_protocol))
