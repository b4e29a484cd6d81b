"""`toccata demo`, `serve`, `worker` and `manage`."""

import os
import signal
import socket
import subprocess
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

import django
from django.conf import settings
from django.core.management import call_command, execute_from_command_line

from toccata.home import home_folder


def demo(options: Namespace) -> int:
    os.environ["TOCCATA_HOME"] = str(home_folder() / "demo")
    # The sample school never goes near a real one's data.
    for name in ("DATABASE_URL", "REDIS_URL", "TOCCATA_SECRET_KEY"):
        os.environ.pop(name, None)
    listener = _prepare(options)
    from apps.demo.school import sign_ins, stock_school

    print("Preparing the sample school...", file=sys.stderr)
    stock_school()
    return _run_server(listener, "Demo accounts:", *sign_ins())


def serve(options: Namespace) -> int:
    listener = _prepare(options)
    from apps.accounts.models import User

    remarks = [f"Data: {settings.HOME}"]
    if not User.objects.exists():
        remarks.append("Open it to set up your school.")
    if settings.REDIS_URL:
        remarks.append("Uploads are analysed by `toccata worker`: start at least one.")
    return _run_server(listener, *remarks)


def worker(options: Namespace) -> int:
    _set_up()
    from toccata.celery import app

    flags = "--beat --scheduler celery.beat:Scheduler --without-gossip --without-mingle"
    app.start(
        [
            "--quiet",
            "worker",
            *flags.split(),
            f"--concurrency={options.concurrency or os.cpu_count()}",
        ]
    )
    return 0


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
    call_command("migrate", verbosity=0)
    return listener


def _run_server(listener: socket.socket, *remarks: str) -> int:
    import uvicorn

    host, port = listener.getsockname()
    config = uvicorn.Config(
        "toccata.asgi:application", lifespan="off", log_level="warning", timeout_graceful_shutdown=5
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
                [sys.executable, "-m", "toccata", "worker"], start_new_session=True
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
