"""Real servers, for tests, drills and benchmarks. Each can be killed and started again."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress

import psutil

from tests.material import program

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def eventually(look, seconds=90):
    """What `look` gives, once that is true."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, f"never true: {look}"
        time.sleep(0.2)
    return found


class Server:
    def __init__(self, command, *, port=None, address=None, **options):
        self.command, self.port, self.address, self.options = command, port, address, options

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        family = self.family()
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(3)
        self.kill(family)

    def start(self):
        self.process = subprocess.Popen(self.command, **self.options)
        if self.port:
            eventually(lambda: is_open(self.port) or self.process.poll() is not None)
            assert self.process.poll() is None, f"{self.command} didn't start"
        return self

    def family(self):
        with suppress(psutil.NoSuchProcess):
            head = psutil.Process(self.process.pid)
            return [head, *head.children(recursive=True)]
        return []

    def kill(self, family=None):
        """With all its children, and with no chance to tidy up."""
        family = family or self.family()
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()
        eventually(lambda: all(map(_is_dead, family)))


def _is_dead(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def postgres():
    # Postgres refuses to run as root.
    owner, port = "nobody" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if owner:
            shutil.chown(folder, owner)
        as_owner = {"user": owner, "cwd": folder, **QUIET}
        subprocess.run(
            [program("initdb"), "-D", "data", "-U", "toccata", "-A", "trust", "-E", "UTF8", "-N"],
            check=True,
            **as_owner,
        )
        with Server(
            [program("postgres"), "-D", "data", "-p", str(port), "-k", folder, "-F"],
            port=port,
            address=f"postgres://toccata@127.0.0.1:{port}/postgres",
            **as_owner,
        ) as server:
            yield server


def redis():
    port = free_port()
    command = [program("redis-server"), "--port", str(port), "--bind", "127.0.0.1", "--save", ""]
    return Server(command, port=port, address=f"redis://127.0.0.1:{port}/0", **QUIET)
