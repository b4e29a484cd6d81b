from typing import Any

from django import forms
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from ml.media.decoding import MOST_MINUTES


class Form(forms.Form):
    """Each keyword that names a choice field gives the rows that it may choose among."""

    def __init__(
        self,
        *data: Any,
        initial: dict[str, Any] | None = None,
        prefix: str | None = None,
        **choices: QuerySet,
    ) -> None:
        super().__init__(
            data[0] if data else None,
            data[1] if len(data) > 1 else None,
            initial=initial,
            prefix=prefix,
            label_suffix="",
        )
        for name, rows in choices.items():
            field = self.fields[name]
            assert isinstance(field, forms.ModelChoiceField | RecordingField)
            field.queryset = rows
            if isinstance(field, RecordingField):
                continue
            if field.required and not isinstance(field, forms.ModelMultipleChoiceField):
                field.empty_label = None
                if len(only := rows[:2]) == 1:
                    field.widget, self.initial[name] = forms.HiddenInput(), only[0].pk


def one_of(label: Any = None, **options: Any) -> forms.ModelChoiceField:
    return forms.ModelChoiceField(None, label=label, **options)


def some_of(label: Any, **options: Any) -> forms.ModelMultipleChoiceField:
    return forms.ModelMultipleChoiceField(
        None, label=label, widget=forms.CheckboxSelectMultiple, required=False, **options
    )


class _FileOrUpload(forms.FileInput):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return files.get(name) or data.get(name)


class RecordingField(forms.FileField):
    """A file, or the id of the upload in which the page has sent it."""

    queryset: QuerySet

    def to_python(self, data: Any) -> Any:
        if not (data and isinstance(data, str)):
            return super().to_python(data)
        if sent := self.queryset.filter(id=data).first():
            return sent
        raise ValidationError(_("That upload is gone, so please choose the file again."))


def upload(label: Any, accept: str, *, resumes: bool = False, **options: Any) -> forms.FileField:
    attributes = {"accept": accept, "data-most-bytes": settings.MOST_UPLOAD_BYTES}
    field, widget = (
        (RecordingField, _FileOrUpload) if resumes else (forms.FileField, forms.FileInput)
    )
    return field(
        label=label,
        widget=widget(attributes | {"data-resumes": resumes}),
        error_messages={"empty": _("This file is empty.")},
        **options,
    )


def seconds(label: Any = None, **options: Any) -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, max_value=MOST_MINUTES * 60, **options)


def day(label: Any, **options: Any) -> forms.DateField:
    """ISO alone, which is what a date input sends: 01/02 would be a guess."""
    return forms.DateField(
        label=label,
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"),
        **options,
    )


def lines(label: Any, most: int, **options: Any) -> forms.CharField:
    return forms.CharField(
        label=label, max_length=most, widget=forms.Textarea({"rows": 3}), **options
    )


def new_password() -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(
        label=_("Password"),
        widget=widget,
        strip=False,
        max_length=200,
        help_text=_("Eight characters or more."),
    )
