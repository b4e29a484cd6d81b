import errno
import time

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from apps.files.services import DISK_FULL
from apps.operations.metrics import REQUEST_SECONDS
from apps.schools.access import usual_zone
from apps.web.pages import refusal

POLICY = (
    "default-src 'self'; font-src data:; media-src 'self' blob:; object-src 'none'; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
)


class PrivatePages(MiddlewareMixin):
    """Pages load nothing from elsewhere, and a shared computer keeps no copy of them."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.setdefault("Content-Security-Policy", POLICY)
        response.setdefault("Cache-Control", "private, no-store")
        response.setdefault(
            "Permissions-Policy", "camera=(self), microphone=(self), geolocation=()"
        )
        return response


class Troubles(MiddlewareMixin):
    """Times each request, and says so when the disk is full."""

    def process_request(self, request: HttpRequest) -> None:
        request.META["began"] = time.perf_counter()

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        is_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
        return refusal(request, str(DISK_FULL), 507) if is_full else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        seconds = time.perf_counter() - request.META["began"]
        REQUEST_SECONDS.labels(f"{response.status_code // 100}xx").observe(seconds)
        return response


class Visitor(MiddlewareMixin):
    """Their time zone, for pages that aren't about one school, and a memory of their access."""

    def process_request(self, request: HttpRequest) -> None:
        timezone.deactivate()
        if request.user.is_authenticated:
            request.user.remembered = {} if request.method == "GET" else None
            timezone.activate(usual_zone(request.user))
