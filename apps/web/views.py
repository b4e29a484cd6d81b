from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db import connection
from django.db.models import Count, OuterRef, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.accounts.models import User
from apps.analyses import services
from apps.analyses.models import Analysis, State
from apps.repertoire.access import assignments_of, library_of
from apps.reviews.services import review_take
from apps.schools.access import classes_taught_by, schools_taught_in, teaches
from apps.schools.models import Role
from apps.takes.access import takes_to_review, visible_takes
from apps.takes.models import Take
from apps.web.forms import AssignmentForm, PieceForm, ReviewForm, TakeForm, submitted
from apps.web.results import result_context

PAGE = 30


@login_not_required
def health(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    return HttpResponse("ok", "text/plain")


def home(request: HttpRequest) -> HttpResponse:
    user = _user(request)
    # The few rows that are shown are chosen first, and only they are joined and counted.
    failed = Analysis.objects.filter(state=State.FAILED, piece=None).values("take")
    waiting = takes_to_review(user).filter(review=None).exclude(id__in=failed)
    takes = Take.objects.filter(assignment=OuterRef("id")).values("assignment")
    assigned = assignments_of(user, Role.TEACHER).annotate(
        take_count=takes.annotate(count=Count("id")).values("count")
    )
    context = {
        "to_practise": assignments_of(user, Role.PUPIL),
        "is_teacher": classes_taught_by(user).exists(),
        "to_review": _listed(Take.objects.filter(id__in=waiting.values("id")[:10])),
        "assigned": _page(request, assigned),
    }
    return render(request, "home.html", context)


def library(request: HttpRequest) -> HttpResponse:
    user = _user(request)
    if not (schools := schools_taught_in(user)):
        raise Http404
    form = PieceForm(*_posted(request), schools=schools)
    if added := submitted(form, services.add_piece):
        return redirect("piece", added.id)
    return render(
        request,
        "library.html",
        {"form": form, "pieces": _page(request, library_of(user).select_related("analysis"))},
    )


def piece(request: HttpRequest, id: int) -> HttpResponse:
    user = _user(request)
    piece = get_object_or_404(library_of(user), id=id)
    form = AssignmentForm(
        *_posted(request), classes=classes_taught_by(user).filter(school=piece.school_id)
    )
    if assigned := submitted(form, services.assign, piece=piece):
        messages.success(request, f"Assigned to {assigned.school_class}.")
        return redirect("assignment", assigned.id)
    return render(request, "piece.html", {"piece": piece, "analysis": piece.analysis, "form": form})


@require_POST
def remove_piece(request: HttpRequest, id: int) -> HttpResponse:
    services.remove_unusable_piece(
        get_object_or_404(library_of(_user(request)), id=id, analysis__state=State.FAILED)
    )
    return redirect("library")


def assignment(request: HttpRequest, id: int) -> HttpResponse:
    user = _user(request)
    assignment = get_object_or_404(assignments_of(user), id=id)
    form = None if teaches(user, assignment.school_class) else TakeForm(*_posted(request))
    if form and (sent := submitted(form, services.submit_take, pupil=user, assignment=assignment)):
        return redirect("take", sent.id)
    takes = _page(request, _listed(visible_takes(user).filter(assignment=assignment)))
    return render(
        request,
        "assignment.html",
        {
            "assignment": assignment,
            "reference": assignment.piece.analysis,
            "form": form,
            "takes": takes,
        },
    )


def take(request: HttpRequest, id: int) -> HttpResponse:
    user = _user(request)
    related = (
        "analysis",
        "review__teacher",
        "pupil",
        "assignment__piece__analysis",
        "assignment__school_class",
    )
    take = get_object_or_404(visible_takes(user).select_related(*related), id=id)
    form = None
    if teaches(user, take.assignment.school_class):
        form = ReviewForm(*_posted(request), review=getattr(take, "review", None))
        if submitted(form, review_take, take=take, teacher=user):
            messages.success(request, "Your review is saved.")
            return redirect("take", take.id)
    context = {
        "take": take,
        "analysis": take.analysis,
        "reference": take.assignment.piece.analysis,
        "form": form,
    }
    return render(request, "take.html", context | result_context(take))


def _user(request: HttpRequest) -> User:
    return cast("User", request.user)


def _posted(request: HttpRequest) -> tuple[Any, ...]:
    return (request.POST, request.FILES) if request.method == "POST" else ()


def _page(request: HttpRequest, rows: QuerySet) -> object:
    return Paginator(rows, PAGE).get_page(request.GET.get("page"))


def _listed(takes: QuerySet[Take]) -> QuerySet[Take]:
    return takes.select_related("analysis", "review", "pupil", "assignment__piece").defer(
        "analysis__result"
    )
