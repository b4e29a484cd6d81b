"""`make bench-live`: pupils stream real clips over real sockets, while a teacher watches."""

import argparse
import asyncio
import json
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from websockets.asyncio.client import connect

from ml.live.stream import Picture
from tests import streaming
from tests.installs import Install, analysed, api, send
from tests.material import CLIPS, DATA, SCORE

VIDEOS = DATA / "eval" / "video"
NAMES = [
    "scarlatti",
    "dark-upright",
    "ode-to-joy-right-hand",
    "side-portrait-dim",
    "keyboard-strip",
    "side-upright-fast",
    "beginner-portrait",
    "closeup-left-hand",
]
WITH_PIANO = NAMES[:6]
SECONDS = 45
# The fastest that the server's limits allow, as times real time.
HURRY = 5


def report(**figures):
    print(json.dumps(figures), flush=True)


def p95(seconds):
    return round(1000 * float(np.percentile(seconds, 95)))


def cpu_seconds(server):
    web, *rest = (sum(process.cpu_times()[:2]) for process in server.family())
    return {"web": web, "coaches": sum(rest), "this_client": time.process_time()}


async def play(server, pupil, work, timed, together, delays):
    options = streaming.socket_options(server, pupil, streaming.practice_path(pupil, work))
    async with connect(**options) as socket:
        await socket.recv()
        await socket.send("play")
        await together.wait()
        began, sent = time.monotonic() + 1 + np.random.default_rng(pupil.member).random(), {}

        async def listen():
            async for text in socket:
                now, message = time.monotonic(), json.loads(text)
                if message["type"] == "hands":
                    delays.frames.append(now - sent[message["time"]])
                # From the moment that the key was struck, which is before its sound can be sent.
                delays.notes += [now - began - note["time"] for note in message.get("notes", ())]

        listening = asyncio.create_task(listen())
        for due, record in timed:
            await asyncio.sleep(began + due - time.monotonic())
            if isinstance(record, Picture):
                sent[record.time] = time.monotonic()
                delays.sent += 1
            await socket.send(bytes(record))
        await asyncio.sleep(1)
        assert not listening.done(), socket.close_reason
        listening.cancel()


async def teach(server, school, together, delays):
    """Watches the grid, and asks for a page twice a second."""
    path, client = f"/ws/classes/{school.group}/live/", api(server, school.teacher)
    async with connect(**streaming.socket_options(server, school.teacher, path)):
        await together.wait()
        before = cpu_seconds(server)
        for _ in range(2 * SECONDS):
            answer = await asyncio.to_thread(client.get, f"/api/classes/{school.group}/gradebook/")
            delays.pages.append(answer.raise_for_status().elapsed.total_seconds())
            await asyncio.sleep(0.5 - delays.pages[-1])
        delays.cores = {
            name: round((spent - before[name]) / SECONDS, 2)
            for name, spent in cpu_seconds(server).items()
        }


async def under_load(server, school):
    delays = SimpleNamespace(frames=[], notes=[], pages=[], sent=0)
    together, count = asyncio.Barrier(len(school.pupils) + 1), len(school.pupils)
    clips = [list(streaming.looped(VIDEOS / f"{name}.mp4", SECONDS)) for name in NAMES]
    await asyncio.gather(
        teach(server, school, together, delays),
        *(
            play(
                server, pupil, school.work[n % len(NAMES)], clips[n % len(NAMES)], together, delays
            )
            for n, pupil in enumerate(school.pupils)
        ),
    )
    report(
        frames_sent=delays.sent,
        frames_answered=len(delays.frames),
        notes=len(delays.notes),
        page_p95_ms=p95(delays.pages),
        cores=delays.cores,
    )
    report(
        pupils=count,
        fps=round(len(delays.frames) / count / SECONDS, 1),
        p95_ms=p95(delays.frames),
        note_p95_ms=p95(delays.notes),
    )


def hurried(socket, timed, every=lambda due: None):
    began = time.monotonic()
    for due, record in timed:
        # Time that is lost isn't made up for.
        began = max(began, time.monotonic() - due / HURRY - 0.1)
        time.sleep(max(0, began + due / HURRY - time.monotonic()))
        socket.send(bytes(record))
        every(due)


def live_against_uploaded(server, pupil, work, clip):
    with streaming.socket_to(server, pupil, streaming.practice_path(pupil, work)) as socket:
        socket.send("play")
        hurried(socket, streaming.records_of(clip))
        socket.send("finish")
        heard, client = [], api(server, pupil)
        takes = (
            streaming.until(socket, "finished", heard)["take"],
            send(client, work, clip.read_bytes()).json()["id"],
        )
    live, uploaded = (analysed(client, take)["result"] for take in takes)
    report(
        clip=clip.stem,
        live=live["overall"],
        uploaded=uploaded["overall"],
        notes_called=sum(len(one.get("notes", ())) for one in heard),
        called_wrong=sum(
            note["verdict"] == "wrong" for one in heard for note in one.get("notes", ())
        ),
        errors_while_playing=sum(len(one.get("mistakes", ())) for one in heard),
        errors_uploaded=uploaded["playing_errors"],
    )


def for_an_hour(server, pupil, work):
    marks = [5, 15, 30, 45, 59]
    with streaming.socket_to(server, pupil, streaming.practice_path(pupil, work)) as socket:

        def every(due):
            while socket.recv_messages.frames.qsize():
                socket.recv()
            if marks and due > 60 * marks[0]:
                megabytes = sum(process.memory_info().rss for process in server.family()) / 1e6
                report(minutes=marks.pop(0), megabytes=round(megabytes))

        socket.send("play")
        hurried(socket, streaming.looped(VIDEOS / "scarlatti.mp4", 59.5 * 60), every)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pupils", type=int, default=8)
    parser.add_argument(
        "--only", choices=["load", "scores", "hour"], help="the hour takes 12 minutes"
    )
    options = parser.parse_args()
    clips = [VIDEOS / f"{name}.mp4" for name in WITH_PIANO]
    with (
        tempfile.TemporaryDirectory() as folder,
        Install(
            Path(folder),
            TOCCATA_LIVE_PUPILS=str(options.pupils),
            TOCCATA_WORKER_NICENESS="10",
            TOCCATA_UPLOAD_MEGABYTES="4000",
        ) as install,
    ):
        # A clip with no piano is played against the sample piece.
        sample = (CLIPS / "teacher.mp4", SCORE)
        references = clips[:1] if options.only == "hour" else [*clips, sample, SCORE]
        school, server = install.stock(references, pupils=options.pupils), install.serve()
        if options.only == "hour":
            for_an_hour(server, school.pupils[0], school.work[0])
        if options.only in (None, "scores"):
            samples = [
                (school.work[6], CLIPS / f"{name}.mp4") for name in ("slips", "flat-fingers")
            ]
            for work, clip in [*zip(school.work, clips, strict=False), *samples]:
                live_against_uploaded(server, school.pupils[0], work, clip)
        if options.only in (None, "load"):
            asyncio.run(under_load(server, school))


if __name__ == "__main__":
    main()
