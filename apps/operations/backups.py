"""A backup is one zip: each table's rows, each file that they name, and the migrations they had."""

import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from pathlib import Path
from shutil import copyfileobj
from tempfile import NamedTemporaryFile
from typing import Any

from django.apps.registry import Apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.base import CommandError
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.utils import timezone

from apps.accounts.models import User
from apps.files.models import Hold
from apps.files.services import file_fields
from ml.weights.runner import TUNABLE

FORMAT = 1
# Made anew by each installation, or of use only to the one that is running.
LEFT_OUT = ("auth", "contenttypes", "sessions", "axes", "files")
LONGEST = timedelta(hours=12)
BATCH = 1000


def back_up(target: Path) -> list[str]:
    """The server may go on running. Returns the names of the files that storage had lost."""
    executor = MigrationExecutor(connection)
    migrations = executor.loader.graph.leaf_nodes()
    if executor.migration_plan(migrations):
        raise CommandError("There is no school here, or it needs `toccata manage migrate` first.")
    state = executor.loader.project_state().apps
    # It appears under its name only once it is whole, and only its owner can read it.
    with _deleting_nothing(), NamedTemporaryFile(dir=target.parent, prefix=".backup") as draft:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("backup.json", json.dumps({"format": FORMAT, "at": migrations}))
            with _snapshot():
                names = {name for model in _tables(state) for name in _dump(model, archive)}
            lost = [name for name in sorted(names) if not _copy_file(name, archive)]
        draft.flush()
        os.fsync(draft.fileno())
        whole = Path(f"{draft.name}.whole")
        whole.hardlink_to(draft.name)
        whole.replace(target)
    return lost


def restore(source: Path) -> None:
    """Into an empty installation, of this release or a later one, on either database."""
    if User._meta.db_table in connection.introspection.table_names() and User.objects.exists():
        raise CommandError("This installation has people in it. Restore into an empty one.")
    with zipfile.ZipFile(source) as archive:
        about, executor = json.loads(archive.read("backup.json")), MigrationExecutor(connection)
        migrations = [(app, name) for app, name in about["at"]]
        if about["format"] > FORMAT or not set(migrations) <= set(executor.loader.graph.nodes):
            raise CommandError("This backup is from a later release. Upgrade Toccata first.")
        executor.migrate(migrations)
        for entry in archive.infolist():
            if (name := entry.filename.removeprefix("media/")) != entry.filename:
                default_storage.delete(name)
                with archive.open(entry) as content:
                    default_storage.save(name, File(content))
        tables = list(_tables(executor.loader.project_state(migrations).apps))
        with transaction.atomic(), connection.cursor() as cursor:
            for model in tables:
                _load(model, archive)
            for statement in connection.ops.sequence_reset_sql(no_style(), tables):
                cursor.execute(statement)
    call_command("migrate", verbosity=0)


@contextmanager
def _deleting_nothing() -> Iterator[None]:
    hold = Hold.objects.create(until=timezone.now() + LONGEST)
    try:
        yield
    finally:
        hold.delete()


@contextmanager
def _snapshot() -> Iterator[None]:
    """One moment of the database, without locking writers out."""
    if connection.vendor == "sqlite":
        connection.transaction_mode = "DEFERRED"  # type: ignore[attr-defined]
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        yield


def _tables(state: Apps) -> Iterator[type[Model]]:
    """Users' links to Django's own groups and permissions are left out with those."""
    for model in state.get_models(include_auto_created=True):
        linked = [field.related_model or model for field in model._meta.fields]
        if not any(other._meta.app_label in LEFT_OUT for other in linked):  # type: ignore[union-attr]
            yield model


def _dump(model: type[Model], archive: zipfile.ZipFile) -> Iterator[str]:
    """Yields the names of the files that its rows name."""
    fields = file_fields(model)
    with archive.open(f"tables/{model._meta.label_lower}.jsonl", "w", force_zip64=True) as table:
        for row in model._base_manager.order_by("pk").values().iterator():
            table.write(json.dumps(row, default=str).encode() + b"\n")
            yield from filter(None, map(row.get, fields))
            if model._meta.label == "labels.Weights":
                yield from (f"weights/{row['folder']}/{name}.onnx" for name in TUNABLE)


def _copy_file(name: str, archive: zipfile.ZipFile) -> bool:
    # Tuned weights may be in the home alone.
    at_home = settings.HOME / name
    try:
        stored = at_home.open("rb") if at_home.is_file() else default_storage.open(name)
    except FileNotFoundError:
        return False
    entry = zipfile.ZipInfo(f"media/{name}")
    with stored, archive.open(entry, "w", force_zip64=True) as copy:
        copyfileobj(stored, copy)
    return True


def _load(model: type[Model], archive: zipfile.ZipFile) -> None:
    for field in model._meta.fields:
        # These models are this restore's own copies, and rows keep their times.
        vars(field).update(auto_now=False, auto_now_add=False)
    with archive.open(f"tables/{model._meta.label_lower}.jsonl") as table:
        while rows := list[Any](map(json.loads, islice(table, BATCH))):
            model._base_manager.bulk_create(model(**row) for row in rows)
