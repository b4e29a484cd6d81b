from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from apps.reviews.models import Review
from apps.schools.models import School, SchoolClass

Made = TypeVar("Made")


def submitted(form: forms.BaseForm, service: Callable[..., Made], **more: Any) -> Made | None:
    """Calls the service with a valid form's fields. Its refusals become the form's errors."""
    try:
        return service(**form.cleaned_data, **more) if form.is_valid() else None
    except ValidationError as error:
        form.add_error(None, error)
        return None


def _upload(label: str, accept: str, **options: Any) -> forms.FileField:
    widget = forms.FileInput({"accept": accept, "data-most-bytes": settings.MOST_UPLOAD_BYTES})
    return forms.FileField(
        label=label, widget=widget, error_messages={"empty": "This file is empty."}, **options
    )


def _choose_among(field: forms.Field, choices: QuerySet) -> None:
    assert isinstance(field, forms.ModelChoiceField)
    field.empty_label, field.queryset = None, choices


class PieceForm(forms.Form):
    school = forms.ModelChoiceField(School.objects.none())
    title = forms.CharField(max_length=200)
    recording = _upload(
        "Your recording",
        "video/*,audio/*",
        required=False,
        help_text="A video of you playing it, or just the sound.",
    )
    # Phones grey out extensions that they don't know, so any file may be chosen.
    score = _upload(
        "The score",
        "",
        required=False,
        help_text="MusicXML or MIDI, if you have it. Findings then name their bar and beat.",
    )

    def __init__(self, *data: Any, schools: QuerySet[School]) -> None:
        super().__init__(*data)
        self.label_suffix = ""
        _choose_among(self.fields["school"], schools)
        if len(schools) == 1:
            self.fields["school"].widget, self.initial["school"] = (
                forms.HiddenInput(),
                schools[0].id,
            )


class AssignmentForm(forms.Form):
    school_class = forms.ModelChoiceField(SchoolClass.objects.none(), label="Class")
    instructions = forms.CharField(
        max_length=2000, required=False, widget=forms.Textarea({"rows": 3})
    )

    def __init__(self, *data: Any, classes: QuerySet[SchoolClass]) -> None:
        super().__init__(*data)
        self.label_suffix = ""
        _choose_among(self.fields["school_class"], classes)


class TakeForm(forms.Form):
    recording = _upload("Your video", "video/*,audio/*,.mid,.midi", label_suffix="")


class ReviewForm(forms.ModelForm):
    mark = forms.IntegerField(
        min_value=0,
        max_value=100,
        required=False,
        help_text="0 to 100. It replaces Toccata's score.",
    )

    def __init__(self, *data: Any, review: Review | None) -> None:
        super().__init__(data[0] if data else None, instance=review, label_suffix="")

    class Meta:
        model = Review
        fields = ["mark", "comment"]
        widgets = {"comment": forms.Textarea({"rows": 3})}
