import logging
from collections.abc import Iterable
from datetime import timedelta
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import send_mail
from django.utils import timezone
from django.utils.text import Truncator

from apps.accounts.models import User
from apps.notifications.models import Notification

log = logging.getLogger(__name__)

# News that couldn't be mailed for this long is stale.
KEEPS_FOR = timedelta(days=3)


def notify(people: Iterable[User], text: str, address: str) -> None:
    Notification.objects.bulk_create(
        Notification(
            person=person, text=text, address=address, mail_to=person.email * settings.SENDS_MAIL
        )
        for person in set(people)
    )


def mail(letters: Iterable[tuple[str, str, str]]) -> None:
    """Each is an e-mail address, the text, and the page that it leads to."""
    if settings.SENDS_MAIL:
        Notification.objects.bulk_create(
            Notification(mail_to=email, text=text, address=address)
            for email, text, address in letters
        )


def mark_read(person: User) -> None:
    person.notifications.filter(is_read=False).update(is_read=True)


def send_waiting_mail() -> None:
    """While the mail server is down this raises, and the rest wait for the next call."""
    waiting = Notification.objects.exclude(mail_to="").order_by("id")
    waiting.filter(created__lt=timezone.now() - KEEPS_FOR).update(mail_to="")
    for letter in waiting:
        this = Notification.objects.filter(id=letter.id)
        if not this.exclude(mail_to="").update(mail_to=""):
            continue
        subject = Truncator(" ".join(letter.text.split())).chars(100)
        body = f"{letter.text}\n\n{settings.PUBLIC_ADDRESS}{letter.address}\n"
        try:
            send_mail(subject, body, None, [letter.mail_to])
        except SMTPRecipientsRefused:
            log.warning("The mail server refused the address of notification %s", letter.id)
        except OSError:
            this.update(mail_to=letter.mail_to)
            raise
