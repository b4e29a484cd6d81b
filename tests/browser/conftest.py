"""Real servers, started with the `toccata` command, and Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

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


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def start_server(command, *, on_postgres_and_redis=False):
            env, port = os.environ | {"TOCCATA_HOME": str(tmp_path / "home")}, free_port()
            if on_postgres_and_redis:
                env |= {
                    "DATABASE_URL": stack.enter_context(postgres()),
                    "REDIS_URL": stack.enter_context(redis()),
                }
            server = stack.enter_context(
                running(
                    [*TOCCATA, command, "--port", str(port)],
                    env=env,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            address = server.stdout.readline().split()[-1].rstrip("/")
            if on_postgres_and_redis:
                stack.enter_context(running([*TOCCATA, "worker", "--concurrency", "1"], env=env))

            def enrol(name, role):
                arguments = [
                    "manage",
                    "enrol",
                    name,
                    "--school",
                    "School",
                    "--class",
                    "Class",
                    "--role",
                    role,
                ]
                return name, subprocess.check_output(
                    [*TOCCATA, *arguments], env=env, text=True
                ).split()[1]

            return SimpleNamespace(address=address, enrol=enrol, printed=server.stdout)

        yield start_server


@pytest.fixture
def sign_in():
    """Gives each person a browser of their own. Any script error fails the test."""
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program("chromium"), args=["--disable-background-networking"]
        )

        def as_person(server, username, password):
            page = browser.new_context(base_url=server.address).new_page()
            page.set_default_timeout(120_000)
            page.on("pageerror", errors.append)
            page.goto("/")
            page.get_by_label("Username").fill(username)
            page.get_by_label("Password").fill(password)
            page.get_by_role("button", name="Sign in").click()
            page.get_by_role("button", name="Sign out").wait_for()
            return page

        yield as_person
        browser.close()
    assert errors == []
