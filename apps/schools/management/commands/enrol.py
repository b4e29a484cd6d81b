from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError, call_command
from django.db import transaction

from apps.accounts.models import User
from apps.accounts.services import plain_text
from apps.schools.models import Role
from apps.schools.services import enrol


class Command(BaseCommand):
    help = "Puts a person in a class. Creates the person, the class and the school if they are new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--school", required=True)
        parser.add_argument("--class", dest="school_class", metavar="CLASS")
        parser.add_argument(
            "--role", choices=["pupil", "teacher", "admin"], default=Role.PUPIL.value
        )
        parser.add_argument("--name", default="", help="as the pages show it")

    def handle(
        self, *, username: str, school: str, school_class: str, role: str, name: str, **_: Any
    ) -> None:
        if (role == Role.ADMIN) == bool(school_class):
            raise CommandError("Give --class for a pupil or a teacher, and none for an admin.")
        call_command("migrate", verbosity=0)
        with transaction.atomic():
            person = User.objects.filter(username=username).first() or self._create(username, name)
            enrol(person, school=school, school_class=school_class, role=role)
        self.stdout.write(f"{username} is now {role} in {school_class or school}.")

    def _create(self, username: str, name: str) -> User:
        person, password = (
            User(username=username, first_name=name),
            plain_text(12),
        )
        person.set_password(password)
        try:
            person.full_clean()
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        person.save()
        self.stdout.write(f"Password: {password}")
        return person
