"""What people do on any page, and what every page has to be."""

import pytest
from axe_playwright_python.sync_playwright import Axe


def until(page, condition, argument=None):
    """The pages forbid eval, which Playwright's own waiting needs."""
    for _ in range(200):
        if page.evaluate(condition, argument):
            return
        page.wait_for_timeout(100)
    pytest.fail(f"never true: {condition}")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name).first.click()


def fill(page, **fields):
    for label, text in fields.items():
        page.get_by_label(label).first.fill(str(text))


def signed_in(page, username, password):
    page.goto("/")
    fill(page, username=username, Password=password)
    press(page, "Sign in")
    page.get_by_role("button", name="Sign out").wait_for()
    return page


def shows(page, text):
    """And the page fits its screen, and has nothing serious for axe-core to find."""
    page.get_by_text(text).filter(visible=True).first.wait_for()
    page.wait_for_load_state()
    found = Axe().run(page).response["violations"]
    assert [
        (one["id"], one["nodes"][0]["html"])
        for one in found
        if one["impact"] in ("serious", "critical")
    ] == []
    assert (
        page.evaluate("() => document.documentElement.scrollWidth") <= page.viewport_size["width"]
    )
