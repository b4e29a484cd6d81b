from datetime import date

from django.http import HttpResponse
from django.shortcuts import render

from apps.progress.classes import stopped_practising
from apps.progress.pupils import work_of
from apps.repertoire.access import library_of, set_by
from apps.schools.access import classes_taught_by, own_pupils, pupils_to_consent_for
from apps.schools.models import Enrolment, Membership, Role
from apps.takes.access import queue_of
from apps.web.pages import Request, listed, paged

MOST_SHOWN = 8


def home(request: Request) -> HttpResponse:
    user = request.user
    consenting = set(pupils_to_consent_for(user).filter(id__in=own_pupils(user).values("id")))
    context: dict[str, object] = {
        "pupils": [
            _agenda(pupil) | {"may_consent": pupil in consenting} for pupil in own_pupils(user)
        ]
    }
    if user.memberships.filter(role=Role.TEACHER, has_left=False).exists():
        classes = classes_taught_by(user).filter(is_closed=False)
        context |= {
            "classes": classes,
            "waiting": queue_of(user).count(),
            "queue": listed(queue_of(user))[:MOST_SHOWN],
            "stopped": stopped_practising(classes)[:MOST_SHOWN],
            "has_pupils": Enrolment.objects.filter(
                school_class__in=classes, role=Role.PUPIL
            ).exists(),
            "has_pieces": library_of(user).exists(),
            "has_work": set_by(user).exists(),
        }
    return render(request, "home.html", context)


def queue(request: Request) -> HttpResponse:
    return render(
        request, "takes/queue.html", {"takes": paged(request, listed(queue_of(request.user)))}
    )


def _agenda(pupil: Membership) -> dict[str, object]:
    work = work_of(pupil)
    to_do = sorted(
        (pair for pair in work if not pair[1].is_done), key=lambda pair: pair[0].due or date.max
    )
    finished = [pair for pair in work if pair[1].is_done][:MOST_SHOWN]
    return {"member": pupil, "to_do": to_do, "finished": finished, "today": pupil.school.today()}
