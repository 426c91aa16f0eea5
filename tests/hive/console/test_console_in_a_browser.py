"""The console's main jobs in headless Chromium."""

import os
import re
import shutil

import pytest

from hive_support import ENUM, PRUNE

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    """The one in `CHROMIUM`, or on PATH, or else Playwright's own."""
    from playwright.sync_api import sync_playwright  # Not every test environment has it.

    names = filter(None, [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"])
    with sync_playwright() as playwright:
        program = next(filter(None, map(shutil.which, names)), playwright.chromium.executable_path)
        if not os.access(program, os.X_OK):
            pytest.fail("these tests need Chromium: put it on PATH or in CHROMIUM, or run `playwright install`")
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", *_OFFLINE])


@pytest.fixture
def page(browser, hive, admin_key):
    """Signed in by keyboard. The browser must report no broken policy, and ask no other site for anything."""
    with browser.new_context(base_url=f"{hive.url}/console/") as context:
        page, complaints = context.new_page(), []
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("request", lambda request: request.url.startswith(hive.url) or complaints.append(request.url))
        page.goto("lessons")
        page.get_by_label("Your key").fill(admin_key)
        page.keyboard.press("Enter")
        page.wait_for_url("**/lessons")
        yield page
        assert complaints == []


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()
    return page.inner_text("main")


def test_write_find_edit_vote_archive_and_restore(page):
    press(page, "Write a lesson", "link")
    page.get_by_label("Title").fill("Docker build: no space left on device")
    page.get_by_label("Text").fill(f"{PRUNE}\n\n![pixel](http://127.0.0.1:1/pixel.png)")
    assert "Agents can find it now" in press(page, "Save")
    assert page.inner_text(".prose code") == "docker system prune"

    press(page, "Agent's view", "link")
    page.get_by_label("Text").fill("Step 3/9\nERROR: failed to solve: docker build: no space left on device")
    assert "docker system prune" in press(page, "Show")
    press(page, "Lessons", "link")
    page.get_by_role("searchbox").fill("docker prune")
    press(page, "Search")
    press(page, "Docker build: no space left on device", "link")

    press(page, "Edit", "link")
    page.get_by_label("Text").fill(PRUNE.replace("24", "25"))
    press(page, "Save")
    assert "worked for 1" in press(page, "This worked")
    assert "Archived" in press(page, "Archive")
    assert "Restored" in press(page, "Restore")
    press(page, "2 versions", "link")
    assert "25" in page.inner_text(".source ins")


def test_settings_review_and_keys(page, builder):
    press(page, "Settings", "link")
    press(page, "Require review", "switch")
    lesson = builder.add(ENUM)
    assert ENUM in press(page, "Review", "link")
    assert "Nothing to review" in press(page, "Approve")
    assert builder.found("alembic enum values") == [lesson]

    press(page, "Keys", "link")
    page.get_by_label("Name").fill("Release bot")
    assert re.search(r"bhive_\w{48}", press(page, "Create the key"))
    page.get_by_role("listitem").filter(has_text="Build agents").get_by_text("Revoke…").click()
    press(page, "Revoke")
    assert builder.get("/v1/me").status_code == 403
    assert "signed out" in press(page, "Sign out")


def test_a_phone_the_dark_and_a_keyboard(page, builder):
    lesson = builder.add(f"```\n{'wide ' * 99}\n```\n{'w' * 300}", title="w" * 100)
    builder.post(f"/v1/memories/{lesson}/feedback", json={"verdict": "wrong", "reason": "w" * 300})
    builder.search("anything, so that there is a chart")
    page.set_viewport_size({"width": 360, "height": 700})
    for name in ("./", "lessons", "lesson", "versions", "edit", "preview", "review", "keys", "activity", "settings"):
        page.goto(f"{name}?id={lesson}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name

    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    for key in ("Tab", "Enter", "Tab"):  # Past the navigation.
        page.keyboard.press(key)
    assert page.get_attribute(":focus-visible", "aria-label") == "Require review"
