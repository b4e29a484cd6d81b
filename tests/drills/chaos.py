"""Takes are submitted while every process is killed and started again, at random."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from tests.drills.ledger import QUICK, Ledger, a_take
from tests.installs import Install
from tests.material import CLIPS, SCORE, ffmpeg
from tests.servers import QUIET

SENDERS, SECONDS_BETWEEN_TAKES, VIDEO_EVERY = 4, 1.0, 20


def kill_at_random(folder, on_postgres_and_redis, *, count=200):
    with Install(folder / "home", on_postgres_and_redis=on_postgres_and_redis, **QUICK) as install:
        school = install.stock([SCORE], pupils=10)
        ledger, rng, kills = (
            Ledger(install.serve(stderr=QUIET["stderr"]), school),
            random.Random(0),
            Counter(),
        )

        def submit(number):
            content = a_take(number)
            if not number % VIDEO_EVERY:
                part = ("-i", CLIPS / "steady.mp4", "-t", str(8 + number / 50), "-c", "copy")
                content = ffmpeg(*part, folder / f"{number}.mp4").read_bytes()
            time.sleep(SECONDS_BETWEEN_TAKES)
            ledger.submit(content, number)

        with ThreadPoolExecutor(SENDERS) as senders:
            sending, victims = [senders.submit(submit, number) for number in range(count)], []
            while not all(one.done() for one in sending):
                time.sleep(rng.uniform(1, 7))
                # In a random order, but each in its turn.
                victims = victims or rng.sample(
                    [*install.servers, "analysis"], len(install.servers) + 1
                )
                kills[(victim := victims.pop()).split()[0]] += 1
                _kill(install, victim, rng)
            for one in sending:
                one.result()
        counts = ledger.counts()
        results = len(list(install.home.glob("media/analyses/*.npz")))
        due_to_go = int(install.evaluate("LooseFile.objects.filter(name__endswith='.npz').count()"))
        # One stored result for each take, and the reference's.
        counts["duplicated"] += max(0, results - due_to_go - 1 - counts["analysed"])
        return counts | {"kills": dict(kills)}


def _kill(install, victim, rng):
    if server := install.servers.get(victim):
        server.kill()
        time.sleep(rng.uniform(0, 2))
        server.start()
        return
    # The workers' processes alone, with any server around them left running.
    for server in install.servers.values():
        for process in server.family()[1:]:
            with suppress(psutil.NoSuchProcess):
                if {"toccata", "worker"} <= set(process.cmdline()):
                    process.kill()
