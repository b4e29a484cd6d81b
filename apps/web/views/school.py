"""An admin's dashboard, terms, classes, settings and models."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from apps.labels.coco import labelled_takes
from apps.labels.services import switch_weights
from apps.progress import schools
from apps.schools import services
from apps.schools.access import school_ids, schools_run_by
from apps.schools.models import Role, Term
from apps.web.forms.school import NewClassForm, SchoolForm, TermForm, WeightsForm
from apps.web.pages import (
    Request,
    action,
    chosen_period,
    done,
    paged,
    posted,
    render_in,
    submitted,
    valid,
)


def dashboard(request: Request, id: int) -> HttpResponse:
    school = get_object_or_404(schools_run_by(request.user), id=id)
    period, page = (
        chosen_period(request, school),
        paged(request, school.classes.order_by("is_closed", "name")),
    )
    terms, by_term = schools.by_term(school, list(page))
    weekly = schools.whole_school(school, period)
    return render_in(
        school,
        request,
        "school/dashboard.html",
        period=period,
        page=page,
        terms=terms,
        rows=[
            (trend, by_term[trend.school_class.id]) for trend in schools.trends(list(page), period)
        ],
        scores=[week.score for week in weekly],
        minutes=[week.minutes for week in weekly],
    )


def slipping(request: Request, id: int) -> HttpResponse:
    school = get_object_or_404(schools_run_by(request.user), id=id)
    return render_in(
        school, request, "school/slipping.html", slips=paged(request, schools.slipping(school))
    )


def settings(request: Request, id: int) -> HttpResponse:
    school = get_object_or_404(schools_run_by(request.user), id=id)
    teachers = school.memberships.filter(role=Role.TEACHER, has_left=False).select_related("person")
    themself = teachers.filter(person=request.user).first()
    forms = {
        "class_form": NewClassForm(
            *posted(request, "class-name"),
            prefix="class",
            teacher=teachers,
            initial={"teacher": themself},
        ),
        "term_form": TermForm(*posted(request, "term-name"), prefix="term"),
        "school_form": SchoolForm(*posted(request, "time_zone"), initial=vars(school).copy()),
    }
    if group := submitted(forms["class_form"], services.add_class, school=school):
        return done(request, _("The class is added. Now add its pupils."), "register", group.id)
    if submitted(forms["term_form"], services.save_term, Term(school=school)) or submitted(
        forms["school_form"], services.saved, school
    ):
        return done(request, _("Saved."), "school-settings", id)
    school.refresh_from_db()
    return render_in(school, request, "school/settings.html", **forms)


def term(request: Request, id: int) -> HttpResponse:
    term = get_object_or_404(Term, school__in=school_ids(request.user, Role.ADMIN), id=id)
    form = TermForm(*posted(request, "name"), initial=vars(term).copy())
    if ("remove" in request.POST and term.delete()) or submitted(form, services.save_term, term):
        return done(request, _("Saved."), "school-settings", term.school_id)
    return render_in(term.school, request, "school/term.html", form=form)


def models(request: Request, id: int) -> HttpResponse:
    school = get_object_or_404(schools_run_by(request.user), id=id)
    return render_in(school, request, "school/models.html", labelled=labelled_takes(school).count())


@action
def switch(request: Request, id: int) -> None:
    school = get_object_or_404(schools_run_by(request.user), id=id)
    switch_weights(
        school=school, **valid(WeightsForm(*posted(request), weights=school.tuned_weights.all()))
    )
    messages.success(request, _("New uploads will be analysed with those weights."))
