from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header

from apps.accounts.models import User
from apps.progress.exports import as_csv
from apps.web.pages import Request, chosen_period


def export(
    request: Request,
    id: int,
    table: str,
    *,
    visible: Callable[[User], QuerySet],
    tables: dict[str, Any],
) -> HttpResponse:
    subject = get_object_or_404(visible(request.user), id=id)
    if table not in tables:
        raise Http404
    rows = tables[table](subject, chosen_period(request, getattr(subject, "school", subject)))
    saved_as = {"Content-Disposition": content_disposition_header(True, f"{table}.csv")}
    return HttpResponse(as_csv(rows), "text/csv; charset=utf-8", headers=saved_as)
