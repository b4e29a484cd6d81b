from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, call_command
from django.db import transaction
from django.utils.crypto import get_random_string

from apps.accounts.models import User
from apps.schools.models import Role
from apps.schools.services import enrol

# No letters that look like digits, for a child who types it from paper.
PLAIN_CHARACTERS = "abcdefghjkmnpqrstuvwxyz23456789"


class Command(BaseCommand):
    help = "Puts a person in a class. Creates the person, the class and the school if they are new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--school", required=True)
        parser.add_argument("--class", required=True, dest="school_class", metavar="CLASS")
        parser.add_argument("--role", choices=Role.values, default=Role.PUPIL.value)
        parser.add_argument("--name", default="", help="as the pages show it")

    def handle(
        self, *, username: str, school: str, school_class: str, role: str, name: str, **_: Any
    ) -> None:
        call_command("migrate", verbosity=0)
        with transaction.atomic():
            person = User.objects.filter(username=username).first() or self._create(username, name)
            enrol(person, school=school, school_class=school_class, role=role)
        self.stdout.write(f"{username} is a {role} in {school_class}.")

    def _create(self, username: str, name: str) -> User:
        person, password = (
            User(username=username, first_name=name),
            get_random_string(12, PLAIN_CHARACTERS),
        )
        person.set_password(password)
        try:
            person.full_clean()
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        person.save()
        self.stdout.write(f"Password: {password}")
        return person
