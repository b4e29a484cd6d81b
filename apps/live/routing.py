from typing import Any, cast

from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import AllowedHostsOriginValidator, WebsocketDenier
from django.urls import path, re_path
from starlette.types import ASGIApp

from apps.live.media import FIELDS, serve_media
from apps.live.people import knowing_who
from apps.live.practice import PracticeSocket
from apps.live.progress import ProgressSocket
from apps.live.uploads import BodyLimit
from apps.live.watching import WatchingSocket

MEDIA = rf"^media/(?P<id>[0-9]{{1,18}})/(?P<field>{'|'.join(FIELDS)})$"
_SOCKETS: dict[str, tuple[str, Any]] = {
    "progress": ("ws/analyses/<int:id>/", ProgressSocket),
    "practice": ("ws/assignments/<int:assignment>/live/<int:pupil>/<uuid:id>/", PracticeSocket),
    "grid": ("ws/classes/<int:id>/live/", WatchingSocket),
    "close-up": ("ws/classes/<int:id>/live/<int:pupil>/", WatchingSocket),
}
SOCKETS = [path(route, socket.as_asgi(), name=name) for name, (route, socket) in _SOCKETS.items()]


def routes(pages: Any) -> ASGIApp:
    served: list[tuple[str, Any]] = [(MEDIA, knowing_who(serve_media)), ("", BodyLimit(pages))]
    sockets = URLRouter([*SOCKETS, re_path("", WebsocketDenier.as_asgi())])
    by_protocol = {
        "http": URLRouter([re_path(*route) for route in served]),
        "websocket": AllowedHostsOriginValidator(knowing_who(sockets)),
    }
    return cast("ASGIApp", ProtocolTypeRouter(by_protocol))
