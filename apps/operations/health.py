import logging
from collections.abc import Callable

from django.conf import settings
from django.core.files.storage import default_storage
from redis import Redis

from apps.files.services import check_room
from apps.schools.models import School

log = logging.getLogger(__name__)


def _ping_redis() -> None:
    if settings.REDIS_URL:
        with Redis.from_url(
            settings.REDIS_URL, socket_timeout=2, socket_connect_timeout=2
        ) as redis:
            redis.ping()


CHECKS: dict[str, Callable[[], object]] = {
    "database": lambda: School.objects.exists(),
    "queue": _ping_redis,
    "storage": lambda: default_storage.listdir("weights" if settings.S3_URL else ""),
    "disk": lambda: check_room(0),
}


def works(part: str) -> bool:
    try:
        CHECKS[part]()
    except Exception as error:
        log.warning("The %s isn't working: %s", part, error)
        return False
    return True
