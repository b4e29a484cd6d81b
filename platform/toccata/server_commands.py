"""The commands that need the database."""

import os
import signal
import socket
import subprocess
import sys
import threading
import zipfile
import zlib
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import django
from django.conf import settings
from django.core.management import CommandError, call_command, execute_from_command_line
from django.db import connection

from toccata.home import home_folder

# It keeps no file, so that several can run.
SCHEDULER = "--scheduler=celery.beat:Scheduler"


def demo(options: Namespace) -> int:
    os.environ["TOCCATA_HOME"] = str(home_folder() / "demo")
    # The sample school never goes near a real one's data.
    for name in ("DATABASE_URL", "REDIS_URL", "S3_URL", "TOCCATA_SECRET_KEY"):
        os.environ.pop(name, None)
    listener = _prepare(options)
    from apps.demo.school import sign_ins, stock_school

    print("Preparing the sample school...", file=sys.stderr)
    stock_school()
    return _run_server(listener, "Demo accounts:", *sign_ins())


def serve(options: Namespace) -> int:
    listener = _prepare(options)
    from apps.accounts.models import User
    from apps.accounts.services import set_up_code

    remarks = [f"Data: {settings.HOME}"]
    if not User.objects.exists():
        link = f"{settings.PUBLIC_ADDRESS}/set-up/?code={set_up_code()}"
        remarks.append(f"Open {link if set_up_code() else 'it'} to set up your school.")
    if settings.REDIS_URL:
        remarks.append("Uploads are analysed by `toccata worker`: start at least one.")
    return _run_server(listener, *remarks)


def worker(options: Namespace) -> int:
    _set_up()
    from toccata.celery import app

    os.nice(settings.WORKER_NICENESS)
    flags = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    flags += [] if options.without_scheduler else ["--beat", SCHEDULER]
    app.start(
        ["--quiet", "worker", *flags, f"--concurrency={options.concurrency or settings.CORES}"]
    )
    return 0


def scheduler(options: Namespace) -> int:
    _set_up()
    from toccata.celery import app

    app.start(["--quiet", "beat", SCHEDULER])
    return 0


def backup(options: Namespace) -> int:
    _set_up()
    from apps.operations.backups import back_up

    with _plain_errors(options.file):
        lost = back_up(options.file)
    for name in lost:
        print(f"Missing from storage, and so from the backup: {name}", file=sys.stderr)
    print(f"Wrote {options.file}.")
    return 1 if lost else 0


def restore(options: Namespace) -> int:
    _set_up()
    from apps.operations import backups

    with _plain_errors(options.file):
        backups.restore(options.file)
    print(f"Restored {options.file}.")
    return 0


@contextmanager
def _plain_errors(file: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, KeyError):
        sys.exit("This is not a whole Toccata backup.")
    except OSError as error:
        sys.exit(f"{file}: {error.strerror or error}.")
    except CommandError as error:
        sys.exit(str(error))


def manage(options: Namespace) -> int:
    _set_up()
    execute_from_command_line(["toccata manage", *options.arguments])
    return 0


def _set_up() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "toccata.settings"
    django.setup()
    import toccata.celery  # noqa: F401


def _prepare(options: Namespace) -> socket.socket:
    """Takes the port first, so that a clash is told before any slow work."""
    try:
        listener = socket.create_server((options.host, options.port))
    except (OSError, OverflowError) as error:
        sys.exit(f"Can't listen on port {options.port}; choose another with --port. ({error})")
    _set_up()
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # Web servers that start together migrate one after another.
            cursor.execute("SELECT pg_advisory_lock(hashtext('toccata migrate'))")
        call_command("migrate", verbosity=0)
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_advisory_unlock_all()")
    connection.close()
    return listener


def _run_server(listener: socket.socket, *remarks: str) -> int:
    import uvicorn

    from ml.live.stream import MOST_MESSAGE_BYTES

    host, port = listener.getsockname()
    config = uvicorn.Config(
        "toccata.asgi:application",
        lifespan="off",
        log_level="warning",
        timeout_graceful_shutdown=5,
        ws_max_size=MOST_MESSAGE_BYTES,
        ws_per_message_deflate=False,
        server_header=False,
    )
    config.load()
    print(f"Toccata is at http://{host}:{port}/", *remarks, sep="\n", flush=True)
    # uvicorn raises the signal again once it has stopped; exiting lets the worker stop too.
    for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(stop, lambda *_: sys.exit(0))
    with nullcontext() if settings.REDIS_URL else _embedded_worker():
        uvicorn.Server(config).run([listener])
    return 0


@contextmanager
def _embedded_worker() -> Iterator[None]:
    """A child worker, started again if it dies."""
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            with subprocess.Popen(
                [sys.executable, "-m", "toccata", "worker"], process_group=0
            ) as child:
                while child.poll() is None and not stopping.wait(1):
                    pass
                # A job that is cut off here is taken up again once its lease runs out.
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
