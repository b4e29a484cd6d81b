from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from apps.schools.access import usual_zone

POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; font-src data:; media-src 'self' blob:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'self'"
)


class PrivatePages(MiddlewareMixin):
    """Pages load nothing from elsewhere, and a shared computer keeps no copy of them."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.setdefault("Content-Security-Policy", POLICY)
        response.setdefault("Cache-Control", "private, no-store")
        return response


class SchoolTime(MiddlewareMixin):
    """For pages that aren't about one school."""

    def process_request(self, request: HttpRequest) -> None:
        timezone.deactivate()
        if request.user.is_authenticated:
            timezone.activate(usual_zone(request.user))
