"""Sends takes as a stubborn client would, and afterwards checks the server against its promises."""

import io
import time
from collections import Counter
from contextlib import suppress

import httpx
import mido

from tests.installs import api, send
from tests.material import SCORE, perceived
from tests.servers import eventually

# Short, so that the drills needn't wait long for what a dead worker held.
QUICK = {"TOCCATA_LEASE_SECONDS": "4", "TOCCATA_REQUESTS_A_MINUTE": "100000"}


def a_take(number):
    """The sample piece as MIDI, at a pace that tells its number."""
    beat, track, now = 400_000 + 1000 * number, mido.MidiTrack(), 0
    track.append(mido.MetaMessage("set_tempo", tempo=beat))
    notes = perceived(SCORE).sound.notes
    events = [(note.onset, "note_on", note.pitch) for note in notes]
    for seconds, kind, pitch in sorted(
        events + [(note.offset, "note_off", note.pitch) for note in notes]
    ):
        track.append(mido.Message(kind, note=pitch, time=round(960 * seconds) - now))
        now = round(960 * seconds)
    mido.MidiFile(tracks=[track]).save(file=(file := io.BytesIO()))
    return file.getvalue()


def stubbornly(ask):
    """The answer, once the server gives one that isn't its own failure."""

    def attempt():
        with suppress(httpx.TransportError):
            answer = ask()
            return answer.status_code < 500 and answer.raise_for_status()
        time.sleep(0.3)

    return eventually(attempt, 180)


class Ledger:
    def __init__(self, server, school):
        self.school, self.accepted = school, []
        self.pupils = [api(server, pupil) for pupil in school.pupils]
        self.teacher = api(server, school.teacher)

    def submit(self, content, number=0):
        pupil = self.pupils[number % len(self.pupils)]
        self.accepted.append(
            id := stubbornly(lambda: send(pupil, self.school.work[0], content)).json()["id"]
        )
        return id

    def takes(self):
        found, address = [], "/api/takes/"
        while address:
            page = stubbornly(lambda: self.teacher.get(address)).json()  # noqa: B023
            found, address = found + page["results"], page["next"]
        return found

    def state_of(self, id):
        return stubbornly(lambda: self.teacher.get(f"/api/takes/{id}/")).json()["analysis"]

    def is_idle(self):
        time.sleep(0.5)
        return all(take["analysis"]["state"] in ("done", "failed") for take in self.takes())

    def counts(self):
        """A duplicate is a take that the server has, but never answered with."""
        with suppress(AssertionError):
            eventually(self.is_idle, 300)
        takes = self.takes()
        scored = Counter(take["id"] for take in takes if take["analysis"]["overall"] is not None)
        analysed = sum(id in scored for id in set(self.accepted))
        return {
            "accepted": len(self.accepted),
            "analysed": analysed,
            "lost": len(self.accepted) - analysed,
            "duplicated": sum(scored.values()) - analysed,
        }
