from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from apps.labels.coco import export_labels
from apps.labels.services import add_weights
from apps.schools.models import School


class Command(BaseCommand):
    help = "Exports a school's labels to a new folder, or adds the weights that were tuned on them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["export", "add-weights"])
        parser.add_argument("folder", type=Path)
        parser.add_argument("--school", required=True)

    def handle(self, *, action: str, folder: Path, school: str, **_: Any) -> None:
        if not (where := School.objects.filter(name=school).first()):
            raise CommandError(f"There is no school called {school}.")
        try:
            if action == "export":
                self.stdout.write(f"Wrote {export_labels(where, folder)} pictures to {folder}.")
            else:
                add_weights(where, folder)
                self.stdout.write("An admin can now switch to these weights, under Models.")
        except OSError as error:
            raise CommandError(f"{error.filename}: {error.strerror}.") from error
