from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.schools.children import username_for
from apps.schools.models import time_zones, usual_time_zone
from apps.web.forms.fields import Form, new_password


class ZoneSelect(forms.Select):
    """Django renders a template for each option, which for 600 takes most of a page's time."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        rows = ((zone, " selected" * (zone == value), label) for zone, label in time_zones())
        options = format_html_join("", '<option value="{}"{}>{}</option>', rows)
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(attrs or {}), options)


def time_zone_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Time zone"), choices=time_zones, initial=usual_time_zone, widget=ZoneSelect
    )


class SignInForm(AuthenticationForm):
    def __init__(self, *data: Any, **options: Any) -> None:
        super().__init__(*data, label_suffix="", **options)
        self.fields["username"].label = _("E-mail or username")

    def clean_username(self) -> str:
        typed = self.cleaned_data["username"]
        return typed if User.objects.filter(username=typed).exists() else typed.lower()


class ClassSignInForm(AuthenticationForm):
    code = forms.CharField(
        label=_("Class code"),
        max_length=20,
        widget=forms.TextInput({"autocapitalize": "characters"}),
    )
    field_order = ["code"]
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": _(
            "That doesn't match your card. Try again, or ask your teacher for a new one."
        )
    }

    def __init__(self, *data: Any, **options: Any) -> None:
        super().__init__(*data, label_suffix="", **options)
        self.fields["username"].label = _("Name on your card")
        del self.fields["username"].widget.attrs["autofocus"]

    def clean_username(self) -> str:
        return username_for(self.cleaned_data.get("code", ""), self.cleaned_data["username"])


class NewAccountForm(Form):
    name = forms.CharField(label=_("Your name"), max_length=150)
    password = new_password()


class SetUpForm(NewAccountForm):
    school = forms.CharField(label=_("School's name"), max_length=200)
    time_zone = time_zone_field()
    email = forms.EmailField(label=_("Your e-mail"), max_length=150)
    field_order = ["school", "time_zone", "name", "email", "password"]


class NewSchoolForm(Form):
    name = forms.CharField(label=_("School's name"), max_length=200)
    time_zone = time_zone_field()
    email = forms.EmailField(label=_("Its admin's e-mail"), max_length=150)
