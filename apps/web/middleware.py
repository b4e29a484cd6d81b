from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; font-src data:; "
    "frame-ancestors 'none'; base-uri 'none'"
)


class PrivatePages(MiddlewareMixin):
    """Pages load nothing from elsewhere, and a shared computer keeps no copy of them."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.setdefault("Content-Security-Policy", POLICY)
        response.setdefault("Cache-Control", "private, no-store")
        return response
