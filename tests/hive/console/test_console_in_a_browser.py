"""The console's main jobs in headless Chromium."""

import base64
import hashlib
import json
import os
import re
import shutil
import subprocess

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from hive_support import BHIVED, ENUM, PRUNE, sighting
from support import BIN

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("browser")]

_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@pytest.fixture(scope="module")
def browser(certificate):
    """The one in `CHROMIUM`, or on PATH, or else Playwright's own."""
    from playwright.sync_api import sync_playwright  # Not every test environment has it.

    names = filter(None, [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"])
    with sync_playwright() as playwright:
        program = next(filter(None, map(shutil.which, names)), playwright.chromium.executable_path)
        if not os.access(program, os.X_OK):
            pytest.fail("these tests need Chromium: put it on PATH or in CHROMIUM, or run `playwright install`")
        own = x509.load_pem_x509_certificate(certificate[0].cert_chain_pems[0].bytes()).public_key()
        pin = hashlib.sha256(own.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()
        trust = f"--ignore-certificate-errors-spki-list={base64.b64encode(pin).decode()}"
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", trust, *_OFFLINE])


@pytest.fixture
def provider(company):
    return company


@pytest.fixture
def page(browser, hive, admin_key):
    """Signed in by keyboard. The browser must report no broken policy, and ask no other site for anything."""
    with browser.new_context(base_url=f"{hive.url}/console/") as context:
        page, complaints = context.new_page(), []
        page.on("console", lambda message: "Content Security" in message.text and complaints.append(message.text))
        page.on("request", lambda request: request.url.startswith(hive.url) or complaints.append(request.url))
        page.goto("lessons")
        page.get_by_label("key").fill(admin_key)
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
    assert "Agents can find it" in press(page, "Save")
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
    assert re.search(r"bhive_team_\w{48}", press(page, "Create the key"))
    page.get_by_role("listitem").filter(has_text="Build agents").get_by_text("Revoke…").click()
    press(page, "Revoke")
    assert builder.get("/v1/me").status_code == 403
    assert "signed out" in press(page, "Sign out")


def test_a_phone_the_dark_and_a_keyboard(page, builder):
    lesson = builder.add(f"```\n{'wide ' * 99}\n```\n{'w' * 300}", title="w" * 100)
    builder.post(f"/v1/memories/{lesson}/feedback", json={"verdict": "wrong", "reason": "w" * 300})
    builder.search("anything, so that there is a chart", trigger="message", project={"id": "1", "name": "w" * 100})
    builder.post("/v1/sightings", json=sighting("w" * 100, "w" * 300))
    builder.get("/v1/overview")
    page.set_viewport_size({"width": 360, "height": 700})
    for name in (
        "./",
        "lessons",
        "lesson",
        "versions",
        "edit",
        "preview",
        "drafts",
        "review",
        "keys",
        "activity",
        "settings",
    ):
        page.goto(f"{name}?id={lesson}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360, name

    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    for key in ("Tab", "Enter", "Tab"):  # Past the navigation.
        page.keyboard.press(key)
    assert page.get_attribute(":focus-visible", "aria-label") == "Require review"


def double_click(page, name, pause, delay):
    """Two clicks on one spot, `pause` ms apart, over a link that takes `delay` ms."""
    button = page.get_by_role("button", name=name, exact=True).first
    button.click(trial=True)
    box, link = button.bounding_box(), page.context.new_cdp_session(page)
    link.send("Network.enable")
    speed = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    link.send("Network.emulateNetworkConditions", speed | {"latency": delay})
    for wait in (pause, 500 + 4 * delay):
        page.mouse.click(box["x"] + 10, box["y"] + 10)
        page.wait_for_timeout(wait)
    page.locator("main [role=status]").first.wait_for()
    return page.inner_text("main")


@pytest.mark.parametrize(("pause", "delay"), [(350, 0), (350, 150), (100, 150)])
def test_a_double_click_does_one_thing(page, api, builder, pause, delay):
    api.patch("/v1/team", json={"require_review": True, "log_unanswered": True})
    for name in ("First", "Second", "Third"):
        builder.add(f"{name} text.", title=name)
        builder.search(f"zeppelin{name}")
    api.get("/v1/overview")
    page.goto("review")
    press(page, "Approve")  # With a notice above them, the next buttons come to lie where these did.
    assert "“Second”" in double_click(page, "Approve", pause, delay)
    page.goto("unanswered")
    press(page, "Dismiss")
    assert "“zeppelinSecond”" in double_click(page, "Dismiss", pause, delay)
    assert [api.get(path).json()["total"] for path in ("/v1/reviews", "/v1/unanswered")] == [1, 1]

    page.goto("keys")
    page.get_by_label("Name").fill("Release bot")
    made = re.search(r"bhive_\w+", double_click(page, "Create the key", pause, delay))[0]
    page.goto(f"revoke?id={api.get('/v1/me', headers={'X-API-Key': made}).json()['key_id']}")
    successor = re.search(r"bhive_\w+", double_click(page, "Revoke and replace", pause, delay))[0]
    assert [api.get("/v1/me", headers={"X-API-Key": key}).status_code for key in (made, successor)] == [403, 200]
    assert [key["name"] for key in api.get("/v1/keys").json()["keys"]].count("Release bot") == 2


def test_back_shows_each_page_as_it_is_true(page, api, builder):
    api.patch("/v1/team", json={"log_unanswered": True})
    lesson = builder.add(PRUNE, title="docker build: no space left on device")
    builder.search("NoBrokersAvailable")
    api.get("/v1/overview")

    def away_and_back():
        press(page, "Settings", "link")
        page.go_back()
        return page.inner_text("main")

    page.goto("preview")
    page.get_by_label("Text").fill("ERROR: docker build: no space left on device")
    press(page, "Show")
    assert "Added to the model's request" in away_and_back()
    page.goto("unanswered")
    press(page, "Write a lesson")
    page.get_by_label("Title").fill("Start Kafka")
    assert ("NoBrokersAvailable" in away_and_back(), page.input_value("#title")) == (True, "Start Kafka")
    press(page, "Preview")
    assert "Preview, not saved" in away_and_back()

    page.goto(f"lesson?id={lesson}")
    press(page, "Archive")
    press(page, "Restore")
    page.go_back()
    assert "rchived" not in page.inner_text("main")
    press(page, "Edit", "link")
    page.get_by_label("Text").fill("My words.")
    builder.patch(f"/v1/memories/{lesson}", json={"text": "Their words."})
    away_and_back()
    assert "changed while you were writing" in press(page, "Save")
    assert (page.input_value("#text"), api.read(lesson)["text"]) == ("My words.", "Their words.")


def test_from_the_provider_through_login_to_a_hook_and_to_removal(browser, page, hive, builder, home, tmp_path, stack):
    def hook(session):
        failure = {"tool_input": {"command": "docker build ."}, "error": "Exit code 1\nERROR: no space left on device"}
        event = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "session_id": session, **failure}
        told = json.dumps(event | {"cwd": str(tmp_path)})
        return subprocess.check_output([BIN / "bhived-hook", "claude"], input=told, text=True, cwd=tmp_path)

    builder.add(PRUNE, title="docker: ERROR: no space left on device")
    (home / ".claude").mkdir()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    login = stack.enter_context(subprocess.Popen([BHIVED, "login", hive.url, "--no-browser"], text=True, **pipes))
    stack.callback(login.kill)
    code, link = re.search(r"code (\w+):\s+(\S+)", "".join(login.stderr.readline() for _ in range(3))).groups()

    laptop = stack.enter_context(browser.new_context()).new_page()
    laptop.route(re.compile(r"^https?://(?!localhost|127\.0\.0\.1)"), lambda route: route.abort())  # The mock's styles.
    laptop.goto(link)
    laptop.get_by_text("Sign in with your company account").click()
    laptop.fill("#subject-input", "engineer")
    assert code in press(laptop, "Authorize")
    press(laptop, "Connect")
    assert re.search("You are engineer@example.com.*expires on.*Claude Code", login.communicate(timeout=60)[0], re.S)
    assert "docker system prune" in hook("before")

    page.goto("keys")
    page.get_by_role("listitem").filter(has_text="Login on").get_by_text("Remove person…").click()
    assert "Removed engineer@example.com" in press(page, "Remove")
    assert "docker system prune" not in hook("after")
    laptop.reload()
    assert "Sign in with your company account" in laptop.inner_text("main")
