"""Finger tests: taking them, and a pupil's, a class's and a school's results."""

from collections.abc import Iterable
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _

from apps.finger_tests import figures, services
from apps.finger_tests.access import testable_pupils
from apps.schools.access import (
    managed_classes,
    schools_run_by,
    taught_ids,
    taught_pupils,
    visible_pupils,
)
from apps.takes.access import visible_takes
from apps.web.forms.fingers import SpansForm, TryForm
from apps.web.pages import Request, action, done, posted, render_in, submitted, valid
from ml.judging.dexterity import FINGERS
from ml.judging.span import INTERVALS, PAIRS

# In the picture of two hands, each finger's middle and top, from the left hand's thumb outwards.
DRAWN = ((142, 78), (110, 22), (80, 8), (50, 20), (20, 48))
PICTURE_WIDTH = 340


def take_test(request: Request, id: int, test: str) -> HttpResponse:
    pupil = get_object_or_404(testable_pupils(request.user), id=id)
    if test not in (tests := services.TESTS[services.kind_of(test)]):
        raise Http404
    form = TryForm(*posted(request))
    if submitted(form, services.submit_try, pupil=pupil, sender=request.user, test=test):
        return redirect("finger-test", id, test)
    tries = visible_takes(request.user).filter(
        pupil=pupil.person_id, school_class__school=pupil.school_id, test=test
    )
    latest = tries.select_related("analysis").first()
    found = (latest and latest.analysis.measurement) or {}
    measured = set(pupil.measurements.filter(is_latest=True).values_list("test", flat=True))
    return render_in(
        pupil.school,
        request,
        "fingers/test.html",
        pupil=pupil,
        test=test,
        kind=services.kind_of(test),
        steps=[(name, name in measured) for name in tests],
        following=next(iter(tests[tests.index(test) + 1 :]), None),
        fingers=_drawn(
            {"name": name, "is_chosen": name[0] == test[0] and name[1] in test} for name in FINGERS
        ),
        form=form,
        latest=latest,
        analysis=latest and latest.analysis,
        found=found,
        score=found.get("milliseconds")
        and figures.norms_of(pupil.school).score(found["milliseconds"]),
        interval=found.get("semitones") and INTERVALS[found["semitones"]],
    )


def hands(request: Request, id: int) -> HttpResponse:
    pupil = get_object_or_404(visible_pupils(request.user), id=id)
    fingers = figures.fingers_of(pupil)
    form = taught_pupils(request.user).filter(id=id).exists() and SpansForm(initial=pupil.spans)
    cells = {
        pair: form[pair] if form else INTERVALS[pupil.spans[pair]] if pair in pupil.spans else ""
        for pair in PAIRS
    }
    return render_in(
        pupil.school,
        request,
        "fingers/hands.html",
        pupil=pupil,
        can_test=testable_pupils(request.user).filter(id=id).exists(),
        fingers=_drawn(
            {"name": finger.name, "score": finger.tries[-1][2] if finger.tries else None}
            for finger in fingers
        ),
        changes=[
            (finger, [score for *_rest, score in finger.tries[-20:]])
            for finger in fingers
            if finger.tries
        ],
        form=form,
        spans=[(pair[1:], cells[pair], cells["R" + pair[1:]]) for pair in PAIRS if pair[0] == "L"],
    )


@action
def type_spans(request: Request, id: int) -> HttpResponse:
    pupil = get_object_or_404(taught_pupils(request.user), id=id)
    services.type_spans(pupil=pupil, teacher=request.user, **valid(SpansForm(*posted(request))))
    return done(request, _("Saved."), "hands", id)


def of_a_class(request: Request, id: int) -> HttpResponse:
    group = get_object_or_404(managed_classes(request.user), id=id)
    values, norms = figures.latest_in(group), figures.norms_of(group.school)
    return render_in(
        group.school,
        request,
        "fingers/class.html",
        teaches=id in taught_ids(request.user),
        group=group,
        bands=figures.BANDS,
        fingers=[
            (one, norms.score(one.mean), figures.distribution(values[one.name], norms))
            for one in figures.spreads(values, FINGERS)
        ],
        pairs=[
            (one, INTERVALS[one.least], INTERVALS[one.most])
            for one in figures.spreads(values, PAIRS)
        ],
    )


def norms(request: Request, id: int) -> HttpResponse:
    school = get_object_or_404(schools_run_by(request.user), id=id)
    return render_in(
        school,
        request,
        "fingers/norms.html",
        norms=figures.norms_of(school),
        fit=figures.fitted_norms(school),
        fewest=figures.FEWEST_PUPILS,
    )


@action
def choose_norms(request: Request, id: int) -> None:
    services.choose_norms(
        school=get_object_or_404(schools_run_by(request.user), id=id), own="own" in request.POST
    )


def _drawn(fingers: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    places = [*DRAWN, *((PICTURE_WIDTH - x, top) for x, top in DRAWN)]
    return [
        finger
        | {
            "x": x,
            "top": top,
            "band": sum((finger.get("score") or 0) >= edge for edge in (60, 75, 90)),
        }
        for finger, (x, top) in zip(fingers, places, strict=True)
    ]
