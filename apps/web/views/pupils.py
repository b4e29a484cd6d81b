from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from apps.privacy.access import pupils_to_export
from apps.progress.pupils import history, work_of
from apps.reviews.models import Review
from apps.schools.access import pupils_to_consent_for, visible_pupils
from apps.schools.services import give_consent
from apps.takes.access import visible_takes
from apps.web.forms.school import ConsentForm
from apps.web.pages import (
    Request,
    action,
    chosen_period,
    listed,
    number_in,
    posted,
    render_in,
    valid,
)
from apps.web.results import TITLES
from ml.judging.wording import KINDS

LATEST_TRIES = 8


def pupil(request: Request, id: int, template: str = "pupils/history.html") -> HttpResponse:
    pupil = get_object_or_404(visible_pupils(request.user), id=id)
    period, piece = chosen_period(request, pupil.school), number_in(request, "piece")
    found, work = history(pupil, period, piece=piece), work_of(pupil, period)
    reviews = Review.objects.filter(take__in=[grade.take for _work, grade in work if grade.take])
    comments = dict(reviews.values_list("take", "comment"))
    takes = visible_takes(request.user).filter(
        pupil=pupil.person_id, school_class__school=pupil.school_id
    )
    return render_in(
        pupil.school,
        request,
        template,
        pupil=pupil,
        period=period,
        piece=piece,
        history=found,
        minutes=round(sum(found.minutes)),
        charts=[(TITLES[name], scores) for name, scores in found.scores.items()],
        fixed=[(title, KINDS[kind].title) for title, kind in found.fixed],
        work=[(assignment, grade, comments.get(grade.take or 0, "")) for assignment, grade in work],
        takes=listed(takes).order_by("-created")[:LATEST_TRIES],
        has_privacy_page=pupils_to_export(request.user).filter(id=id).exists(),
        consent_form=pupils_to_consent_for(request.user).filter(id=id).exists()
        and ConsentForm(initial=vars(pupil)),
    )


@action
def consent(request: Request, id: int) -> None:
    pupil = get_object_or_404(pupils_to_consent_for(request.user), id=id)
    give_consent(pupil=pupil, by=request.user, **valid(ConsentForm(*posted(request))))
    messages.success(
        request,
        (_("%s may be recorded.") if pupil.may_record else _("%s may not be recorded.")) % pupil,
    )
