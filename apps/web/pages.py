"""What all the pages do alike."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from apps.accounts.models import User
from apps.progress.periods import Period, period_of
from apps.schools.models import School

PAGE = 30


class Request(HttpRequest):
    """Past the middleware that turns strangers away."""

    user: User


def posted(request: HttpRequest, name: str | None = None) -> tuple[Any, Any]:
    """A form's data. On a page with several, only the one whose button has that name gets any."""
    is_ours = request.method == "POST" and (not name or name in request.POST)
    return (request.POST, request.FILES) if is_ours else (None, None)


def submitted(form: forms.BaseForm, service: Callable[..., Any], *given: Any, **more: Any) -> Any:
    """Calls the service with a valid form's fields. Its refusals become the form's errors."""
    try:
        return service(*given, **form.cleaned_data, **more) if form.is_valid() else None
    except ValidationError as error:
        form.add_error(None, error.messages)
        return None


def valid(form: forms.BaseForm) -> dict[str, Any]:
    if not form.is_valid():
        raise ValidationError([str(text) for errors in form.errors.values() for text in errors])
    return form.cleaned_data


def action(view: Callable[..., HttpResponse | None]) -> Callable[..., HttpResponse]:
    """A button's view. It goes back to its page, which shows any refusal."""

    @require_POST
    @wraps(view)
    def act(request: HttpRequest, **route: Any) -> HttpResponse:
        try:
            if response := view(request, **route):
                return response
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
        page = request.headers.get("Referer", "")
        return redirect(
            page if url_has_allowed_host_and_scheme(page, request.get_host()) else "home"
        )

    return act


def done(request: HttpRequest, message: str, page: str, *route: Any) -> HttpResponse:
    messages.success(request, message)
    return redirect(page, *route)


def refusal(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": reason}, status=status)
    return render(request, "refused.html", {"reason": reason}, status=status)


def render_in(school: School, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    with timezone.override(school.zone):
        return render(request, template, context | {"school": school})


def paged(request: HttpRequest, rows: QuerySet | list[Any]) -> Page:
    return Paginator(rows, PAGE).get_page(request.GET.get("page"))


def number_in(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 10 else None


def chosen_period(request: HttpRequest, school: School) -> Period:
    return period_of(school, number_in(request, "term"))


def listed(takes: QuerySet) -> QuerySet:
    """With what a row in a list of takes shows."""
    return takes.select_related("summary", "analysis").defer("analysis__result")
