"""An admin's people: invitations, transfers and rosters."""

from dataclasses import astuple

from django.core import signing
from django.core.exceptions import ValidationError
from django.core.files import File
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from apps.schools import rosters, services
from apps.schools.access import invitations_run_by, members_run_by, places_of, schools_run_by
from apps.schools.invitations import invite
from apps.schools.models import Role
from apps.schools.roster_files import MOST_BYTES, Line, read_roster
from apps.web.forms.school import GuardianForm, InvitationForm, RosterForm, TransferForm
from apps.web.pages import Request, action, done, paged, posted, render_in, submitted

PREVIEW_SALT = "roster"


def people(request: Request, id: int) -> HttpResponse:
    school = get_object_or_404(schools_run_by(request.user), id=id)
    found = school.memberships.filter(
        person__first_name__icontains=request.GET.get("find", "").replace("\0", "")
    )
    if (role := request.GET.get("role")) in Role.values:
        found = found.filter(role=role)
    return render_in(
        school,
        request,
        "school/people.html",
        people=paged(request, found.select_related("person")),
        roles=Role.choices,
    )


def invitations(request: Request, id: int) -> HttpResponse:
    school = get_object_or_404(schools_run_by(request.user), id=id)
    form = InvitationForm(*posted(request))
    if invited := submitted(form, invite, school=school):
        return done(request, _("%s is invited.") % invited, "invitations", id)
    waiting = paged(request, invitations_run_by(request.user).filter(school=school))
    return render_in(school, request, "school/invitations.html", form=form, invitations=waiting)


@action
def withdraw_invitation(request: Request, id: int) -> None:
    get_object_or_404(invitations_run_by(request.user), id=id).delete()


def member(request: Request, id: int) -> HttpResponse:
    member = get_object_or_404(members_run_by(request.user), id=id)
    school, places = member.school, places_of(member).select_related("school_class")
    present = school.classes.filter(id__in=places.filter(ended=None).values("school_class"))
    transfer_form = TransferForm(
        *posted(request, "target"), source=present, target=school.classes.filter(is_closed=False)
    )
    guardian_form = GuardianForm(*posted(request, "email"))
    if submitted(transfer_form, services.transfer, member=member):
        return done(request, _("Moved. Their history is kept."), "member", id)
    if member.role == Role.PUPIL and submitted(
        guardian_form, invite, school=school, role=Role.GUARDIAN, children=[member]
    ):
        return done(request, _("The guardian is invited."), "invitations", school.id)
    return render_in(
        school,
        request,
        "school/member.html",
        member=member,
        places=places,
        transfer_form=transfer_form,
        guardian_form=guardian_form,
    )


@action
def leave_or_return(request: Request, id: int) -> None:
    member = get_object_or_404(members_run_by(request.user), id=id)
    if "return" in request.POST:
        services.join(member.person, member.school, member.role)
    else:
        services.leave(member)


@action
def remove_guardian(request: Request, id: int, guardian: int) -> None:
    get_object_or_404(members_run_by(request.user), id=id).guardians.remove(guardian)


def roster(request: Request, id: int) -> HttpResponse:
    """The preview carries its lines to the import, signed, so that nothing is stored before it."""
    school = get_object_or_404(schools_run_by(request.user), id=id)
    form, context = RosterForm(*posted(request)), {}
    if lines := submitted(form, _read):
        steps = rosters.plan(school, lines)
        context = {
            "errors": [step for step in steps if step.error],
            "steps": [step for step in steps if not step.error],
            "lines": signing.dumps(
                [astuple(line) for line in lines], salt=PREVIEW_SALT, compress=True
            ),
        }
    return render_in(school, request, "school/roster.html", form=form, **context)


@action
def import_roster(request: Request, id: int) -> HttpResponse:
    school = get_object_or_404(schools_run_by(request.user), id=id)
    try:
        lines = [
            Line(*fields)
            for fields in signing.loads(request.POST.get("lines", ""), salt=PREVIEW_SALT)
        ]
    except signing.BadSignature as error:
        raise ValidationError(_("Please choose the file again.")) from error
    steps = rosters.import_roster(school, lines)
    counts = {
        "new": sum(step.adds_pupil for step in steps),
        "errors": sum(bool(step.error) for step in steps),
    }
    return done(
        request, _("New pupils: %(new)d. Rows left out: %(errors)d.") % counts, "people", id
    )


def _read(roster: File) -> list[Line]:
    return read_roster(roster.read(MOST_BYTES + 1))
