from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from apps.privacy import access
from apps.privacy.erasing import erase_pupil
from apps.privacy.exporting import export_for
from apps.schools.access import schools_run_by
from apps.web.forms.school import ErasureForm
from apps.web.pages import Request, action, done, paged, posted, render_in, valid


def of_a_pupil(request: Request, id: int) -> HttpResponse:
    pupil = get_object_or_404(access.pupils_to_export(request.user), id=id)
    return render_in(
        pupil.school,
        request,
        "pupils/privacy.html",
        pupil=pupil,
        is_family=access.is_family(request.user, pupil),
        erasure_form=access.pupils_to_erase(request.user).filter(id=id).exists() and ErasureForm(),
        entries=paged(request, access.audit_of(pupil)),
    )


def export(request: Request, id: int) -> StreamingHttpResponse:
    return export_for(request.user, get_object_or_404(access.pupils_to_export(request.user), id=id))


@action
def erase(request: Request, id: int) -> HttpResponse:
    pupil = get_object_or_404(access.pupils_to_erase(request.user), id=id)
    erase_pupil(pupil=pupil, by=request.user, **valid(ErasureForm(*posted(request))))
    return done(request, _("The pupil is erased, with all their tries."), "people", pupil.school_id)


def audit(request: Request, id: int) -> HttpResponse:
    school = get_object_or_404(schools_run_by(request.user), id=id)
    entries = access.audit_run_by(request.user).filter(school=school)
    return render_in(school, request, "school/audit.html", entries=paged(request, entries))
