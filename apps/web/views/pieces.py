from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from apps.analyses import pieces
from apps.repertoire.access import library_of
from apps.schools.access import classes_taught_by, schools_taught_in
from apps.web.forms.pieces import PerformanceForm, PieceForm, ScaleForm, SheetForm, TrimForm
from apps.web.pages import Request, action, done, paged, posted, render_in, submitted, valid
from ml.judging.wording import NOTE_NAMES


def library(request: Request) -> HttpResponse:
    if not (schools := schools_taught_in(request.user)):
        raise Http404
    form = PieceForm(
        *posted(request, "title"), school=schools, recording=request.user.uploads.all()
    )
    scale_form = ScaleForm(*posted(request, "scale-key"), prefix="scale", school=schools)
    if added := submitted(form, pieces.add_piece) or submitted(scale_form, pieces.add_scale):
        return redirect("piece", added.id)
    found = library_of(request.user).filter(
        original=None, title__icontains=request.GET.get("find", "").replace("\0", "")
    )
    rows = paged(request, found.select_related("analysis").defer("analysis__result"))
    return render(
        request, "pieces/library.html", {"form": form, "scale_form": scale_form, "pieces": rows}
    )


def piece(request: Request, id: int) -> HttpResponse:
    piece = get_object_or_404(library_of(request.user), id=id)
    form = PerformanceForm(
        *posted(request),
        recording=request.user.uploads.all(),
        initial={"title": _("%s, slowly") % piece},
    )
    if added := submitted(form, pieces.add_piece, school=piece.school, original=piece):
        return redirect("piece", added.id)
    first = piece.original_id or piece.id
    return render_in(
        piece.school,
        request,
        "pieces/piece.html",
        piece=piece,
        analysis=piece.analysis,
        is_assigned=piece.assignments.exists(),
        others=piece.school.pieces.filter(Q(id=first) | Q(original=first)).exclude(id=piece.id),
        classes=classes_taught_by(request.user).filter(school=piece.school_id, is_closed=False),
        performance_form=form,
        sheet_form=SheetForm(),
        trim_form=TrimForm(),
        note_names=NOTE_NAMES,
    )


@action
def attach_sheet(request: Request, id: int) -> None:
    piece = get_object_or_404(library_of(request.user), id=id)
    pieces.attach_sheet(piece=piece, **valid(SheetForm(*posted(request))))


@action
def trim(request: Request, id: int) -> None:
    piece = get_object_or_404(library_of(request.user), id=id)
    pieces.trim(piece=piece, **valid(TrimForm(*posted(request))))


@action
def remove(request: Request, id: int) -> HttpResponse:
    pieces.remove_piece(get_object_or_404(library_of(request.user), id=id))
    return done(request, _("The piece is removed."), "library")
