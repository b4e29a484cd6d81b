import pytest
from playwright.sync_api import expect

from ml.types import Note
from tests.browser.steps import follow, press, shows, signed_in
from tests.material import played, strokes


def test_both_tests_through_the_microphone(start, chromium, tmp_path):
    server = start("serve")
    teacher, pupil = (server.enrol(role, role) for role in ("teacher", "pupil"))
    # The microphone plays its file round and round, so each ends with a long rest.
    rest, taps = Note(9, 9, 60, 1), strokes(11)
    tries = {
        "Test dexterity": (taps, "#milliseconds"),
        "Test span": ([Note(0.8, 2.4, 48, 75), Note(1.5, 2.4, 55, 75)], "#measured dd"),
    }
    results = []
    for number, (test, (notes, result)) in enumerate(tries.items()):
        microphone = played([*notes, rest], tmp_path / f"{number}.wav")
        page = signed_in(chromium(microphone, has_picture=False)(server, width=390), *pupil)
        follow(page, "Hands", test)
        press(page, "Record here")
        page.get_by_text("● 0:04").wait_for()
        press(page, "Stop")
        shows(page, "Your last try")
        results.append(page.locator(result).inner_text())
    assert int(results[0]) == pytest.approx(1000 * (taps[9].onset - taps[0].onset), abs=40)
    assert results[1] == "5th"

    follow(page, "Next: L1-3", "pupil")
    shows(page, "first try")
    expect(page.locator("#changes")).to_contain_text(results[0])
    expect(page.locator("#spans tbody tr").first).to_contain_text("5th")

    page = signed_in(chromium()(server), *teacher)
    page.goto("/pupils/2/hands/")
    page.get_by_label("R1-5").select_option(label="octave")
    press(page, "Save spans")
    shows(page, "Saved.")
    follow(page, "Toccata", "Class gradebook", "Finger tests")
    shows(page, "Standard deviation")
    expect(page.locator("#dexterity")).to_contain_text(results[0])
    expect(page.locator("#spans tbody td:last-child")).to_have_text(["5th", "octave"])
