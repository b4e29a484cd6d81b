from django import forms
from django.utils.translation import gettext_lazy as _

from apps.schools.models import Role, School
from apps.web.forms.accounts import time_zone_field
from apps.web.forms.fields import Form, day, lines, one_of, some_of, upload


class SchoolForm(Form):
    name = forms.CharField(label=_("School's name"), max_length=200)
    time_zone = time_zone_field()
    needs_consent = forms.BooleanField(label=_("Record a pupil only with consent"), required=False)
    keep_videos_days = School._meta.get_field("keep_videos_days").formfield(min_value=1)


class ErasureForm(Form):
    name = forms.CharField(label=_("Type the pupil's name"), max_length=300)


class TermForm(Form):
    name = forms.CharField(label=_("Term's name"), max_length=100)
    starts, ends = day(_("First day")), day(_("Last day"))


class NewClassForm(Form):
    name = forms.CharField(label=_("Class's name"), max_length=200)
    teacher = one_of(_("Teacher"), required=False)


class ClassForm(Form):
    name = forms.CharField(label=_("Class's name"), max_length=200)
    is_closed = forms.BooleanField(
        label=_("Closed: it gets no more work, and keeps its history"), required=False
    )


class NamesForm(Form):
    names = lines(_("Pupils' names, one a line"), 10_000)

    def clean_names(self) -> list[str]:
        return [
            " ".join(line.split())
            for line in self.cleaned_data["names"].splitlines()
            if line.strip()
        ]


class CardsForm(Form):
    pupils = some_of(_("Make new cards for"))


class InvitationForm(Form):
    email = forms.EmailField(label=_("E-mail address"), max_length=150)
    role = forms.ChoiceField(
        label=_("Role"),
        choices=[
            (Role.TEACHER, _("Teacher")),
            (Role.ADMIN, _("Admin")),
            (Role.PUPIL, _("Adult pupil")),
        ],
    )


class GuardianForm(Form):
    email = forms.EmailField(label=_("Guardian's e-mail"), max_length=150)


class TransferForm(Form):
    source = one_of(_("Leaves"), required=False, empty_label=_("no class"))
    target = one_of(_("Joins"), required=False, empty_label=_("no class"))


class ConsentForm(Form):
    may_record = forms.BooleanField(
        label=_("May be recorded, for their teachers to see"), required=False
    )
    may_train = forms.BooleanField(
        label=_("Pictures from those recordings may train this school's hand tracking"),
        required=False,
    )


class RosterForm(Form):
    roster = upload(_("Roster"), "", help_text=_("CSV, XLSX, or a OneRoster zip."))


class WeightsForm(Form):
    weights = one_of(required=False)
