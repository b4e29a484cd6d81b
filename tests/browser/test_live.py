"""A pupil plays live to Chromium's fake camera and microphone, while their teacher watches."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, press, shows, signed_in, until
from tests.installs import Install
from tests.material import CLIPS, SCORE

IS_DRAWN_ON = """(selector) => {
    const canvas = document.querySelector(selector);
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    // The colour of a right hand's bones.
    return data.some((red, at) => !(at % 4) && red === 0xfb && data[at + 1] === 0xbf);
}"""


@contextmanager
def line_to(server):
    """A network between a browser and the server, which can go down."""
    line = SimpleNamespace(is_down=False, ends=[])

    def carry(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    def relay(near, *_):
        if not line.is_down:
            with socket.create_connection(("127.0.0.1", server.port)) as far:
                line.ends.append(near)
                threading.Thread(target=carry, args=(far, near), daemon=True).start()
                carry(near, far)

    def cut():
        line.is_down = True
        for end in line.ends:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), relay) as listener:
        listener.daemon_threads, line.cut = True, cut
        line.address = f"http://127.0.0.1:{listener.server_address[1]}"
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield line
        listener.shutdown()


@pytest.mark.parametrize("on_redis", [False, True], ids=["no settings", "two web processes"])
def test_a_pupil_plays_through_a_cut_while_the_teacher_watches(on_redis, chromium, tmp_path):
    with Install(tmp_path / "home", on_postgres_and_redis=on_redis) as install:
        school, server = install.stock([SCORE]), install.serve()
        line = install.enter_context(line_to(server))
        new_person = chromium(CLIPS / "slips.mp4")
        pupil = signed_in(new_person(line, width=390), *school.pupils[0].account)
        teacher = signed_in(
            new_person(install.web() if on_redis else server), *school.teacher.account
        )

        follow(pupil, "Piece 0", "Practise live")
        press(pupil, "Turn on the camera")
        for check in ("We see your hands", "We see the keys", "enough light", "We hear the piano"):
            pupil.get_by_text(check).wait_for()
        heard = pupil.evaluate(
            "() => document.querySelector('video').srcObject.getAudioTracks()[0].getSettings()"
        )
        assert not any(
            heard[care] for care in ("echoCancellation", "noiseSuppression", "autoGainControl")
        )
        shows(pupil, "Nobody is watching.")

        follow(teacher, "gradebook and work", "Live")
        shows(teacher, "getting ready")
        expect(pupil.locator("#watchers")).to_have_text("Watching you now: Teacher")
        follow(teacher, "Pupil0")
        press(pupil, "Start")
        began = pupil.evaluate("() => Date.now()")
        pupil.locator("#notes .right").first.wait_for()
        pupil.locator(".notation .now").first.wait_for()
        until(pupil, IS_DRAWN_ON, "#hands")
        teacher.get_by_text("bar ").wait_for()
        until(teacher, IS_DRAWN_ON, ".tile canvas")

        line.cut()
        pupil.get_by_text("The connection is lost").wait_for()
        pupil.wait_for_timeout(2000)
        line.is_down = False
        pupil.get_by_text("The connection is lost").wait_for(state="hidden")
        expect(pupil.locator("#playing-errors")).not_to_have_text("0", timeout=60_000)
        expect(teacher.locator("[data-shows=playing_errors]")).not_to_have_text("0")
        teacher.goto(f"/schools/{school.id}/audit/")
        shows(teacher, "watched live")
        shows(pupil, "Nobody is watching.")

        seconds = (pupil.evaluate("() => Date.now()") - began) / 1000
        press(pupil, "Finish")
        pupil.locator("#overall").wait_for()
        (take,) = pupil.request.get("/api/takes/").json()["results"]
        assert take["analysis"]["duration"] == pytest.approx(seconds, abs=1.5)
        press(pupil, "Discard" if on_redis else "Hand this one in")
        shows(pupil, "That try is deleted." if on_redis else "Handed in.")


def test_a_full_server_offers_plain_recording_and_that_survives_a_cut(chromium, tmp_path):
    big = tmp_path / "take.mp4"
    big.write_bytes(
        (CLIPS / "slips.mp4").read_bytes() + (5_000_000).to_bytes(4) + b"free" + bytes(4_999_992)
    )
    with Install(tmp_path / "home", TOCCATA_LIVE_PUPILS="0") as install:
        school, server = install.stock([SCORE]), install.serve()
        pupil = signed_in(chromium()(server), *school.pupils[0].account)
        follow(pupil, "Piece 0", "Practise live")
        press(pupil, "Turn on the camera")
        shows(pupil, "Live practice is full just now.")
        follow(pupil, "Record a try instead")

        sent = []

        def fail_after_one_part(route):
            sent.append(route.request.url)
            route.continue_() if len(sent) != 2 else route.abort()

        pupil.route("**/part/", fail_after_one_part)
        pupil.get_by_label("Your video").set_input_files(big)
        press(pupil, "Send this try")
        pupil.get_by_text("Waiting for the connection").wait_for()
        pupil.reload()
        pupil.get_by_label("Your video").set_input_files(big)
        press(pupil, "Send this try")
        expect(pupil.locator("#playing-errors")).to_have_text("3", timeout=90_000)
        # Three parts, and the one that failed.
        assert (len(sent), len(set(sent))) == (4, 1)
