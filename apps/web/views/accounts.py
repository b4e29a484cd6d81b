from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from knox.models import AuthToken

from apps.accounts.models import User
from apps.accounts.services import set_up_code
from apps.notifications.services import mark_read
from apps.privacy.access import family_of
from apps.schools import invitations
from apps.schools.access import open_invitations
from apps.schools.services import found_first_school
from apps.web.forms.accounts import NewAccountForm, NewSchoolForm, SetUpForm, SignInForm
from apps.web.pages import Request, action, done, paged, posted, submitted

BACKEND = "django.contrib.auth.backends.ModelBackend"


class SignIn(auth.LoginView):
    template_name, form_class = "accounts/sign_in.html", SignInForm

    def get(self, request: HttpRequest, *given: Any, **route: Any) -> HttpResponse:
        return (
            super().get(request, *given, **route) if User.objects.exists() else redirect("set-up")
        )


class ResetPassword(auth.PasswordResetView):
    template_name, email_template_name = "accounts/reset.html", "accounts/reset_mail.txt"
    subject_template_name = "accounts/reset_subject.txt"

    def form_valid(self, form: Any) -> HttpResponse:
        self.extra_email_context = {"address": settings.PUBLIC_ADDRESS}
        return super().form_valid(form) if settings.SENDS_MAIL else self.form_invalid(form)

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(sends_mail=settings.SENDS_MAIL, **context)


@login_not_required
def set_up(request: HttpRequest) -> HttpResponse:
    if User.objects.exists():
        raise Http404
    if not constant_time_compare(request.GET.get("code", ""), code := set_up_code()) and code:
        return render(request, "accounts/set_up.html", status=403)
    form = SetUpForm(*posted(request))
    if founder := submitted(form, found_first_school):
        login(request, founder, BACKEND)
        return redirect("home")
    return render(request, "accounts/set_up.html", {"form": form})


@login_not_required
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = get_object_or_404(open_invitations(), secret=secret)
    form = NewAccountForm(*posted(request))
    if request.user.is_authenticated:
        form.fields.clear()
    person = request.user if request.user.is_authenticated else None
    if joined := submitted(form, invitations.accept, invitation=invitation, person=person):
        login(request, joined, BACKEND)
        return done(request, _("Welcome to %s.") % invitation.school, "home")
    return render(request, "accounts/invitation.html", {"form": form, "invitation": invitation})


def account(request: Request) -> HttpResponse:
    """A new token or invitation is shown this once, and kept out of the session."""
    context: dict[str, Any] = {"pupils": family_of(request.user)}
    if "token" in request.POST:
        context["token"] = AuthToken.objects.create(request.user)[1]
    if request.user.is_superuser:
        context["form"] = form = NewSchoolForm(*posted(request, "school"))
        context["invitation"] = submitted(form, invitations.add_school)
    return render(
        request,
        "accounts/account.html",
        context | {"tokens": AuthToken.objects.filter(user=request.user)},
    )


@action
def revoke_token(request: Request, key: str) -> None:
    get_object_or_404(AuthToken, user=request.user, token_key=key).delete()


def notifications(request: Request) -> HttpResponse:
    page = paged(request, request.user.notifications.all())
    # Read first, so that this once the new ones still show as new.
    news = list(page)
    mark_read(request.user)
    return render(request, "accounts/notifications.html", {"news": news, "page": page})
