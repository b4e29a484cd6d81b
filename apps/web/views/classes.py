from datetime import timedelta

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from apps.progress import classes, schools
from apps.progress.models import STANDINGS
from apps.schools import children
from apps.schools.access import classes_run_by, managed_classes, members_in, taught_ids
from apps.schools.models import Role
from apps.schools.services import saved
from apps.web.forms.school import CardsForm, ClassForm, NamesForm
from apps.web.forms.work import CopyForm
from apps.web.pages import Request, action, chosen_period, posted, render_in, valid

# Last week's work was set within this long.
LATELY = timedelta(days=13)


def school_class(request: Request, id: int) -> HttpResponse:
    group = get_object_or_404(managed_classes(request.user), id=id)
    period = chosen_period(request, group.school)
    assignments, rows = classes.gradebook(group, period)
    (trend,) = schools.trends([group], period)
    teaches = id in taught_ids(request.user)
    lately = group.assignments.filter(created__gt=timezone.now() - LATELY)
    return render_in(
        group.school,
        request,
        "classes/class.html",
        group=group,
        period=period,
        teaches=teaches,
        assignments=assignments[::-1],
        rows=[(pupil, _cells(grades[::-1], can_open=teaches)) for pupil, grades in rows],
        scores=trend.scores,
        minutes=[week.minutes for week in trend.weekly],
        stopped=classes.stopped_practising(managed_classes(request.user).filter(id=id)),
        copy_form=CopyForm(assignments=lately, initial={"assignments": lately}) if lately else None,
    )


def _cells(grades: list[classes.Grade], *, can_open: bool) -> SafeString:
    """A gradebook has so many that a template's loop would take most of the page's time."""
    labels, under = (
        {name: str(label) for name, label in STANDINGS.items()},
        _("under the pass mark"),
    )

    def cell(grade: classes.Grade) -> SafeString:
        score = "" if grade.score is None else round(grade.score)
        words = labels[grade.standing] + f", {under}" * grade.is_under_pass_mark
        if can_open and grade.take:
            return format_html(
                '<a href="/takes/{}/"><b>{}</b><small>{}</small></a>', grade.take, score, words
            )
        return format_html("<b>{}</b><small>{}</small>", score, words)

    return format_html_join("", "<td>{}</td>", ((cell(grade),) for grade in grades))


def register(request: Request, id: int) -> HttpResponse:
    group = get_object_or_404(managed_classes(request.user), id=id)
    pupils = members_in(group)
    without_a_card = [pupil.id for pupil in pupils if not pupil.person.has_usable_password()]
    return render_in(
        group.school,
        request,
        "classes/register.html",
        teaches=id in taught_ids(request.user),
        group=group,
        pupils=pupils,
        teachers=members_in(group, Role.TEACHER),
        names_form=NamesForm(),
        cards_form=CardsForm(
            pupils=pupils.filter(person__email=""), initial={"pupils": without_a_card}
        ),
        class_form=classes_run_by(request.user).filter(id=id).exists()
        and ClassForm(initial=vars(group)),
    )


@action
def add_pupils(request: Request, id: int) -> None:
    group = get_object_or_404(managed_classes(request.user), id=id)
    added = children.add_pupils(school_class=group, **valid(NamesForm(*posted(request))))
    messages.success(request, _("Pupils added: %d. Now print their sign-in cards.") % len(added))


@action
def cards(request: Request, id: int) -> HttpResponse:
    group = get_object_or_404(managed_classes(request.user), id=id)
    made = children.make_cards(
        valid(CardsForm(*posted(request), pupils=members_in(group)))["pupils"]
    )
    return render_in(group.school, request, "classes/cards.html", group=group, cards=made)


@action
def change(request: Request, id: int) -> None:
    saved(
        get_object_or_404(classes_run_by(request.user), id=id), **valid(ClassForm(*posted(request)))
    )
    messages.success(request, _("The class is changed."))
