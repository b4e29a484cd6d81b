"""The live protocol, against a real server."""

import time
from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed, InvalidStatus

from ml.live.stream import HEADER, Picture, Samples
from tests.installs import Install, analysed, api
from tests.material import CLIPS, SCORE
from tests.servers import eventually
from tests.streaming import practice_path, records_of, socket_to, stream, until

SILENCE = bytes(Samples(16000, bytes(1280)))


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with Install(tmp_path_factory.mktemp("live"), TOCCATA_LIVE_PUPILS="2") as install:
        school, server = install.stock([SCORE], pupils=4), install.serve()

        def join(number=0, path=None):
            pupil = school.pupils[number]
            return socket_to(server, pupil, path or practice_path(pupil, school.work[0]))

        yield SimpleNamespace(**vars(school), home=install.home, server=server, join=join)


def closing(socket):
    with pytest.raises(ConnectionClosed) as closed:
        until(socket, "never")
    return closed.value.rcvd.code, closed.value.rcvd.reason


def takes_of(live, number):
    return api(live.server, live.pupils[number]).get("/api/takes/").json()["results"]


def test_a_killed_server_keeps_what_it_had_and_the_rest_is_added_after(live):
    timed, path = records_of(CLIPS / "slips.mp4", 5), practice_path(live.pupils[0], live.work[0])
    half = next(index for index, (due, _) in enumerate(timed) if due > 12)
    with live.join(path=path) as socket:
        socket.send("play")
        stream(socket, timed[:half])
        saved = until(socket, "saved", bytes=sum(len(bytes(one)) for _, one in timed[:half]))
        live.server.kill()
    live.server.start()
    with live.join(path=path) as socket:
        ready = until(socket, "ready")
        assert (ready["saved"], round(ready["seconds"])) == (saved["bytes"], 12)
        assert ready["playing_errors"] > 0
        socket.send("play")
        stream(socket, timed[half:])
        socket.send("finish")
        id = until(socket, "finished")["take"]
    client = api(live.server, live.pupils[0])
    take = analysed(client, id)
    assert (take["result"]["playing_errors"], take["handed_in"]) == (3, None)
    assert take["analysis"]["duration"] == pytest.approx(timed[-1][0], abs=0.2)
    with live.join(path=path) as socket:
        assert until(socket, "finished")["take"] == id
    assert client.delete(f"/api/takes/{id}/").status_code == 204
    assert not [*live.home.glob("media/recordings/*"), *live.home.glob("media/parts/*")]


def test_a_closed_tab_leaves_a_take_but_the_framing_check_leaves_nothing(live):
    for words in ([], ["play"]):
        with live.join(1) as socket:
            until(socket, "ready")
            for message in (*words, SILENCE * 50):
                socket.send(message)
            socket.close(1001)
    (take,) = eventually(lambda: takes_of(live, 1))
    done = analysed(api(live.server, live.pupils[1]), take["id"])
    assert done["analysis"]["duration"] == pytest.approx(2, abs=0.1)


def test_a_backlog_loses_pictures_to_the_coach_but_never_sound(live):
    timed, heard = records_of(CLIPS / "steady.mp4", 5), []
    with live.join() as socket:
        socket.send("play")
        for start in range(0, len(timed), 30):
            socket.send(b"".join(bytes(record) for _, record in timed[start : start + 30]))
        pictures = [record for _, record in timed if isinstance(record, Picture)]
        until(socket, "hands", heard, time=pictures[-1].time)
    places = [one["place"]["share"] for one in heard if one.get("place")]
    assert sum(one["type"] == "hands" for one in heard) < len(pictures) / 4
    assert places[-1] == 1 and sum(len(one.get("notes", ())) for one in heard) >= 36


def test_a_newcomer_is_told_when_it_is_full_and_a_pupil_has_one_seat(live):
    with live.join(0) as first, live.join(1) as second:
        until(first, "ready"), until(second, "ready")
        with live.join(2) as third:
            assert closing(third) == (4503, "Live practice is full just now.")
        second.close()
        time.sleep(0.3)
        with live.join(0) as again:
            until(again, "ready")
            assert closing(first)[0] == 4409


@pytest.mark.parametrize(
    ("messages", "code", "words"),
    [
        (["stop"], 4400, "play or finish"),
        ([b"\x02\x80"], 4400, "cut short"),
        ([HEADER.pack(7, 0, 1) + b"x"], 4400, "neither"),
        ([bytes(Picture(0, b"GIF89a"))], 4400, "JPEG"),
        ([bytes(Samples(7, b"12"))], 4400, "usual rate"),
        ([HEADER.pack(2, 0, 0) * 101], 4400, "100 records"),
        ([bytes(1_000_001)], 1009, ""),
        ([HEADER.pack(2, 0, 0) * 100] * 60, 4429, "faster"),
        ([bytes(Samples(8000, bytes(990_000)))], 4429, "faster"),
    ],
    ids=range(9),
)
def test_a_bad_message_closes_that_socket_alone_and_says_why(live, messages, code, words):
    with live.join(0) as other, live.join(1) as socket:
        until(other, "ready"), until(socket, "ready")
        with pytest.raises(ConnectionClosed) as closed:
            for message in messages:
                socket.send(message)
            until(socket, "never")
        assert closed.value.rcvd.code == code and words in closed.value.rcvd.reason
        for harmless in (b"", "", HEADER.pack(1, 0, 0)):
            other.send(harmless)
        stream(other, records_of(CLIPS / "steady.mp4", 5)[:1])


@settings(max_examples=15)
@given(st.lists(st.binary(max_size=40) | st.text(max_size=5), min_size=1, max_size=4))
def test_any_messages_end_in_a_reason_or_a_finish(live, messages):
    with live.join(2) as socket, pytest.raises(ConnectionClosed) as closed:
        for message in (*messages, "finish"):
            socket.send(message)
        until(socket, "never")
    assert closed.value.rcvd.code == 1000 or (
        closed.value.rcvd.code == 4400 and closed.value.rcvd.reason
    )


def test_a_coach_that_dies_is_replaced(live):
    with live.join() as socket:
        until(socket, "ready")
        for process in live.server.family():
            if "ml.live.coaches" in process.cmdline():
                process.kill()
        socket.send(SILENCE)
        assert closing(socket)[0] == 1011
    eventually(lambda: both_get_in(live))


def both_get_in(live):
    with suppress(ConnectionClosed), live.join() as socket, live.join(1) as other:
        return until(socket, "ready") and until(other, "ready")


def test_withdrawing_consent_stops_the_recording_and_keeps_none_of_it(live):
    before = set(live.home.glob("media/parts/*"))
    with live.join(3) as socket:
        socket.send("play")
        socket.send(SILENCE)
        until(socket, "saved", bytes=len(SILENCE))
        consent = f"/api/members/{live.pupils[3].member}/consent/"
        api(live.server, live.teacher).put(consent, json={"may_record": False})
        assert closing(socket)[0] == 4403
    assert (takes_of(live, 3), set(live.home.glob("media/parts/*")) - before) == ([], set())
    with pytest.raises(InvalidStatus), live.join(3):
        pass
