import json

import pytest
from playwright.sync_api import expect

from tests.browser.steps import follow, press, until
from tests.material import CLIPS, ffmpeg, real

IS_DRAWN_ON = """() => {
    const canvas = document.querySelector('#watch canvas');
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return data.some(Boolean) && document.getElementById('take').videoWidth;
}"""
IS_PLAYING_NEAR = """([id, time]) => {
    const { paused, currentTime } = document.getElementById(id);
    return !paused && Math.abs(currentTime - time) < 1;
}"""


def set_a_piece(teacher, recording):
    teacher.get_by_role("link", name="Pieces").click()
    teacher.get_by_label("Title").first.fill("Our piece")
    teacher.get_by_label("Your recording").set_input_files(recording)
    teacher.get_by_role("button", name="Add piece").click()
    follow(teacher, "Assign to Class")
    press(teacher, "Assign")
    expect(teacher.get_by_role("status").first).to_have_text("Assigned to Class.")


def send(pupil, recording):
    pupil.goto("/")
    pupil.get_by_role("link", name="Our piece").click()
    pupil.get_by_label("Your video").set_input_files(recording)
    pupil.get_by_role("button", name="Send this try").click()


@pytest.mark.slow
@pytest.mark.parametrize("clips", ["real", "rendered"])
def test_from_upload_to_review_on_postgres_redis_and_celery(start, sign_in, clips, tmp_path):
    if clips == "real":
        reference = take = real("eval/video/ode-to-joy-right-hand.mp4")
    else:
        reference = CLIPS / "teacher.mp4"
        take = ffmpeg("-i", CLIPS / "steady.mp4", "-c", "copy", tmp_path / "take.mkv")
    server = start("serve", on_postgres_and_redis=True)
    teacher, pupil, classmate = (
        sign_in(server, *server.enrol(name, role))
        for name, role in (("t", "teacher"), ("p", "pupil"), ("c", "pupil"))
    )
    set_a_piece(teacher, reference)
    news = []
    pupil.on(
        "websocket",
        lambda socket: socket.on("framereceived", lambda text: news.append(json.loads(text))),
    )
    send(pupil, take)

    assert int(pupil.locator("#overall").inner_text()) >= 90
    assert any(0 < told["progress"] < 1 for told in news)
    expect(pupil.locator("#playing-errors")).to_have_text("0")
    result = pupil.request.get("/api/takes/1/").json()["result"]
    assert result["measures"]["notes"]["score"] and result["measures"]["motion"]["score"]
    pupil.evaluate("() => { document.getElementById('take').currentTime = 5 }")
    until(pupil, IS_DRAWN_ON)

    private = (pupil.url, pupil.locator("#take").get_attribute("src"))
    assert [classmate.request.get(address).status for address in private] == [404, 404]

    teacher.goto(pupil.url)
    teacher.get_by_label("Mark").fill("77")
    teacher.get_by_role("button", name="Save review").click()
    expect(teacher.locator("#mark")).to_have_text("77")
    pupil.reload()
    expect(pupil.locator("#mark")).to_have_text("77")


def test_bad_files_and_tapped_bars_with_no_settings(start, sign_in, tmp_path):
    server = start("serve")
    teacher, pupil = (sign_in(server, *server.enrol(role, role)) for role in ("teacher", "pupil"))
    set_a_piece(teacher, ffmpeg("-i", CLIPS / "teacher.mp4", "-vn", tmp_path / "teacher.m4a"))
    whole = (CLIPS / "steady.mp4").read_bytes()
    for content, sentence in (
        (b"", "is empty"),
        (whole[: len(whole) // 2], "cut short"),
        (b"Dear teacher", "not a video"),
    ):
        send(pupil, {"name": "take.mp4", "mimeType": "video/mp4", "buffer": content})
        pupil.get_by_text(sentence).wait_for()

    send(pupil, ffmpeg("-i", CLIPS / "slips.mp4", "-vn", tmp_path / "slips.mp3"))
    assert "0:06 in your teacher's recording" in pupil.locator("#findings").inner_text()
    teacher.goto("/pieces/1/")
    teacher.get_by_text("Bars and sections").click()
    teacher.get_by_text("Bars: 0").wait_for()
    for second in (1, 3, 5):
        teacher.evaluate(
            "second => { document.getElementById('reference').currentTime = second }", second
        )
        teacher.get_by_role("button", name="Tap a bar line").click()
    teacher.get_by_role("button", name="Save places").click()
    teacher.get_by_text("Saved.", exact=True).wait_for()
    pupil.reload()
    assert "Bar 3" in pupil.locator("#findings").inner_text()


def test_the_demo_and_its_result_page(start, sign_in):
    server = start("demo")
    accounts = [server.printed.readline().split()[::2] for _ in range(4)][1:]
    page = sign_in(server, *accounts[1])
    follow(page, "Progress")
    expect(page.locator("figure svg")).to_have_count(8)
    page.goto("/takes/2/")
    expect(page.locator("#playing-errors")).to_have_text("3")
    expect(page.locator("#practise .finding")).to_have_count(3)
    expect(page.locator("#timeline button")).to_have_count(4)
    expect(page.locator(".notation .found")).to_have_count(4)

    page.locator("#findings .finding").nth(1).click()
    for player, around in (("take", 7.05), ("reference", 6.5)):
        until(page, IS_PLAYING_NEAR, [player, around])

    page.locator("#roll .played.notes").first.click()
    expect(page.locator("#pitch h3")).to_have_text("A semitone off: F♯4; the piece has F4")
    expect(page.locator("#pitch p")).to_contain_text("Hz: F♯4")
    expect(page.locator("#pitch svg")).to_have_count(2)

    press(page, "Play both in step")
    page.get_by_label("Speed").select_option("0.5")
    page.evaluate("() => { document.getElementById('take').currentTime = 13.3 }")
    until(page, IS_PLAYING_NEAR, ["reference", 11])
    page.get_by_text("Joint by joint").click()
    expect(page.locator("#curves .curve")).to_have_count(2)

    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 360
