from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.analyses.services import submit_take
from apps.finger_tests.figures import fitted_norms
from apps.finger_tests.models import Measurement, SchoolNorms
from apps.repertoire.access import set_for
from apps.repertoire.models import Assignment, Kind
from apps.schools.access import places_of, taught_ids
from apps.schools.models import Membership, School
from apps.takes.models import Take
from apps.takes.services import hand_in
from ml.judging.dexterity import FINGERS
from ml.judging.span import PAIRS, WIDEST_SEMITONES

TESTS = {Kind.DEXTERITY.value: FINGERS, Kind.SPAN.value: PAIRS}


def kind_of(test: str) -> Kind:
    return Kind.SPAN if test in PAIRS else Kind.DEXTERITY


def submit_try(*, pupil: Membership, sender: User, test: str, recording: File) -> Take:
    """It counts for the latest such test that was set, or else it is the pupil's own."""
    places = places_of(pupil).filter(ended=None, school_class__is_closed=False)
    classes = list(places.values_list("school_class", flat=True))
    classes = [group for group in taught_ids(sender) if group in classes] or classes
    if not classes:
        raise ValidationError(_("A pupil has to be in a class to take a test."))
    kind = kind_of(test)
    assignment = (
        set_for(pupil).filter(kind=kind, school_class__in=classes).first()
        or (
            Assignment.every.get_or_create(
                school_class_id=classes[0],
                kind=kind,
                is_standing=True,
                defaults={"title": str(kind.label)},
            )[0]
        )
    )
    return submit_take(pupil=pupil, assignment=assignment, recording=recording, test=test)


@transaction.atomic
def note_measurement(take: Take, **_: Any) -> None:
    """A test that was set is handed in once every part of it is measured."""
    found = take.test and take.analysis.measurement
    if not found or found["reason"] or Measurement.objects.filter(take=take).exists():
        return
    value = found["semitones"] if take.test in PAIRS else found["milliseconds"]
    _add(take.member().get(), take.test, value=value, take=take, created=take.created)
    done = Measurement.objects.filter(
        take__assignment=take.assignment_id, take__pupil=take.pupil_id
    )
    earlier = set(done.exclude(take=take).values_list("test", flat=True))
    if not take.assignment.is_standing and set(TESTS[take.assignment.kind]) - earlier == {
        take.test
    }:
        hand_in(take)


@transaction.atomic
def type_spans(*, pupil: Membership, teacher: User, spans: Mapping[str, int]) -> Membership:
    if not all(
        pair in PAIRS and 1 <= semitones <= WIDEST_SEMITONES for pair, semitones in spans.items()
    ):
        raise ValidationError(
            _("A span is a pair of fingers, as R1-5, and 1 to %d semitones.") % WIDEST_SEMITONES
        )
    for pair, semitones in spans.items():
        if pupil.spans.get(pair) != semitones:
            _add(pupil, pair, value=semitones, teacher=teacher)
    return pupil


def _add(pupil: Membership, test: str, **fields: Any) -> None:
    """Tries may be analysed out of order, so the latest is looked for anew."""
    spans = Membership.objects.select_for_update().order_by().get(id=pupil.id).spans
    Measurement.objects.create(pupil=pupil, test=test, **fields)
    all_so_far = pupil.measurements.filter(test=test)
    latest = all_so_far.latest("created", "id")
    all_so_far.update(is_latest=False)
    all_so_far.filter(id=latest.id).update(is_latest=True)
    if test in PAIRS:
        pupil.spans = spans | {test: latest.value}
        pupil.save(update_fields=["spans"])


def choose_norms(*, school: School, own: bool) -> None:
    """Its own are fitted now, and stay as they are until they are fitted again."""
    if not own:
        SchoolNorms.objects.filter(school=school).delete()
    elif fit := fitted_norms(school):
        SchoolNorms.objects.update_or_create(
            school=school, defaults={"mean": fit.mean, "deviation": fit.deviation}
        )
    else:
        raise ValidationError(_("Too few pupils have been tested to fit norms."))
