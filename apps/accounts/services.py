from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.utils.crypto import get_random_string, salted_hmac
from django.utils.translation import gettext as _

from apps.accounts.models import User

# No letters that look like digits, for a child who types it from paper.
PLAIN_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789"


def plain_text(length: int) -> str:
    return get_random_string(length, PLAIN_CHARACTERS)


def set_up_code() -> str:
    """Where others can reach the server, setting it up takes this. `serve` prints it."""
    return salted_hmac("set-up", "").hexdigest()[:20] if settings.IS_PUBLIC else ""


def add_adult(*, name: str, email: str, password: str) -> User:
    """An adult signs in with their e-mail address."""
    person = User(username=email.lower(), email=email, first_name=name)
    if User.objects.filter(username=person.username).exists():
        raise ValidationError(_("This e-mail address has an account already. Sign in with it."))
    validate_password(password, person)
    person.set_password(password)
    person.clean_fields(exclude=["username"])
    person.save()
    return person


def new_child(name: str) -> User:
    """Not saved yet. A child signs in by class code, so never sees this username."""
    person = User(username=f"pupil-{plain_text(16)}", first_name=name)
    person.set_unusable_password()
    return person
