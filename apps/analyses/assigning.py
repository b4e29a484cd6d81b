"""Setting work. It is checked against the reference, which has to be analysed first."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.forms import model_to_dict
from django.utils.translation import gettext as _

from apps.analyses.models import Analysis, State
from apps.analyses.services import judge_again
from apps.analyses.stored import brief_of, reference_of
from apps.notifications.services import notify
from apps.repertoire.access import pupils_of
from apps.repertoire.models import Assignment, Kind
from apps.schools.access import members_in
from apps.schools.models import Membership
from apps.schools.services import families_of, saved
from ml.judging.evidence import has_piano
from ml.pipeline.briefs import WEIGHTS, bars_in_seconds

JUDGED_BY = ("first_bar", "last_bar", "start", "end", "hands", "tempo", "weights")
WEEK = timedelta(weeks=1)


@transaction.atomic
def assign(*, pupils: Iterable[Membership] = (), **fields: Any) -> Assignment:
    assignment = _saved(Assignment(), pupils, fields)
    text = _("New work in %(class)s: %(work)s.") % {
        "class": assignment.school_class,
        "work": assignment,
    }
    notify(families_of(pupils_of(assignment)), text, f"/assignments/{assignment.id}/")
    return assignment


@transaction.atomic
def change(
    assignment: Assignment, *, pupils: Iterable[Membership] | None = None, **fields: Any
) -> Assignment:
    """Its takes are judged again if the rules have changed."""
    before = Assignment.objects.get(id=assignment.id)
    if any(
        fields.get(name, getattr(before, name)) != getattr(before, name)
        for name in ("kind", "piece", "school_class")
    ):
        raise ValidationError(_("Work keeps its piece and its class. Set new work instead."))
    _saved(assignment, pupils, fields)
    if model_to_dict(before, JUDGED_BY) != model_to_dict(assignment, JUDGED_BY):
        judge_again(Analysis.objects.filter(take__assignment=assignment))
    return assignment


def copy(assignment: Assignment) -> Assignment:
    """Due on the same weekday, at least a week later and not in the past."""
    fields = model_to_dict(assignment, exclude=["id", "piece", "school_class", "pupils"])
    if assignment.due:
        behind = assignment.school_class.school.today() - assignment.due
        fields["due"] = assignment.due + WEEK * max(1, behind // WEEK + 1)
    pupils = list(pupils_of(assignment)) if assignment.pupils.exists() else None
    if pupils == []:
        raise ValidationError(_("The pupils that “%s” was for have left the class.") % assignment)
    return assign(
        piece=assignment.piece, school_class=assignment.school_class, pupils=pupils or (), **fields
    )


def withdraw(assignment: Assignment) -> None:
    if assignment.takes.exists():
        raise ValidationError(_("Work that has tries stays, so that they are kept."))
    assignment.delete()


def _saved(
    assignment: Assignment, pupils: Iterable[Membership] | None, fields: dict[str, Any]
) -> Assignment:
    saved(assignment, **fields)
    group, piece = assignment.school_class, assignment.piece
    if group.is_closed:
        raise ValidationError(_("This class is closed."))
    if pupils is not None:
        if set(pupils) - set(members_in(group)):
            raise ValidationError(_("Choose among this class's pupils."))
        assignment.pupils.set(pupils)
    _check_weights(assignment.weights)
    if assignment.kind != Kind.MUSIC:
        if piece:
            raise ValidationError(_("A finger test has no piece."))
    elif piece:
        _check_against_reference(assignment)
    elif not assignment.title:
        raise ValidationError(_("Work with no piece needs a title."))
    return saved(assignment, title=assignment.title or str(piece or Kind(assignment.kind).label))


def _check_weights(weights: object) -> None:
    if not isinstance(weights, dict) or not all(
        name in WEIGHTS and isinstance(weight, int) and 0 <= weight <= 100
        for name, weight in weights.items()
    ):
        raise ValidationError(
            _("Weights are whole numbers from 0 to 100, for: %s.") % ", ".join(WEIGHTS)
        )
    if not any((WEIGHTS | weights).values()):
        raise ValidationError(_("At least one measure has to count."))


def _check_against_reference(assignment: Assignment) -> None:
    piece, bars = assignment.piece, (assignment.first_bar, assignment.last_bar)
    assert piece
    if piece.school_id != assignment.school_class.school_id:
        raise ValidationError(_("This piece belongs to another school."))
    if piece.analysis.state != State.DONE:
        raise ValidationError(_("A piece can be assigned once its reference has been analysed."))
    reference = reference_of(piece)
    if bars != (None, None):
        if bars[0] is None or bars[1] is None or (assignment.start, assignment.end) != (None, None):
            raise ValidationError(_("Give the first bar and the last, or else the seconds."))
        if not bars_in_seconds(reference, bars[0], bars[1]):
            raise ValidationError(
                _("This piece has no such bars. Without a score, tap its bar lines first.")
            )
    asked = brief_of(assignment, reference).asked_of(reference).sound
    if reference.sound and has_piano(reference.sound) and not (asked and has_piano(asked)):
        raise ValidationError(_("That part of the piece has no notes for those hands."))
