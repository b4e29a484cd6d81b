from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.web.forms.fields import Form, upload
from ml.judging.span import INTERVALS, PAIRS


class TryForm(Form):
    recording = upload(_("Or choose a recording"), "video/*,audio/*,.mid,.midi")


class SpansForm(Form):
    def __init__(self, *data: Any, **options: Any) -> None:
        super().__init__(*data, **options)
        choices = [("", _("not known")), *list(enumerate(INTERVALS))[1:]]
        for pair in PAIRS:
            widget = forms.Select({"aria-label": pair})
            self.fields[pair] = forms.TypedChoiceField(
                choices=choices, coerce=int, required=False, widget=widget
            )

    def clean(self) -> dict[str, Any]:
        return {
            "spans": {pair: semitones for pair, semitones in self.cleaned_data.items() if semitones}
        }
