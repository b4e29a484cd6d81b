from typing import Any

from django.contrib import messages
from django.forms import model_to_dict
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from apps.analyses.services import set_baseline
from apps.analyses.stored import performance_of
from apps.files.services import on_disk
from apps.privacy.audit import note_watching
from apps.privacy.erasing import can_be_discarded, discard_take
from apps.reviews import services as reviews
from apps.schools.access import taught_ids
from apps.takes import services as takes
from apps.takes.access import own_takes, queue_of, takes_to_review, visible_takes
from apps.takes.models import Take
from apps.web.forms.work import CommentForm, MomentForm, PostureForm, ReviewForm, RulingForm
from apps.web.pages import Request, action, done, posted, render_in, submitted, valid
from apps.web.results import result_context
from ml.pipeline import stills
from ml.pipeline.reports import joints_report
from ml.types import Sight


def take(request: Request, id: int) -> HttpResponse:
    take = get_object_or_404(
        visible_takes(request.user).select_related("analysis", "review__teacher"), id=id
    )
    if take.test and not take.handed_in:
        return redirect("finger-test", take.member().get().id, take.test)
    form, piece = None, take.assignment.piece
    if take.school_class_id in taught_ids(request.user):
        review = getattr(take, "review", None)
        form = ReviewForm(*posted(request), initial=review and model_to_dict(review))
        if submitted(form, reviews.review_take, take=take, teacher=request.user):
            return _after_reviewing(request, take)
    return render_in(
        take.school_class.school,
        request,
        "takes/take.html",
        take=take,
        analysis=take.analysis,
        reference=piece and piece.analysis,
        form=form,
        may_discard=not form and can_be_discarded(take),
        posture_form=PostureForm(),
        waiting=form and queue_of(request.user).count(),
        comments=take.comments.filter(reply_to=None)
        .select_related("author")
        .prefetch_related("replies__author"),
        **result_context(take),
    )


def _after_reviewing(request: Request, take: Take) -> HttpResponse:
    if not request.POST.get("outcome"):
        return done(request, _("Your review is saved."), "take", take.id)
    if following := queue_of(request.user).first():
        return done(
            request, _("Saved for %s. Here is the next.") % take.pupil, "take", following.id
        )
    return done(request, _("Saved for %s. That was the last.") % take.pupil, "queue")


@action
def hand_in(request: Request, id: int) -> None:
    takes.hand_in(get_object_or_404(own_takes(request.user), id=id))
    messages.success(request, _("Handed in."))


@action
def discard(request: Request, id: int) -> HttpResponse:
    take = get_object_or_404(own_takes(request.user), id=id)
    discard_take(take)
    return done(request, _("That try is deleted."), "assignment", take.assignment_id)


@action
def comment(request: Request, id: int) -> None:
    take = get_object_or_404(visible_takes(request.user), id=id)
    reviews.add_comment(
        take=take,
        author=request.user,
        **valid(CommentForm(*posted(request), reply_to=take.comments.all())),
    )


@action
def rule(request: Request, id: int) -> None:
    take = get_object_or_404(visible_takes(request.user), id=id)
    reviews.rule(take=take, author=request.user, **valid(RulingForm(*posted(request))))


@action
def baseline(request: Request, id: int) -> None:
    take = get_object_or_404(takes_to_review(request.user), id=id)
    set_baseline(take, is_baseline=not take.baseline)


def still(request: Request, id: int) -> HttpResponse:
    """Of one hand, with its joints drawn; or, with no `hand`, the bare frame."""
    take = get_object_or_404(visible_takes(request.user), id=id)
    sight, time, hand = _moment(request, take)
    note_watching(request.user, take)
    with on_disk(take.analysis.playable) as video:
        picture = (
            stills.close_up(video, sight, time, hand)
            if hand
            else stills.frame_seen_at(video, sight, time)[0].picture
        )
    return HttpResponse(stills.as_jpeg(picture), "image/jpeg")


def joints(request: Request, id: int) -> HttpResponse:
    take = get_object_or_404(takes_to_review(request.user), id=id)
    sight, time, _hand = _moment(request, take)
    frame = joints_report(sight, time)
    moved = dict(take.joint_corrections.values_list("row", "moved"))
    frame["hands"] = [hand | {"moved": moved.get(hand["row"], {})} for hand in frame["hands"]]
    return render_in(take.school_class.school, request, "takes/joints.html", take=take, frame=frame)


def _moment(request: Request, take: Take) -> tuple[Sight, float, Any]:
    form = MomentForm(request.GET)
    if not (
        form.is_valid() and take.analysis.hands and (sight := performance_of(take.analysis).sight)
    ):
        raise Http404
    return sight, form.cleaned_data["time"], form.cleaned_data["hand"]
