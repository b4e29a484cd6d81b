from uuid import uuid4

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from apps.repertoire.access import practisable
from apps.schools.access import classes_taught_by, members_in
from apps.web.pages import Request, number_in, render_in
from ml.seeing.skeleton import CHAINS


def practice(request: Request, id: int, pupil: int) -> HttpResponse:
    if not (allowed := practisable(request.user, id, pupil)):
        raise Http404
    assignment, player = allowed
    return render_in(
        player.school,
        request,
        "live/practice.html",
        assignment=assignment,
        pupil=player,
        reference=assignment.piece and assignment.piece.analysis,
        socket=f"/ws/assignments/{id}/live/{pupil}/{uuid4()}/",
        chains=CHAINS.tolist(),
    )


def watch(request: Request, id: int) -> HttpResponse:
    """The whole class, or with `?pupil=` one of them."""
    group = get_object_or_404(classes_taught_by(request.user), id=id)
    chosen = number_in(request, "pupil")
    pupil = get_object_or_404(members_in(group), id=chosen) if chosen else None
    return render_in(
        group.school,
        request,
        "live/watch.html",
        group=group,
        pupil=pupil,
        socket=f"/ws/classes/{id}/live/" + (f"{pupil.id}/" if pupil else ""),
        chains=CHAINS.tolist(),
    )
