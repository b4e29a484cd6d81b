"""Single things that go wrong. Each ends in a result or a clear failure, and other jobs go on."""

import os
import shutil
import subprocess
import time
from ast import literal_eval
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

from tests.drills.ledger import QUICK, Ledger, a_take
from tests.installs import Install, send
from tests.material import CLIPS, SCORE, ffmpeg
from tests.servers import QUIET, eventually


@contextmanager
def running(home, on_postgres_and_redis, **options):
    with Install(home, on_postgres_and_redis=on_postgres_and_redis, **QUICK) as install:
        school = install.stock([SCORE], pupils=2)
        yield install, Ledger(install.serve(**options), school)


def workers(install):
    for server in install.servers.values():
        for process in server.family():
            with suppress(psutil.NoSuchProcess):
                if {"toccata", "worker"} <= set(process.cmdline()):
                    yield process


def retry_from_the_page(ledger):
    with httpx.Client(base_url=ledger.teacher.base_url, trust_env=False) as browser:
        sign_in(browser, ledger.school.teacher)
        assert "Retry" in browser.get("/jobs/").text
        browser.post("/jobs/retry/", data={"csrfmiddlewaretoken": browser.cookies["csrftoken"]})


def sign_in(browser, person):
    browser.get("/sign-in/")
    fields = dict(zip(("username", "password"), person.account, strict=True))
    browser.post("/sign-in/", data=fields | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})


def outlast_the_timeout(folder, on_postgres_and_redis):
    """The lease, and Redis's visibility timeout, are both four seconds here."""
    long = ffmpeg(
        "-stream_loop", "5", "-i", CLIPS / "steady.mp4", "-c", "copy", folder / "long.mp4"
    )
    with running(folder / "home", on_postgres_and_redis) as (install, ledger):
        if on_postgres_and_redis:
            install.start("worker", "--concurrency", "1")
        slow = ledger.submit(long.read_bytes())
        eventually(lambda: ledger.state_of(slow)["state"] == "running")
        began = time.monotonic()
        ledger.submit(a_take(1), 1)
        eventually(lambda: ledger.state_of(slow)["state"] != "running", 600)
        seconds = round(time.monotonic() - began)
        assert (
            seconds > 2 * int(QUICK["TOCCATA_LEASE_SECONDS"])
            and int(install.evaluate(f"Analysis.objects.get(take={slow}).attempt")) == 1
        )
        return ledger.counts() | {"job_seconds": seconds}


def crash_the_worker(folder, on_postgres_and_redis):
    """No file is known to crash a decoder, so whoever opens this one is made to segfault."""
    with running(folder / "home", on_postgres_and_redis, stderr=QUIET["stderr"]) as (
        install,
        ledger,
    ):
        size, crashes = (CLIPS / "slips.mp4").stat().st_size, set()
        poison = ledger.submit((CLIPS / "slips.mp4").read_bytes())
        others = [ledger.submit(a_take(number), 1) for number in range(5)]

        def has_given_up():
            for process in workers(install):
                with suppress(psutil.NoSuchProcess, OSError):
                    opened = [Path(file.path) for file in process.open_files()]
                    if any(
                        "recordings" in file.parts and file.stat().st_size > size / 2
                        for file in opened
                    ):
                        process.send_signal(11)
                        crashes.add(process.pid)
            return ledger.state_of(poison)["state"] in ("done", "failed")

        eventually(has_given_up, 180)
        assert "went wrong on our side" in ledger.state_of(poison)["error"] and len(crashes) == 3
        assert all(ledger.state_of(other)["state"] == "done" for other in others)
        retry_from_the_page(ledger)
        return ledger.counts() | {"crashes": len(crashes)}


@contextmanager
def filled_during(ledger, take, home, free):
    eventually(lambda: ledger.state_of(take)["progress"] > 0)
    with suppress(OSError), (home / "filler").open("wb", 0) as filler:
        while shutil.disk_usage(home).free > free:
            filler.write(bytes(100_000))
    yield
    (home / "filler").unlink()


def fill_the_disk(folder, on_postgres_and_redis):
    """The home is a small file system of its own, which takes root to mount."""
    (home := folder / "home").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=100m", "drill", home], check=True)
    try:
        with running(home, on_postgres_and_redis, stderr=QUIET["stderr"]) as (_, ledger):
            for seconds, free in ((9, 10_000_000), (10, 0)):
                part = ("-i", CLIPS / "slips.mp4", "-t", str(seconds), "-c", "copy")
                caught = ledger.submit(ffmpeg(*part, folder / "take.mp4").read_bytes())
                with filled_during(ledger, caught, home, free):
                    refused = send(ledger.pupils[1], ledger.school.work[0], os.urandom(2_000_000))
                    assert (refused.status_code, "disk is full" in refused.text) == (507, True)
                    assert ledger.teacher.get("/readyz").text == "not working: disk"
                    # With no byte left, SQLite can't even note a failure, and the job has to wait.
                    if is_told := free or on_postgres_and_redis:
                        eventually(lambda id=caught: "disk is full" in ledger.state_of(id)["error"])
                    else:
                        time.sleep(15)
                ledger.submit(a_take(seconds), 1)
                if is_told:
                    retry_from_the_page(ledger)
                eventually(ledger.is_idle)
            return ledger.counts()
    finally:
        subprocess.run(["umount", "--lazy", home], check=True)


def flood_the_queue(folder, on_postgres_and_redis):
    with Install(folder / "home", on_postgres_and_redis=on_postgres_and_redis, **QUICK) as install:
        schools = [install.stock([SCORE], pupils=5, school=name) for name in ("Busy", "Quiet")]
        server = install.serve()
        busy, quiet = (Ledger(server, school) for school in schools)
        busy.submit(a_take(100))
        eventually(busy.is_idle)
        # Held still, as if they were busy with long videos, while the queue fills.
        for process in (held := list(workers(install))):
            process.suspend()
        for number in range(100):
            busy.submit(a_take(number), number)
        single = quiet.submit(a_take(0))
        for process in held:
            process.resume()
        counts = [ledger.counts() for ledger in (busy, quiet)]
        # A result is written as its job ends.
        results = install.evaluate("list(Analysis.objects.values_list('take', 'performance'))")
        ended = {
            id: (install.home / "media" / name).stat().st_mtime
            for id, name in literal_eval(results)
        }
        before = sum(ended[id] < ended[single] for id in busy.accepted[1:])
        assert before <= 5, before
        return {name: counts[0][name] + counts[1][name] for name in counts[0]} | {
            "served_before": before
        }
