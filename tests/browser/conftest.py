"""Real servers, started with the `toccata` command, and Chromium."""

import os
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.steps import signed_in
from tests.material import ffmpeg, program
from tests.servers import TOCCATA, free_port, postgres, redis, running


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def start_server(command, *, on_postgres_and_redis=False, **settings):
            env, port = (
                os.environ | {"TOCCATA_HOME": str(tmp_path / "home")} | settings,
                free_port(),
            )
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
def chromium(tmp_path):
    """Opens a browser, whose camera and microphone play `clip`. Any script error fails the test."""
    errors = []
    with sync_playwright() as playwright:

        def launch(clip=None, *, has_picture=True):
            flags = [
                "--disable-background-networking",
                "--use-fake-device-for-media-stream",
                "--use-fake-ui-for-media-stream",
            ]
            if clip:
                sound = ffmpeg("-i", clip, "-ar", "48000", tmp_path / f"{clip.stem}-heard.wav")
                flags.append(f"--use-file-for-fake-audio-capture={sound}")
            if clip and has_picture:
                picture = ffmpeg(
                    "-i", clip, "-r", "30", "-q:v", "3", tmp_path / f"{clip.stem}.mjpeg"
                )
                flags.append(f"--use-file-for-fake-video-capture={picture}")
            browser = playwright.chromium.launch(executable_path=program("chromium"), args=flags)

            def new_person(server, *, width=1280):
                page = browser.new_context(
                    base_url=server.address, viewport={"width": width, "height": 800}
                ).new_page()
                page.set_default_timeout(90_000)
                page.on("pageerror", errors.append)
                page.on("dialog", lambda dialog: dialog.accept())
                return page

            return new_person

        yield launch
    assert errors == []


@pytest.fixture
def sign_in(chromium):
    new_person = chromium()
    return lambda server, *account: signed_in(new_person(server), *account)
