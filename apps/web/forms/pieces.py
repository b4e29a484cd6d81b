from django import forms
from django.utils.translation import gettext_lazy as _

from apps.repertoire.models import Hands
from apps.web.forms.fields import Form, one_of, seconds, upload
from ml.scores.scales import KEYS


class PieceForm(Form):
    school = one_of(_("School"))
    title = forms.CharField(label=_("Title"), max_length=200)
    # Phones grey out extensions that they don't know, so any file may be chosen.
    score = upload(
        _("The score"),
        "",
        required=False,
        help_text=_("MusicXML or MIDI, if you have it. Findings then name their bar and beat."),
    )
    recording = upload(
        _("Your recording"),
        "video/*,audio/*",
        resumes=True,
        required=False,
        help_text=_("A video of you playing it, or just the sound."),
    )


class PerformanceForm(Form):
    title = forms.CharField(label=_("Its title"), max_length=200)
    recording = upload(_("Your recording"), "video/*,audio/*", resumes=True)


class ScaleForm(Form):
    school = one_of(_("School"))
    key = forms.ChoiceField(label=_("Key"), choices=[(key, key) for key in KEYS])
    octaves = forms.IntegerField(label=_("Octaves"), min_value=1, max_value=4, initial=1)
    hands = forms.ChoiceField(label=_("Hands"), choices=Hands)
    is_arpeggio = forms.BooleanField(label=_("As an arpeggio"), required=False)


class SheetForm(Form):
    sheet = upload(_("A PDF or photo of the score"), "application/pdf,image/jpeg,image/png")


class TrimForm(Form):
    start = seconds(_("Keep from second"), required=False)
    end = seconds(_("Keep to second"), required=False)
