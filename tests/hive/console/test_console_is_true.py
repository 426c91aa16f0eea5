"""An action names its object and happens once, a notice is true, a link lists what it counts, and no text is lost."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from bhived_server.keys import authenticate, management
from bhived_server.storage import tables
from bhived_server.transfer import import_lessons
from hive_support import ENUM, PRUNE, Agent


def secret_in(page):
    return re.search(r"bhive_\w+", page.text)[0]


def log(admin, api):
    api.get("/v1/overview")  # So that the replica that took the searches saves them.
    return admin.open("unanswered")


def test_a_notice_names_the_lesson_as_it_stands_and_shows_once(hive, visitor, api, admin):
    lesson, writer = hive.add("Enums", ENUM), visitor(hive.key)
    archived = writer.submit(writer.open("lesson", id=lesson), "archive")
    assert archived.notice == "Archived “Enums”. It is archived, and agents do not see it."
    assert writer.follow(archived.url).notice == ""
    api.patch("/v1/team", json={"require_review": True})
    assert writer.submit(archived, "restore").notice.startswith("Restored “Enums”. It waits")

    queue = admin.open("review")
    assert admin.submit(queue, "review", decision="approve").notice == "Approved “Enums”. Agents can find it."
    assert (
        admin.submit(queue, "review", decision="reject").notice
        == "“Enums” has been settled already. Agents can find it."
    )
    writer.submit(writer.open("edit", id=lesson), "edit", text=PRUNE)
    rejected = admin.submit(admin.open("review"), "review", decision="reject").notice
    assert re.match("Rejected an edit to “Enums”.* stays as it was", rejected)


def test_a_writers_second_edit_goes_on_from_the_first(hive, visitor, api):
    lesson, writer = hive.add("Enums", ENUM), visitor(hive.key)
    api.patch("/v1/team", json={"require_review": True})
    form = writer.open("edit", id=lesson)
    assert [writer.submit(form, "edit", text=PRUNE).status for _ in range(2)] == [200, 200]
    writer.submit(writer.open("edit", id=lesson), "edit", title="Disk")
    assert [(each["title"], each["text"]) for each in hive.lessons()] == [("Enums", ENUM), ("Disk", PRUNE)]


@pytest.mark.parametrize("change", [{"type": "mistake"}, {"text": PRUNE}])
def test_forms_that_show_an_older_lesson_change_nothing(admin, api, builder, change):
    lesson = builder.add(ENUM)
    page, form = admin.open("lesson", id=lesson), admin.open("edit", id=lesson)
    builder.patch(f"/v1/memories/{lesson}", json=change)
    for shown in (form, admin.follow(form.url)):  # Back fetches the form again.
        refused = admin.submit(shown, "edit", type="instruction", text="Mine.")
        assert (refused.status, "changed while you were writing" in refused.text) == (409, True)
    refused = admin.submit(page, "vote", verdict="worked", reason="Twice.")
    assert (refused.status, refused.form("vote")["reason"], api.read(lesson)["votes"]) == (409, "Twice.", [])


@pytest.mark.parametrize("loss", ["the session", "the cookie too"])
@pytest.mark.parametrize(
    ("page", "action", "field"), [("write",) * 2 + ("text",), ("edit",) * 2 + ("text",), ("lesson", "vote", "reason")]
)
def test_what_was_typed_is_kept_through_signing_in(hive, admin, admin_key, loss, page, action, field):
    form, typed = admin.open(page, id=hive.add("Enums", ENUM)), "Größe & <b>\r\n" * 100
    with hive.database.write() as transaction:
        transaction.connection.execute(tables.sessions.delete())
    if loss == "the cookie too":
        admin.cookies.clear()
    asked = admin.submit(form, action, title="Sizes", verdict="worked", **{field: typed})
    assert (asked.status, "What you typed is kept" in asked.text) == (401, True)
    again = admin.submit(admin.submit(asked, "sign-in", key="bhive_mistyped"), "sign-in", key=admin_key)
    assert again.form(action)[field] == typed
    assert "Größe" in admin.submit(again, action, verdict="worked").text


def test_a_form_that_makes_a_key_makes_one_and_shows_it_however_it_is_repeated(hive, admin, api, monkeypatch):
    form = admin.open("keys")
    with ThreadPoolExecutor() as threads:
        answers = list(threads.map(lambda _: admin.submit(form, "keys", name="Deploy bot", days="30"), range(3)))
    (secret,) = set(map(secret_in, answers))
    assert answers[0].response.headers["cache-control"] == "no-store"
    assert re.search("Deploy bot Writer never used made just now by Platform lead expires in 29 days", answers[0].text)

    question = admin.open("revoke", id=authenticate(hive.database, secret).key_id)
    hive.create_key(name="Made meanwhile")
    (successor,) = {secret_in(admin.submit(question, "rotate")) for _ in range(2)}
    keys = [key for key in api.get("/v1/keys").json()["keys"] if key["name"] == "Deploy bot"]
    assert [bool(key["revoked_at"]) for key in keys] == [True, False]
    assert authenticate(hive.database, successor).key_id == keys[1]["id"]
    monkeypatch.setattr(management, "_REPEAT_SECONDS", 0)
    assert successor not in admin.submit(question, "rotate").text


def test_revoking_asks_first_and_says_if_the_key_still_works(hive, admin):
    key_id = authenticate(hive.database, hive.create_key(name="Auditor", reads=["finance"])).key_id
    question = admin.follow(next(link for link in admin.open("keys").links() if key_id in link))
    assert re.search(f"Revoke the key of Auditor.*{key_id}.*Cancel", question.text)
    refused = admin.send_form("rotate", id=key_id)
    assert (refused.status, "This key still works" in refused.text) == (403, True)
    assert admin.submit(question, "revoke").notice.startswith(f"Revoked the key {key_id} of Auditor.")
    assert "is taken" in admin.submit(admin.open("keys"), "keys", name="local").text


def test_what_a_leaver_did_can_be_found(hive, admin, builder):
    with Agent(hive.url, hive.create_key(role="admin", name="Leaver")) as leaver:
        leaver.patch(f"/v1/memories/{builder.add(ENUM, title='Enums')}", json={"text": PRUNE})
        leaver.post("/v1/keys", json={"name": "Spare", "role": "admin"})
    activity = admin.open("activity", author="Leaver").text
    assert re.search("2 changes Leaver created the key Spare Admin just now Leaver edited Enums", activity)
    assert re.search("will go on working Spare Admin .* by Leaver", admin.open("remove", author="Leaver").text)


def test_turning_the_log_off_asks_first(admin, api, builder):
    api.patch("/v1/team", json={"log_unanswered": True})
    builder.search("zeppelin rudder")
    question = admin.submit(admin.open("settings"), "settings", log_unanswered="off")
    assert api.get("/v1/unanswered").json()["total"] == 1
    assert admin.submit(question, "settings").notice == "“Log unanswered searches” is off."


def test_the_log_holds_what_has_no_answer(admin, api, builder):
    api.patch("/v1/team", json={"log_unanswered": True})
    for query in ("NoBrokersAvailable", "NoBrokersAvailable", "alembic enum values"):
        builder.search(query)
    form = admin.submit(log(admin, api), "write")
    assert "would find this lesson" in form.text
    beside_the_point = {"title": "Start it", "text": "It must run first."}
    assert "would not find this lesson" in admin.submit(form, "write", intent="preview", **beside_the_point).text
    assert "stays unanswered" in admin.submit(form, "write", **beside_the_point).notice
    builder.add(ENUM)
    assert re.findall("NoBrokers|alembic", log(admin, api).text) == ["NoBrokers"]
    admin.submit(form, "write", title="Start Kafka first")
    assert "Nothing has gone unanswered" in log(admin, api).text


def test_a_search_of_the_list_finds_every_lesson_with_the_words(hive, admin, api, builder):
    import_lessons(hive._hive, [{"type": "note", "title": f"Note {n}", "text": f"Ask quokka {n}."} for n in range(120)])
    hive.add("Common words", "It is what it is not.")
    builder.archive(builder.add("The wombat and the numbat.", title="Archived"))
    api.patch("/v1/team", json={"require_review": True})
    builder.add("A numbat is no wombat.", title="Waiting")
    for search, count in [("quokka", 120), ("Wombat numbat", 2), ('"is no wombat"', 1), ("what it is not", 1)]:
        assert int(re.search(r"(\d+) lessons? Clear", admin.open("lessons", search=search).text)[1]) == count, search


@pytest.mark.parametrize("reason", ["is archived", "waits for an admin", "strong evidence"])
def test_agents_view_gives_the_real_reason_and_the_lesson(admin, api, builder, reason):
    api.patch("/v1/team", json={"require_review": reason == "waits for an admin"})
    place = {"project": {"id": "1a2b", "name": "acme/shop"}, "only_here": reason == "only in its own project"}
    lesson = builder.add(PRUNE, title="docker build: no space left on device", **place)
    if reason == "is archived":
        builder.archive(lesson)
    error = (
        "docker: permission denied for layers"
        if reason == "strong evidence"
        else "docker build: no space left on device"
    )
    page = admin.send_form("preview", text=f"ERROR: {error}")
    assert (reason in page.text, f"/console/lesson?id={lesson}" in page.links()) == (True, True)
    if place["only_here"]:
        assert "Added to the model's request" in admin.submit(page, "preview", project="acme/shop").text


def test_each_link_of_the_overview_lists_what_it_counts(hive, visitor, builder):
    hive.add("Theirs", ENUM, key=hive.create_key("company"))
    builder.archive(builder.add("Withdrawn."))
    found, runner_up = builder.add(PRUNE), builder.add("Order a Docker build so that its layers are cached.")
    assert builder.found("docker build no space left, prune layers") == [found, runner_up]
    builder.post(f"/v1/memories/{found}/feedback", json={"verdict": "worked"})
    builder.get("/v1/overview")
    user = visitor(hive.create_key(reads=["company"]))
    listed = {
        link.partition("only=")[2].partition("&")[0]: set(
            re.findall(r"lesson\?id=([\w-]+)", user.follow(link).response.text)
        )
        for link in user.open().links()
        if "lessons?" in link
    }
    both = {found, runner_up}
    assert {name: ids for name, ids in listed.items() if ids} == {
        "searchable": both,
        "helpful": {found},
        "unused": {runner_up},
    }


def test_links_lead_to_the_right_one_of_two_lessons_with_one_id_and_to_a_replacement(hive, visitor, builder):
    for team in ("local", "company"):
        import_lessons(hive._hive, [{"id": "same", "type": "note", "title": "Same", "text": f"Text of {team}."}], team)
    user = visitor(hive.create_key(reads=["company"]))
    opened = [
        user.follow(link).part("card prose", "</article") for link in user.open("lessons").links() if "lesson?" in link
    ]
    assert sorted(re.findall(r"Text of (\w+)", str(opened))) == ["company", "local"]
    new = builder.add(PRUNE, supersedes_id=(old := builder.add(ENUM)))
    assert f"/console/lesson?id={new}" in user.open("lesson", id=old).links()
