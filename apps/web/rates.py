"""Limits on how often anyone may ask. Each web process counts for itself."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from limits import RateLimitItemPerHour, RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter

from apps.web.pages import refusal

# From one address, which a whole school may share. Each name has a lower limit of its own.
WRONG_SIGN_INS = RateLimitItemPerMinute(100, 15)
RESET_MAILS = RateLimitItemPerHour(20)
SIGN_INS = ("sign-in", "class-sign-in")
limiter = FixedWindowRateLimiter(MemoryStorage())


class RateLimits(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        address, form = request.META.get("REMOTE_ADDR", ""), _form(request)
        who = str(request.user.pk or address)
        if not limiter.hit(RateLimitItemPerMinute(settings.REQUESTS_A_MINUTE), who):
            return _wait(request, 1)
        if form in SIGN_INS and not limiter.test(WRONG_SIGN_INS, address):
            return _wait(request, 15)
        if form == "reset" and not limiter.hit(RESET_MAILS, address):
            return _wait(request, 60)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if _form(request) in SIGN_INS and response.status_code == 200:
            limiter.hit(WRONG_SIGN_INS, request.META.get("REMOTE_ADDR", ""))
        return response


def _form(request: HttpRequest) -> str | None:
    route = request.resolver_match
    return route.url_name if route and request.method == "POST" else None


def _wait(request: HttpRequest, minutes: int) -> HttpResponse:
    response = refusal(request, _("That was too many tries. Please wait %d min.") % minutes, 429)
    response["Retry-After"] = 60 * minutes
    return response
