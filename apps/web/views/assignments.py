from math import isfinite
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from apps.analyses import assigning
from apps.analyses.models import State
from apps.analyses.services import submit_take
from apps.analyses.stored import brief_of, reference_of
from apps.finger_tests.figures import beyond_reach
from apps.finger_tests.services import TESTS
from apps.progress.classes import grades, trouble_spots
from apps.progress.models import Summary
from apps.repertoire.access import (
    library_of,
    pupils_of,
    recordable_for,
    set_by,
    visible_assignments,
)
from apps.repertoire.models import Assignment, Kind
from apps.schools.access import classes_taught_by, members_in, taught_ids
from apps.takes.access import visible_takes
from apps.web.forms.work import AssignmentForm, CopyForm, TakeForm
from apps.web.pages import (
    Request,
    action,
    done,
    listed,
    number_in,
    paged,
    posted,
    render_in,
    submitted,
    valid,
)


def new(request: Request, id: int) -> HttpResponse:
    """Without `?piece=`, it asks which; with `?piece=0`, the work has none, and may be a test."""
    group = get_object_or_404(classes_taught_by(request.user), id=id)
    library = library_of(request.user).filter(school=group.school_id, analysis__state=State.DONE)
    if (chosen := number_in(request, "piece")) is None:
        found = library.filter(title__icontains=request.GET.get("find", "").replace("\0", ""))
        return render_in(
            group.school, request, "work/choose.html", group=group, pieces=paged(request, found)
        )
    piece = get_object_or_404(library, id=chosen) if chosen else None
    kind = next((kind for kind in Kind if kind == request.GET.get("kind")), Kind.MUSIC)
    title = piece.title if piece else "" if kind == Kind.MUSIC else kind.label
    form = AssignmentForm(*posted(request), pupils=members_in(group), initial={"title": title})
    if assignment := submitted(form, assigning.assign, piece=piece, school_class=group, kind=kind):
        return done(request, _("Assigned to %s.") % group, "assignment", assignment.id)
    too_wide = beyond_reach(Assignment(piece=piece, school_class=group))
    return render_in(
        group.school,
        request,
        "work/form.html",
        form=form,
        group=group,
        piece=piece,
        title=title,
        beyond_reach=too_wide,
    )


def edit(request: Request, id: int) -> HttpResponse:
    assignment = get_object_or_404(set_by(request.user), id=id)
    group = assignment.school_class
    form = AssignmentForm(
        *posted(request), pupils=members_in(group), initial=model_to_dict(assignment)
    )
    if submitted(form, assigning.change, assignment):
        return done(request, _("The work is changed."), "assignment", id)
    return render_in(
        group.school,
        request,
        "work/form.html",
        form=form,
        group=group,
        piece=assignment.piece,
        assignment=assignment,
        title=assignment.title,
    )


@action
def copy(request: Request, id: int) -> None:
    group = get_object_or_404(classes_taught_by(request.user), id=id)
    chosen = valid(CopyForm(*posted(request), assignments=group.assignments.order_by("id")))[
        "assignments"
    ]
    with transaction.atomic():
        copies = [assigning.copy(assignment) for assignment in chosen]
    messages.success(request, _("Pieces of work set again: %d.") % len(copies))


@action
def withdraw(request: Request, id: int) -> HttpResponse:
    assignment = get_object_or_404(set_by(request.user), id=id)
    assigning.withdraw(assignment)
    return done(request, _("The work is withdrawn."), "class", assignment.school_class_id)


def assignment(request: Request, id: int) -> HttpResponse:
    assignment = get_object_or_404(visible_assignments(request.user), id=id)
    teaches, players = (
        assignment.school_class_id in taught_ids(request.user),
        recordable_for(request.user, assignment),
    )
    form = TakeForm(
        *posted(request),
        pupil=players,
        recording=request.user.uploads.all(),
        initial={"pupil": number_in(request, "pupil")},
    )
    if take := submitted(form, submit_take, assignment=assignment, hand_in=teaches):
        return redirect("take", take.id)
    context: dict[str, Any] = {
        "assignment": assignment,
        "teaches": teaches,
        "players": players,
        "people": {player.id: player.person_id for player in players},
        "first_test": TESTS.get(assignment.kind, [None])[0],
        "form": form if any(player.can_be_recorded for player in players) else None,
        "without_consent": [player for player in players if not player.can_be_recorded],
        "takes": paged(request, listed(visible_takes(request.user).filter(assignment=assignment))),
    }
    if teaches:
        found = grades(Summary.objects.all(), [assignment])
        context["grades"] = [(pupil, found[pupil.person_id, id]) for pupil in pupils_of(assignment)]
        context["beyond_reach"] = beyond_reach(assignment)
        context["judged"], context["spots"] = trouble_spots(assignment)
    return render_in(
        assignment.school_class.school,
        request,
        "work/assignment.html",
        **context,
        **_part(assignment),
    )


def _part(assignment: Assignment) -> dict[str, Any]:
    """The seconds of the reference to loop, and the beats in a bar to count in."""
    if not assignment.piece:
        return {}
    reference = reference_of(assignment.piece)
    brief = brief_of(assignment, reference)
    beats = max((len(mark.beats) - 1 for mark in reference.landmarks[:3]), default=0)
    return {
        "reference": assignment.piece.analysis,
        "start": brief.start,
        "end": brief.end if isfinite(brief.end) else reference.duration,
        "beats": beats if beats > 1 else 4,
    }
