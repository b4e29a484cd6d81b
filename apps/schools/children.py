"""Pupils with no e-mail: a class code, a short name and a password, on a printed card."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.services import new_child, plain_text
from apps.schools.models import Enrolment, Membership, Role, School, SchoolClass

LONGEST_NAME, MOST_AT_ONCE = 150, 100


@dataclass(frozen=True)
class Card:
    pupil: Membership
    password: str


def new_pupils(school: School, names_and_ids: Sequence[tuple[str, str]]) -> list[Membership]:
    taken = set(school.memberships.order_by().values_list("sign_in_name", flat=True))
    people = User.objects.bulk_create(new_child(name) for name, _ in names_and_ids)
    return Membership.objects.bulk_create(
        Membership(
            person=person,
            school=school,
            role=Role.PUPIL,
            external_id=external_id,
            sign_in_name=_free_name(name, taken),
        )
        for person, (name, external_id) in zip(people, names_and_ids, strict=True)
    )


@transaction.atomic
def add_pupils(*, school_class: SchoolClass, names: Sequence[str]) -> list[Membership]:
    if not 0 < len(names) <= MOST_AT_ONCE or any(len(name) > LONGEST_NAME for name in names):
        raise ValidationError(
            _("Give 1 to %(most)d names, of up to %(longest)d letters.")
            % {"most": MOST_AT_ONCE, "longest": LONGEST_NAME}
        )
    pupils = new_pupils(school_class.school, [(name, "") for name in names])
    Enrolment.objects.bulk_create(
        Enrolment(person=pupil.person, school_class=school_class, role=Role.PUPIL)
        for pupil in pupils
    )
    return pupils


def can_have_a_card(pupil: Membership) -> bool:
    """A new password opens all that the account reaches, so that must be only this pupil."""
    others = pupil.person.memberships.exclude(id=pupil.id)
    return not (pupil.person.email or pupil.person.is_superuser or others.exists())


def make_cards(pupils: Iterable[Membership]) -> list[Card]:
    """Each gets a new password, which signs them out everywhere."""
    if refused := [str(pupil) for pupil in pupils if not can_have_a_card(pupil)]:
        raise ValidationError(
            _("%s has an account of their own, and resets its password by e-mail.") % refused[0]
        )
    cards = [Card(pupil, plain_text(9)) for pupil in pupils]
    for card in cards:
        card.pupil.person.set_password(card.password)
    with transaction.atomic():
        for card in cards:
            pupil = card.pupil
            pupil.person.save(update_fields=["password"])
            pupil.person.auth_token_set.all().delete()  # type: ignore[attr-defined]
            if not pupil.sign_in_name:
                taken = set(pupil.school.memberships.values_list("sign_in_name", flat=True))
                pupil.sign_in_name = _free_name(str(pupil), taken)
                pupil.save(update_fields=["sign_in_name"])
    return cards


def username_for(code: str, name: str) -> str:
    """For a guess that fits nobody, a name that is still counted against the guesser."""
    places = Enrolment.objects.filter(
        school_class__code=code.replace(" ", "").upper(), ended=None, role=Role.PUPIL
    )
    pupils = Membership.objects.filter(
        person__in=places.values("person"),
        school__in=places.values("school_class__school"),
        sign_in_name=_plain(name),
    )
    pupil = pupils.exclude(sign_in_name="").first()
    return pupil.person.username if pupil else f"{code}:{_plain(name)}".upper()


def _plain(name: str) -> str:
    return (slugify(name) or slugify(name, allow_unicode=True)).replace("-", "")[:50]


def _free_name(name: str, taken: set[str]) -> str:
    first = _plain(next(iter(name.split()), "")) or "pupil"
    free = next(
        name
        for number in count(1)
        if (name := f"{first}{number if number > 1 else ''}") not in taken
    )
    taken.add(free)
    return free
