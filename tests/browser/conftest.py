"""Real servers, started with the `toccata` command, and Chromium."""

from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.steps import signed_in
from tests.installs import Install
from tests.material import ffmpeg, program


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def start_server(command, **settings):
            install = stack.enter_context(Install(tmp_path / "home", **settings))
            server = install.serve(command)

            def enrol(name, role):
                place = ("--school", "School", "--class", "Class", "--role", role)
                return name, install.run("manage", "enrol", name, *place).stdout.split()[1]

            return SimpleNamespace(
                address=server.address, enrol=enrol, printed=server.process.stdout
            )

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
                page.on(
                    "console",
                    lambda said: (
                        "Content Security Policy" in said.text and errors.append(said.text)
                    ),
                )
                page.on("dialog", lambda dialog: dialog.accept())
                return page

            return new_person

        yield launch
    assert errors == []


@pytest.fixture
def sign_in(chromium):
    new_person = chromium()
    return lambda server, *account: signed_in(new_person(server), *account)
