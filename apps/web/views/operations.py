from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from apps.analyses import services
from apps.analyses.models import OUR_FAULTS, Analysis
from apps.operations.health import works
from apps.operations.jobs import UNDONE, jobs_run_by
from apps.schools.access import schools_run_by
from apps.web.pages import Request, action, number_in, paged


@login_not_required
def health(request: HttpRequest, parts: list[str]) -> HttpResponse:
    if failing := [part for part in parts if not works(part)]:
        return HttpResponse(f"not working: {', '.join(failing)}", "text/plain", 503)
    return HttpResponse("ok", "text/plain")


def jobs(request: Request) -> HttpResponse:
    if not (request.user.is_superuser or schools_run_by(request.user)):
        raise Http404
    found = jobs_run_by(request.user)
    counts = dict(found.values_list("state").annotate(Count("id")))
    listed = found.defer("result").select_related(
        "piece__school", "take__assignment", "take__school_class__school"
    )
    context = {
        "counts": {state.value: counts.get(state, 0) for state in UNDONE},
        "can_retry": found.filter(error__in=OUR_FAULTS).exists(),
        "jobs": paged(request, listed.order_by("-state", "-id")),
    }
    return render(request, "jobs.html", context)


@action
def retry(request: Request) -> None:
    """One job with `?job=`, or else all that can be."""
    found = jobs_run_by(request.user)
    if chosen := number_in(request, "job"):
        found = found.filter(id=chosen)
    if not (ids := list(found.values_list("id", flat=True))):
        raise Http404
    services.retry(Analysis.objects.filter(id__in=ids))
    messages.success(request, _("Back in the queue."))
