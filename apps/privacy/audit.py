from datetime import timedelta
from typing import NamedTuple

from django.db.models import Model
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.privacy.models import AuditEntry, Deed
from apps.repertoire.models import Assignment, Piece
from apps.reviews.models import Comment, Review, Ruling
from apps.schools.models import Invitation, Membership, Role, School, SchoolClass, Term
from apps.takes.models import Take

# A video is fetched in many requests, which are one viewing.
ONE_VIEWING = timedelta(minutes=10)


class Subject(NamedTuple):
    school_id: int
    about: str = ""
    pupil_id: int | None = None


def subject_of(thing: Model | None) -> Subject | None:
    match thing:
        case Review() | Comment() | Ruling():
            return subject_of(thing.take)
        case Take():
            about = _("try %(number)d of %(work)s") % {"number": thing.id, "work": thing.assignment}
            return Subject(thing.school_class.school_id, about, thing.pupil_id)
        case Membership(role=Role.PUPIL):
            return Subject(thing.school_id, pupil_id=thing.person_id)
        case Assignment():
            return Subject(thing.school_class.school_id, str(thing))
        case Membership() | Piece() | SchoolClass() | Term():
            return Subject(thing.school_id, str(thing))
        case Invitation():
            return Subject(thing.school_id, thing.get_role_display())
        case School():
            return Subject(thing.id, str(thing))
    return None


def note(actor: User, deed: Deed, subject: Subject) -> None:
    AuditEntry.objects.create(actor=actor, deed=deed, **subject._asdict())


def note_watching(actor: User, watched: Take | Membership) -> None:
    """A take, or a pupil who is playing live."""
    subject = subject_of(watched)
    assert subject
    deed = Deed.WATCHED if isinstance(watched, Take) else Deed.WATCHED_LIVE
    lately = AuditEntry.objects.filter(created__gt=timezone.now() - ONE_VIEWING)
    if not lately.filter(actor=actor, deed=deed, **subject._asdict()).exists():
        note(actor, deed, subject)
