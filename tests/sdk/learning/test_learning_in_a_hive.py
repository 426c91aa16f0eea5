"""From a draft to a lesson, a briefing and outcomes, with a real hive."""

import time

import pytest
from steps import NO_PYTEST, NO_TABLE, PYTEST_FIX, bad, call, converse, ok, settle, write

import bhived
from bhived.recall import Ledger, Recall
from bhived_results.rendering.block import CHARS_PER_TOKEN
from bhived_server import faults
from bhived_spec import texts
from support import bodies, github_token

STUMBLE = bad("pytest tests/test_b.py", NO_PYTEST, 127)
TESTS_FAIL = bad("make test", NO_TABLE.format("orders"), 2)
MIGRATE = "If `make test` says no such table: orders, run `make db-migrate` first."
FOLLOWED = TESTS_FAIL, ok("make db-migrate"), ok("make test")
RENAMED = bad("make db-migrate", "make: *** No rule to make target 'db-migrate'.  Stop.", 2)


@pytest.fixture
def client(configured):
    return bhived.BhivedClient(project="shop")


@pytest.fixture
def recall(configured):
    return Recall(learn=True, project="shop")


def script_fix(table, line):
    script = "import orm\norm.connect()\nrun_the_query()"
    failing = bad("python repro.py", NO_TABLE.format(table))
    return write("repro.py", script), failing, write("repro.py", f"{line}\n{script}"), ok("python repro.py")


def test_a_draft_is_no_lesson_until_another_conversation_meets_its_failure(recall, client):
    assert converse(recall, *PYTEST_FIX, STUMBLE) == ""
    assert client.list_lessons().total == 0
    assert client.query("pytest: command not found").is_empty
    assert client.list_drafts().total == 1

    learned = []
    told = converse(recall.with_options(on_learn=learned.append), STUMBLE)
    assert "$ bin/test tests/test_a.py" in told
    assert "learned, seen 2 times" in told
    assert [each.id for each in client.list_lessons().lessons] == [each.id for each in learned]
    assert client.list_drafts().total == 0


def test_what_is_learned_stays_in_its_project_and_with_its_key(recall, hive):
    converse(recall, *PYTEST_FIX)
    other_key = hive.create_key()
    assert converse(recall.with_options(api_key=other_key), STUMBLE) == ""
    assert bhived.BhivedClient(other_key).list_drafts().total == 0
    converse(recall, STUMBLE)
    assert converse(recall.with_options(project="blog"), STUMBLE) == ""


def test_an_embedded_hive_keeps_its_users_drafts_apart_too(tmp_path, monkeypatch):
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    recall = Recall(api_url=f"sqlite:///{tmp_path}/lessons.db", learn=True, project="shop")
    first, second = (recall.with_options(api_key=key) for key in ("first-key", "second-key"))
    converse(first, *PYTEST_FIX)
    assert converse(second, STUMBLE) == ""
    assert "bin/test" in converse(first, STUMBLE)
    assert converse(second, STUMBLE) == converse(recall, STUMBLE) == ""


def test_sightings_merge_and_keep_the_shortest_good_fix(recall, client):
    converse(recall, *script_fix("app_book", "orm.create_tables(Book, Author, Publisher, Shelf)"))
    converse(recall, *script_fix("shop_item", "orm.create_tables(Item)"))
    converse(recall, *script_fix("blog_post", "use_mock()"))
    (lesson,) = client.list_lessons().lessons
    assert (lesson.times_seen, lesson.text.splitlines()[-1]) == (3, "+ orm.create_tables(Item)")


def test_a_fix_about_one_name_is_not_offered_for_another(recall):
    missing = "ModuleNotFoundError: No module named '{}'"
    converse(recall, bad("python a.py", missing.format("numpy")), ok("pip install numpy"), ok("python a.py"))
    assert converse(recall, bad("python b.py", missing.format("billing"))) == ""
    assert "pip install numpy" in converse(recall, bad("python b.py", missing.format("numpy")))


def test_a_conversation_begins_with_the_briefing_however_rare_the_failure_has_become(recall):
    converse(recall, *PYTEST_FIX)
    assert converse(recall) == ""
    converse(recall, STUMBLE)
    for _ in range(3):
        briefing = converse(recall, STUMBLE._replace(output="3 passed", exit_code=0))
        assert texts.BRIEFING_WORKED in briefing
    assert converse(recall, STUMBLE).count("bin/test") == 1


def test_a_briefing_has_at_most_400_tokens_of_whole_fixes(recall):
    for tool in ("alpha", "bravo", "charlie", "delta", "echoes", "foxtrot", "golf"):
        failing, fix = bad(f"{tool} build", f"{tool}: command not found", 127), f"install-{tool} {'--x' * 60} end"
        for _ in range(2):
            converse(recall, failing, ok(fix), ok(f"{tool} build"))
    briefing = converse(recall)
    assert len(briefing) <= 400 * CHARS_PER_TOKEN
    assert 2 < briefing.count("bhived_id") == briefing.count(" end\n") < 7


def test_a_risky_fix_waits_for_a_person(recall, client):
    rejected = bad("git push", "error: failed to push some refs to 'origin'")
    for _ in range(3):
        assert converse(recall, rejected, ok("git push --force")) == ""
    (draft,) = client.list_drafts().drafts
    assert draft.risk == "can destroy data"
    client.review_draft(draft.id, "approve", text="Use `git push --force-with-lease`, on your own branch only.")
    assert "on your own branch only" in converse(recall, rejected, ok("git push --force"))
    assert "on your own branch only" in converse(recall)


def test_a_dismissed_draft_does_not_come_back(recall, client):
    converse(recall, *script_fix("app_book", "orm.create_tables(Book)"))
    client.review_draft(client.list_drafts().drafts[0].id, "reject")
    for table in ("app_book", "shop_item", "shop_item"):
        assert converse(recall, *script_fix(table, "orm.create_tables(Book)")) == ""
    assert client.list_drafts().total == client.list_lessons().total == 0


def test_a_decision_applies_to_the_draft_that_was_seen(recall, client):
    rejected = bad("git push", "error: failed to push some refs to 'origin'")
    converse(recall, rejected, ok("git push --force origin"))
    (seen,) = client.list_drafts().drafts
    converse(recall, rejected, ok("git push -f"))
    with pytest.raises(bhived.APIError, match="Read it again"):
        client.review_draft(seen.id, "approve")


def test_a_draft_that_never_recurs_expires(client):
    sighting = {"project": {"id": "1", "name": "shop"}, "failure": {"lines": [NO_PYTEST]}}
    fix = {"title": "No pytest", "text": "$ bin/test", "marks": ["bin/test"]}
    client.record_sighting(**sighting, conversation="a", fix=fix, seen_at=int(time.time()) - 61 * 24 * 3600)
    assert client.list_drafts().total == 0
    assert client.record_sighting(**sighting, conversation="b").to_dict() == {}


def test_approve_sees_each_draft_and_nothing_is_kept_without_it(configured, client):
    seen = []
    converse(Recall(learn=True, project="shop", approve=seen.append), *PYTEST_FIX)
    assert [(each.type, "bin/test" in each.text) for each in seen] == [("draft", True)]
    assert client.list_drafts().total == 0
    assert [body["only_if_known"] for body in bodies(configured, "/v1/sightings")] == [True]


def test_under_review_a_learned_lesson_waits(recall, hive):
    admin = bhived.BhivedClient(hive.create_key(role="admin"))
    admin.update_team(require_review=True)
    converse(recall, *PYTEST_FIX)
    assert converse(recall, STUMBLE) == ""
    assert admin.list_reviews().total == 1


@pytest.mark.parametrize("key", [{"hosted": True}, {"public": True}])
def test_nothing_that_is_learned_goes_to_a_hive_of_others(configured, key, caplog):
    converse(Recall(api_key=configured.create_key(**key), learn=True, project="shop", on_failure=True), *PYTEST_FIX)
    assert [request.path for request in configured.requests] == ["/v2/query"]
    assert configured.requests[0].json.keys().isdisjoint({"project", "failure"})
    assert "learns nothing" in caplog.text


def test_learning_is_off_unless_it_is_asked_for(configured):
    converse(Recall(project="shop"), *PYTEST_FIX)
    assert {request.path for request in configured.requests} == {"/v2/query"}


def saved(client, title, text):
    """The step in which a model writes a lesson."""
    return call("bhived_write_instruction", client.write_instruction(text, title).to_markdown(), title=title, text=text)


def test_a_written_lesson_keeps_the_failure_that_it_is_about(configured, client):
    recall, ledger = Recall(), Ledger()
    failures = [bad("make test", f"{NO_TABLE.format('orders')} {github_token()}"), STUMBLE]
    recall.block_for(results=failures, ledger=ledger)
    recall.block_for(
        results=[saved(client, "A fresh checkout", "The orders schema must be made first.")], ledger=ledger
    )
    settle()
    (line,) = client.get_lesson(client.list_lessons().lessons[0].id).failures
    assert "no such table: orders" in line
    assert github_token() not in str([request.json for request in configured.requests])


def test_a_written_lesson_replaces_the_learned_one(recall, client):
    converse(recall, *PYTEST_FIX)
    ledger = Ledger()
    recall.block_for(results=[STUMBLE], ledger=ledger)
    recall.block_for(
        results=[saved(client, "No pytest here", "Run `bin/test FILE`. It needs no install.")], ledger=ledger
    )
    settle()
    assert [each.title for each in client.list_lessons(status="active").lessons] == ["No pytest here"]
    assert "It needs no install" in converse(recall)


@pytest.mark.parametrize(
    ("steps", "outcomes"),
    [
        (FOLLOWED, ["worked"]),
        ((*FOLLOWED, *FOLLOWED), ["worked"]),
        ((TESTS_FAIL, ok("make db-migrate"), TESTS_FAIL), ["failed"]),
        ((TESTS_FAIL, RENAMED, ok("make migrate"), ok("make test")), ["failed"]),
        ((TESTS_FAIL, ok("make seed"), ok("make test")), []),
        ((TESTS_FAIL, ok("make db-migrate")), []),
        ((TESTS_FAIL, ok("make db-migrate"), ok("make test > log; tail -1 log")), []),
        ((TESTS_FAIL, TESTS_FAIL), []),
    ],
)
def test_an_outcome_is_recorded_only_where_it_can_be_told(configured, steps, outcomes):
    lesson_id = configured.add("no such table: orders", MIGRATE)
    assert MIGRATE in converse(Recall(), *steps)
    sent = bodies(configured, f"/v1/memories/{lesson_id}/outcomes")
    assert [body["outcome"] for body in sent] == outcomes
    assert all(body.keys() == {"outcome", "conversation"} for body in sent)


def test_where_learning_is_on_a_lesson_that_worked_keeps_the_failure_and_no_draft_doubles_it(recall, client, hive):
    lesson_id = hive.add("no such table: orders", MIGRATE)
    converse(recall, *FOLLOWED)
    assert "worked 1 of 1 times, last in " in converse(recall, TESTS_FAIL)
    assert "no such table: orders" in client.get_lesson(lesson_id).failures[0]
    assert client.list_drafts().total == 0


def test_one_key_alone_cannot_sink_or_lift_a_teams_lesson(configured, client):
    lesson_id = configured.add("no such table: orders", MIGRATE)
    first, second = Recall(project="shop"), Recall(project="shop", api_key=configured.create_key())

    def standing():
        return client.get_lesson(lesson_id).status, configured.lessons()[0]["merit"]

    for _ in range(3):
        converse(first, *FOLLOWED)
    assert standing() == ("active", 0)
    converse(second, *FOLLOWED)
    assert standing() == ("active", 4)
    for _ in range(4):
        converse(first, TESTS_FAIL, RENAMED)
    assert standing()[0] == "active"
    converse(second, TESTS_FAIL, RENAMED)
    assert standing() == ("disputed", -1)
    converse(Recall(project="shop", api_key=configured.create_key()), *FOLLOWED)
    assert standing() == ("disputed", -1)

    admin = bhived.BhivedClient(configured.create_key(role="admin"))
    admin.review(lesson_id, "approve", version_hash=admin.get_lesson(lesson_id).version_hash)
    assert standing()[0] == "active"


def test_failing_elsewhere_does_not_sink_a_lesson_where_it_works(tmp_path, monkeypatch):
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    client = bhived.BhivedClient(api_url=f"sqlite:///{tmp_path}/lessons.db")
    lesson_id = client.write_instruction(MIGRATE, "no such table: orders").memory_id
    converse(Recall(client=client, project="shop"), *FOLLOWED)
    for project, status in (("blog", "active"), ("shop", "disputed")):
        for _ in range(3):
            converse(Recall(client=client, project=project), TESTS_FAIL, RENAMED)
        assert client.get_lesson(lesson_id).status == status


def test_an_older_hive_without_these_operations_causes_no_error(configured, caplog):
    lesson_id = configured.add("no such table: orders", MIGRATE)
    for path in ("/v1/briefing", "/v1/sightings", f"/v1/memories/{lesson_id}/outcomes"):
        configured.always(faults.respond(404, '{"detail": "Not Found"}'), path=path)
    for _ in range(2):
        assert MIGRATE in converse(Recall(learn=True, project="shop", raise_on_error=True), *FOLLOWED)
    assert [record for record in caplog.records if record.name.startswith("bhived.")] == []


def test_an_outcome_never_holds_up_a_model_call(configured):
    lesson_id = configured.add("no such table: orders", MIGRATE)
    configured.always(faults.hang(), path=f"/v1/memories/{lesson_id}/outcomes")
    recall, ledger = Recall(), Ledger()
    for step in FOLLOWED:
        recall.block_for(results=[step], ledger=ledger)
    assert configured.lessons()[0]["worked_count"] == 0
    configured.recover()
    settle()


def test_the_report_counts_prompts_and_failures_apart(recall, client, hive):
    hive.add("no such table: orders", MIGRATE)
    locked = bad("terraform plan", "Error: Error acquiring the state lock")
    for _ in range(2):
        converse(recall, *FOLLOWED, *PYTEST_FIX, locked)
    recall.block_for("Add a discount to the cart")
    report = client.get_report(days=7)
    assert [each.to_dict() | {"project": ""} for each in report.projects] == [
        {"project": "", "name": "shop", "prompts": 1, "prompts_answered": 0}
        | {"failures": 6, "failures_answered": 3, "worked": 3, "failed": 0, "learned": 1}
    ]
    assert [(each.line, each.times) for each in report.recurring] == [(locked.output, 2)]
    assert [trend.times for trend in report.trends] == [(0,) * 6 + (2,)] * 2
    assert client.get_report(project="blog").projects == ()
