from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.repertoire.models import Assignment
from apps.reviews.models import Outcome, Verdict
from apps.web.forms.fields import Form, day, lines, one_of, seconds, some_of, upload
from apps.web.results import TITLES
from ml.judging.wording import KINDS, POSTURE_KINDS
from ml.pipeline.briefs import WEIGHTS

HANDS = [("right", _("Right hand")), ("left", _("Left hand"))]
PLAIN_FIELDS = (
    "title",
    "first_bar",
    "last_bar",
    "start",
    "end",
    "hands",
    "tempo",
    "view",
    "pass_mark",
)


class AssignmentForm(Form):
    pupils = some_of(_("Only for"), help_text=_("Tick nobody for the whole class."))
    instructions = lines(_("Instructions"), 2000, required=False)
    due = day(_("Due"), required=False)

    def __init__(self, *data: Any, **options: Any) -> None:
        super().__init__(*data, **options)
        self.fields |= forms.fields_for_model(Assignment, PLAIN_FIELDS)  # type: ignore[arg-type]
        chosen = self.initial.get("weights", {})
        for name, usual in WEIGHTS.items():
            self.fields[name] = forms.IntegerField(
                label=TITLES[name],
                min_value=0,
                max_value=100,
                initial=chosen.get(name, round(100 * usual)),
            )
        for field in self.fields.values():
            field.label_suffix = ""

    def weight_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in WEIGHTS]

    def clean(self) -> dict[str, Any]:
        self.cleaned_data["weights"] = {name: self.cleaned_data.pop(name, 0) for name in WEIGHTS}
        return self.cleaned_data


class CopyForm(Form):
    assignments = some_of(_("Set again"))


class TakeForm(Form):
    pupil = one_of(_("Who is playing"))
    recording = upload(_("Your video"), "video/*,audio/*,.mid,.midi", resumes=True)


class ReviewForm(Form):
    mark = forms.IntegerField(
        label=_("Mark"),
        min_value=0,
        max_value=100,
        required=False,
        help_text=_("0 to 100. Leave it empty to keep Toccata's score."),
    )
    comment = lines(_("Your last word"), 4000, required=False)
    outcome = forms.ChoiceField(choices=Outcome, required=False)


class CommentForm(Form):
    text = lines(_("Comment"), 2000, required=False)
    time = seconds(required=False)
    voice = forms.FileField(required=False)
    reply_to = one_of(required=False)


class RulingForm(Form):
    verdict = forms.ChoiceField(choices=Verdict, required=False)
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in KINDS])
    time, end = seconds(), seconds()
    pitch = forms.IntegerField(min_value=0, max_value=200, required=False)
    expected = forms.IntegerField(min_value=0, max_value=200, required=False)
    hand = forms.ChoiceField(choices=HANDS, required=False)


class PostureForm(Form):
    kind = forms.ChoiceField(
        label=_("Fault"), choices=[(kind, KINDS[kind].title) for kind in POSTURE_KINDS]
    )
    hand = forms.ChoiceField(label=_("Hand"), choices=HANDS)
    time, end = seconds(_("From second")), seconds(_("To second"))


class MomentForm(Form):
    time = seconds()
    hand = forms.ChoiceField(choices=HANDS, required=False)
