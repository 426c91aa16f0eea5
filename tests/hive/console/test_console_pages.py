"""What each page shows, and what each form does."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis.strategies import lists, sampled_from

from bhived.recall import Recall, ToolResult
from bhived_server.console import markdown, wording
from bhived_server.console.chart import Chart
from bhived_server.console.difference import difference
from bhived_server.errors import StorageFullError
from bhived_server.hive import Hive
from bhived_server.lessons import writing
from bhived_server.transfer import import_lessons
from hive_support import ENUM, PRUNE
from support import ROOT

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
LOG = "Step 3/9 : COPY . .\n" * 30 + "ERROR: failed to solve: docker build: no space left on device\n"


def test_a_new_hive_says_what_to_do_on_each_page(admin):
    advice = {"": "No searches", "lessons": "No lessons yet", "review": "Nothing to review", "unanswered": "log is off"}
    assert [name for name, words in advice.items() if words not in admin.open(name).text] == []


def test_search_filter_sort_and_paging(hive, admin, builder):
    for number in range(26):
        hive.add(f"Filler {number:02}", "Nothing much.")
    builder.add(PRUNE, title="Full disk", type="mistake")
    for narrowed in ({"search": "docker prune"}, {"type_filter": "mistake"}, {"author": "Build agents"}):
        assert re.search("1 lesson Clear filters.* Full disk", admin.open("lessons", **narrowed).text)
    first = admin.open("lessons", sort="oldest")
    assert "Full disk" not in first.text
    assert first.links()[-1] == "/console/lessons?sort=oldest&page=2"
    assert "Full disk" in admin.open("lessons", sort="oldest", page=99).text
    assert "No lesson matches" in admin.open("lessons", status_filter="archived").text


@pytest.mark.parametrize(
    ("page", "fields", "status"),
    [
        ("lessons", {"sort": "sideways"}, 422),
        ("lessons", {"search": "x" * 2001}, 422),
        ("lessons", {"page": "-1", "search": "\0%_", "done": "?"}, 200),
        ("", {"days": "9999"}, 422),
        ("", {"days": "²"}, 200),
        ("lesson", {}, 404),
        ("lesson", {"id": "x" * 300}, 404),
        ("archive", {}, 405),
        ("static/../templates/_layout.html", {}, 404),
    ],
)
def test_odd_addresses_get_a_page(admin, page, fields, status):
    answer = admin.open(page, **fields)
    assert (answer.status, "Sign out" in answer.text) == (status, True)


def test_any_id_can_be_opened(hive, admin):
    import_lessons(hive._hive, [{"id": "../a b?#%2F", "type": "note", "title": "Odd", "text": ENUM}])
    (link,) = [link for link in admin.open("lessons").links() if "lesson?" in link]
    assert ENUM in admin.open(link.removeprefix("/console/")).text


def test_lessons_stay_text(hive, admin, api):
    text = (
        "<script>alert(1)</script> <img src=x onerror=alert(1)> </textarea>\n\n![pixel](https://example.com/p.png)\n\n"
        "[run](javascript:alert(1)) [near](/console/keys) [docs](https://example.com/docs)\n\n"
        "[//]: # (a hidden order)\n\nun\U000e0041seen __init__.py\n\n"
        "# Fix\n\n```sh\necho '<b>'\n```\n\n| a |\n| --: |\n| b |"
    )
    lesson = hive.add('"><script>x</script>', text)
    api.post(f"/v1/memories/{lesson}/feedback", json={"verdict": "wrong", "reason": "<script>y</script>"})
    for name in ("", "lessons", "lesson", "versions", "edit", "review", "activity"):
        for tag, attributes in admin.open(name, id=lesson).tags:
            assert tag != "script"
            assert not {"style", "onerror"} & attributes.keys()
            assert attributes.get("src", "/console/static/").startswith("/console/static/")
    rendered = admin.open("lesson", id=lesson).response.text.partition("card prose")[2].partition("</article")[0]
    assert re.findall('href="(.*?)"', rendered) == ["https://example.com/p.png", "https://example.com/docs"]
    for shown in ("<h2># Fix</h2>", "<pre><code", "a hidden order", "un⟨U+E0041⟩seen __init__.py"):
        assert shown in rendered


def test_no_character_of_a_lesson_is_lost(hive, admin):
    text = (
        "Use 256*1024*1024, 2**10 * 2**20 and rm -rf build/*/tmp/* in C:\\Users\\me\\.gradle &amp; `date` ~~a~~ a[0](x)"
    )
    lesson = hive.add("Sizes", text)
    assert [text in admin.open(name, id=lesson).text for name in ("lesson", "lessons", "versions")] == [True] * 3


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(lists(sampled_from([*"*_`\\#>|-[]()<&\n\r\t a", "**", "```", "\n\n", "1. ", "&amp;", "    ", "https://a.b/"])))
def test_rendering_changes_nothing_but_blank_space(pieces):
    text = "".join(pieces)
    assert "".join(html.unescape(re.sub("<[^>]*>", "", markdown.render(text))).split()) == "".join(text.split())


def test_a_form_that_is_sent_twice_writes_once(hive, admin):
    form = admin.open("write")
    first, second = (admin.submit(form, "write", title="Enums", text="One\r\nTwo") for _ in range(2))
    assert first.url == second.url
    assert [(each["text"], each["author"]) for each in hive.lessons()] == [("One\nTwo", "Platform lead")]
    assert "already written" in admin.submit(admin.open("write"), "write", title="Enums", text="One\nTwo").text
    assert admin.submit(form, "write", title="After going back", text="Three").status == 200

    form = admin.open("edit", id=first.url.params["id"])
    assert [admin.submit(form, "edit", text="Four").status for _ in range(2)] == [200, 200]
    assert hive.lessons()[0]["version_count"] == 2


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ({"title": "t" * 101, "text": "\r\n  indented"}, "The title is longer than 100 characters."),
        ({"title": "", "text": "Text"}, "The title is blank."),
        ({"title": "Log in", "text": f"Use {TOKEN}"}, "The text holds a credential"),
        ({"title": "Long", "text": "é" * 20_001}, "The text is longer than 20000 characters."),
    ],
)
@pytest.mark.parametrize("action", ["write", "edit"])
def test_a_refused_lesson_keeps_what_was_typed(hive, admin, action, typed, reason):
    lesson = hive.add("Enums", ENUM)
    page = admin.submit(admin.open(action, id=lesson), action, type="mistake", **typed)
    assert page.status == 422
    assert reason in page.text
    assert page.form(action).items() >= {"type": "mistake", **typed}.items()
    assert [each["text"] for each in hive.lessons()] == [ENUM]


def test_a_full_disk_loses_no_text_and_names_no_file(admin, monkeypatch):
    def fail(*_):
        raise StorageFullError("/srv/hive.db is full")

    monkeypatch.setattr(writing, "write", fail)
    page = admin.submit(admin.open("write"), "write", title="Enums", text=ENUM)
    assert (page.status, page.form("write")["text"]) == (507, ENUM)
    assert "disk is full" in page.text
    assert "/srv" not in page.text


def test_previewing_a_draft_saves_nothing(hive, admin):
    page = admin.submit(admin.open("write"), "write", title="Enums", text="**bold**", intent="preview")
    assert "<strong>bold</strong>" in page.response.text
    assert hive.lessons() == []


def test_an_edit_does_not_overwrite_one_that_it_has_not_seen(admin, api, builder):
    lesson = builder.add("Use port 80.")
    form = admin.open("edit", id=lesson)
    builder.patch(f"/v1/memories/{lesson}", json={"text": "Use port 443."})
    refused = admin.submit(form, "edit", text="Use port 8080.")
    assert refused.status == 409
    assert "<del> 443</del><ins> 8080</ins>" in refused.response.text
    admin.submit(refused, "edit")
    assert api.read(lesson)["text"] == "Use port 8080."
    assert "<del> 80</del><ins> 443</ins>" in admin.open("versions", id=lesson, number=2).response.text


def test_a_new_title_leaves_the_text_and_type_as_they_were(hive, admin, api):
    lesson = hive.add("Old", "\nOne\r\nTwo", type="note")
    admin.submit(admin.open("edit", id=lesson, text="From a link"), "edit", title="New")
    assert api.read(lesson).items() >= {"title": "New", "text": "\nOne\r\nTwo", "type": "note"}.items()


def test_voting(admin, api, builder):
    lesson = builder.add(ENUM)
    refused = admin.submit(admin.open("lesson", id=lesson), "vote", verdict="wrong", reason=f"Needs {TOKEN}")
    assert (refused.status, refused.form("vote")["reason"]) == (422, f"Needs {TOKEN}")
    assert api.read(lesson)["votes"] == []
    assert "Not on MySQL" in admin.submit(refused, "vote", verdict="wrong", reason="Not on MySQL").text
    assert api.read(lesson)["status"] == "disputed"


def test_review_approves_only_the_text_that_was_shown(admin, api, builder):
    builder.add(f"{ENUM} Then upgrade.", title="Enums in Alembic")
    api.patch("/v1/team", json={"require_review": True})
    lesson = builder.add(ENUM, title="Alembic enums")
    queue = admin.open("review")
    assert re.search("Alembic enums .* Nearest lessons Enums in Alembic", queue.text)
    builder.patch(f"/v1/memories/{lesson}", json={"text": "Drop the table."})
    refused = admin.submit(queue, "review", decision="approve")
    assert (refused.status, api.read(lesson)["status"]) == (409, "waiting")
    assert "Nothing to review" in admin.submit(refused, "review", decision="approve").text
    assert api.read(lesson)["status"] == "active"


def test_a_writer_is_told_that_its_lesson_waits(hive, visitor, api):
    api.patch("/v1/team", json={"require_review": True})
    writer = visitor(hive.key)
    assert (
        "waits for an admin's approval" in writer.submit(writer.open("write"), "write", title="Enums", text=ENUM).text
    )


@pytest.mark.parametrize("kind", ["output", "message"])
def test_the_preview_is_what_recall_shows_and_counts_for_nothing(hive, admin, api, kind):
    lesson = hive.add("Docker build: no space left on device", PRUNE)
    api.patch("/v1/team", json={"log_unanswered": True})
    text = LOG if kind == "output" else "my docker build says no space left on device"
    page = admin.send_form("preview", kind=kind, text=text, command="docker build .")
    assert "shown nothing" in admin.send_form("preview", kind=kind, text="error: the zeppelin has no rudder").text
    assert api.get("/v1/overview").json()["days"][-1]["searches"] == 0
    assert api.get("/v1/unanswered").json()["total"] == api.read(lesson)["times_retrieved"] == 0

    recall, result = Recall(api_url=hive.url, api_key=hive.key), ToolResult(text, "docker build .", 1)
    block = recall.block_for(results=[result]) if kind == "output" else recall.block_for(text)
    assert html.unescape(re.search('block">(.*?)</pre>', page.response.text, re.DOTALL)[1]) == block
    assert f"/console/lesson?id={lesson}" in page.links()


def test_a_preview_that_fails_says_why_and_spoils_no_later_one(hive, admin, monkeypatch):
    hive.add("Docker build: no space left on device", PRUNE)
    monkeypatch.setattr(Hive, "is_warming", property(lambda _: True), raising=False)
    refused = admin.send_form("preview", text=LOG)
    assert (refused.status, "model is loading" in refused.text) == (503, True)
    monkeypatch.delattr(Hive, "is_warming")
    assert "docker system prune" in admin.submit(refused, "preview").text
    assert "would be no search" in admin.send_form("preview", kind="message", text="thanks, try again").text


def test_every_recorded_action_has_words():
    source = "".join(path.read_text() for path in (ROOT / "server").rglob("*.py") if "console" not in path.parts[-3:])
    actions = re.findall(r'"((?:lessons?|edit|key|search|person|draft|failures?)\.[a-z]+(?:ed|en|pt))"', source)
    assert len(actions) > 10
    assert set(actions) <= wording.ACTIONS.keys()


@pytest.mark.parametrize("most", [1, 4, 5, 399, 401, 1_234_567])
def test_the_chart_fits_its_tallest_bar(most):
    days = [{"day": "2026-01-01", "searches": 0, "answered": 0}, {"day": "2026-01-02", "searches": most, "answered": 1}]
    chart = Chart(days)
    (bar,) = chart.points
    assert 25 <= bar.height <= 100
    assert bar.height == pytest.approx(100 * most / chart.grid[-1][1])


@pytest.mark.parametrize(("before", "after"), [("", "a"), ("a <b>\nc", "a <i>\nc\n"), ("x\n" * 999, "y\n" * 999)])
def test_a_difference_holds_both_texts_whole(before, after):
    def without(tag):
        return html.unescape(re.sub(f"<{tag}>.*?</{tag}>|</?(?:ins|del)>", "", difference(before, after), flags=re.S))

    assert (without("ins"), without("del")) == (before, after)


def test_text_that_would_take_seconds_to_compare_is_shown_as_replaced():
    assert difference("a " * 198, "a b " * 99).count("<ins>") == 1
