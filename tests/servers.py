"""Real servers, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

from tests.material import program

TOCCATA = [sys.executable, "-m", "toccata"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, *, port=None, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            deadline = time.monotonic() + 60
            while port and not is_open(port):
                assert process.poll() is None and time.monotonic() < deadline, (
                    f"{command} didn't start"
                )
                time.sleep(0.1)
            yield process
        finally:
            process.terminate()


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def postgres():
    # Postgres refuses to run as root.
    owner, port = "nobody" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)
        as_owner = {"user": owner, "cwd": folder, "stdout": subprocess.DEVNULL}
        subprocess.run(
            [program("initdb"), "-D", "data", "-U", "toccata", "-A", "trust", "-E", "UTF8", "-N"],
            check=True,
            **as_owner,
        )
        with running(
            [program("postgres"), "-D", "data", "-p", str(port), "-k", folder, "-F"],
            port=port,
            stderr=subprocess.DEVNULL,
            **as_owner,
        ):
            yield f"postgres://toccata@127.0.0.1:{port}/postgres"


@contextmanager
def redis():
    port = free_port()
    with running(
        [program("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""],
        port=port,
        stdout=subprocess.DEVNULL,
    ):
        yield f"redis://127.0.0.1:{port}/0"
