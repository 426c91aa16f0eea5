"""Every operation, with every role, another team's key and no key."""

import pytest
from governing import edit, listed, ok, refusal, review, vote

from bhived_server.http.handlers import HANDLERS
from bhived_server.storage import tables
from bhived_spec.openapi import OPENAPI
from hive_support import ENUM, PRUNE, Agent

ANYONE = {"read_health"}
READER = ANYONE | {
    *("query", "read_memory", "list_memories", "read_overview", "read_subscription", "read_identity", "read_team"),
    *("read_report", "read_briefing"),
}
WRITER = READER | {
    *("write_memory", "edit_memory", "archive_memory", "restore_memory", "give_feedback"),
    *("attach_failure", "detach_failures", "record_outcome", "record_sighting", "list_drafts", "review_draft"),
}
ADMIN = WRITER | {
    *("list_reviews", "review_memory", "update_team", "list_unanswered", "dismiss_unanswered", "list_changes"),
    *("list_imported_files", "upload_import_part", "finish_import", "export_page"),
    *("list_keys", "create_key", "revoke_key", "rotate_key", "update_key", "remove_person", "readmit_person"),
}

ROUTES = {
    operation["operationId"]: (method, path)
    for path, methods in OPENAPI["paths"].items()
    for method, operation in methods.items()
}
PROJECT = {"id": "1", "name": "app"}
BODIES = {
    "query": {"query": "zebrafish"},
    "write_memory": {"type": "instruction", "title": "Enums", "text": ENUM},
    "edit_memory": {"title": "Mended"},
    "give_feedback": {"verdict": "wrong"},
    "attach_failure": {"failure": {"lines": ["no space left on device"]}},
    "record_outcome": {"outcome": "worked", "conversation": "a"},
    "record_sighting": {"project": PROJECT, "conversation": "b", "failure": {"lines": ["another"]}},
    "read_briefing": {"project": PROJECT},
    "review_draft": {"decision": "reject"},
    "review_memory": {"decision": "approve"},
    "update_team": {"require_review": True},
    "upload_import_part": {"upload": "a", "part": 0, "text": "{}"},
    "finish_import": {"upload": "a", "parts": 1},
    "create_key": {"role": "admin"},
    "update_key": {"role": "reader"},
}


@pytest.fixture
def try_everything(served, agent, admin):
    """Calls each operation on things of team `local`, all of which hold the word zebrafish."""
    ok(admin.patch("/v1/team", json={"log_unanswered": True}))
    admin.search("nozebrafishanswersthis")
    ana, fix = agent(name="Ana"), {"title": "zebrafish", "text": "zebrafish", "marks": ["zebrafish"]}
    ana.post("/v1/sightings", json=BODIES["record_sighting"] | {"failure": {"lines": ["zebrafish"]}, "fix": fix})
    ids = {
        "draft_id": ok(ana.get("/v1/drafts"))["drafts"][0]["id"],
        "author": "zebrafish",
        "search_id": ok(admin.get("/v1/unanswered"))["searches"][0]["id"],
        "key_id": ok(admin.post("/v1/keys", json={"name": "zebrafish"}))["id"],
        "memory_id": ana.add(f"zebrafish {PRUNE}", title="zebrafish"),
    }
    return lambda who: {
        name: who.request(method, path.format(**ids), json=BODIES.get(name)) for name, (method, path) in ROUTES.items()
    }


def stored(hive):
    """All that team `local` has, but for how it is used."""
    with hive.database.read() as connection:
        rows = [
            {name: value for name, value in row.items() if name not in ("last_used_at", "times_retrieved")}
            for table in (tables.lessons, tables.keys, tables.changes, tables.unanswered)
            for row in connection.execute(table.select().filter_by(team="local")).mappings()
        ]
        return sorted(map(str, rows)), connection.execute(tables.teams.select().filter_by(name="local")).all()


def test_the_lists_above_name_every_operation():
    assert ADMIN == ROUTES.keys() == HANDLERS.keys()


@pytest.mark.parametrize(("role", "allowed"), [("reader", READER), ("writer", WRITER), ("admin", ADMIN)])
def test_a_role_may_do_its_operations_and_no_others(served, agent, try_everything, role, allowed):
    member = agent(role=role, name="Ana")
    before = stored(served)
    responses = try_everything(member)
    assert {name for name, response in responses.items() if response.is_success} == allowed
    assert {refusal(responses[name]) for name in ADMIN - allowed} <= {(403, "not_allowed")}
    assert (stored(served) == before) == (role == "reader")


def test_without_a_working_key_there_is_only_the_health_check(served, try_everything):
    for key, status in [("", 401), ("bhive_unknown", 403)]:
        with Agent(served.url, key) as stranger:
            statuses = {name: response.status_code for name, response in try_everything(stranger).items()}
        assert statuses == {name: 200 if name in ANYONE else status for name in ROUTES}


def test_another_teams_admin_changes_nothing_and_sees_only_what_it_was_given(served, agent, try_everything):
    before = stored(served)
    for place, sees in [
        ({"team": "rivals"}, set()),
        ({"public": True}, set()),
        ({"team": "guests", "reads": ["local"]}, {"query", "read_memory", "list_memories"}),
    ]:
        responses = try_everything(agent(role="admin", name="Ana", **place))
        for name, response in responses.items():
            if "public" in place and name == "record_sighting":
                assert refusal(response) == (403, "not_allowed")
                continue
            is_about_local = "{" in ROUTES[name][1] and name not in sees
            assert response.status_code == 404 if is_about_local else response.is_success, name
        own_words = '"query":"zebrafish"'
        assert {name for name, each in responses.items() if "zebrafish" in each.text.replace(own_words, "")} == sees
    assert stored(served) == before


def test_a_key_reads_the_other_teams_it_was_given(agent):
    company, project = agent(team="company", name="Ana"), agent(team="project", name="Ana", reads=["company"])
    shared, own = company.add(PRUNE), project.add(ENUM)
    ok(vote(company, shared, "worked", reason="On the build farm."))
    assert project.found("docker build no space left", scope="team_only") == [shared]
    assert (listed(project), listed(project, author="Ana"), listed(company)) == ([own, shared], [own], [shared])
    lesson = project.read(shared)
    assert (lesson["team"], lesson["corroboration_count"], lesson["votes"]) == ("company", 1, [])
    assert project.write(PRUNE, action="update", supersedes_id=shared)["action_performed"] == "created"


def test_an_admin_passes_on_no_more_teams_than_it_reads(agent):
    admin = agent(role="admin", reads=["company"])
    assert ok(admin.post("/v1/keys", json={"reads": ["company"]}))["reads"] == ["company"]
    assert refusal(admin.post("/v1/keys", json={"reads": ["company", "finance"]})) == (403, "not_allowed")
    auditor = agent(reads=["finance"])
    auditor_id = ok(auditor.get("/v1/me"))["key_id"]
    assert refusal(admin.post(f"/v1/keys/{auditor_id}/rotate")) == (403, "not_allowed")
    assert auditor.get("/v1/me").is_success


@pytest.mark.parametrize("name", ["Ana", ""])
def test_a_rotated_key_keeps_its_lessons_and_its_vote(served, agent, admin, name):
    old = agent(name=name)
    identity, lesson_id = ok(old.get("/v1/me")), old.add(PRUNE)
    assert old.read(lesson_id)["author"] == identity["author"] == (name or identity["key_id"])
    ok(vote(old, lesson_id, "worked"))
    with Agent(served.url, ok(admin.post(f"/v1/keys/{identity['key_id']}/rotate"))["secret"]) as new:
        assert old.get("/v1/me").status_code == 403
        assert ok(edit(new, lesson_id, title="Disk full"))["edited_by"] == identity["author"]
        assert ok(vote(new, lesson_id, "worked"))["corroboration_count"] == 1
        assert listed(new, author=identity["author"]) == [lesson_id]


def test_an_admin_lists_and_revokes_keys_but_not_its_own(served, admin):
    key = ok(admin.post("/v1/keys", json={"name": " CI\x1b\nrunner "}))
    with Agent(served.url, key["secret"]) as runner:
        assert ok(runner.get("/v1/me"))["author"] == "CI runner"
        keys = admin.get("/v1/keys")
        assert key["secret"] not in keys.text
        assert [bool(each["last_used_at"]) for each in ok(keys)["keys"]] == [False, True, True]
        assert ok(admin.post(f"/v1/keys/{key['id']}/revoke"))["revoked_at"]
        assert runner.get("/v1/me").status_code == 403
    assert refusal(admin.post(f"/v1/keys/{ok(admin.get('/v1/me'))['key_id']}/revoke")) == (403, "not_allowed")


def test_an_admin_edits_any_lesson_and_versions_say_who_did(agent, ben, admin):
    ana = agent(name="Ana")
    lesson_id = ana.add(PRUNE, title="Dsk full")
    as_read = ana.read(lesson_id)["version_hash"]
    assert refusal(edit(ben, lesson_id, title="Disk full")) == (403, "not_allowed")
    mended = ok(edit(admin, lesson_id, title="Disk full", version_hash=as_read))
    assert (mended["author"], mended["edited_by"], mended["text"]) == ("Ana", "Admin", PRUNE)
    assert refusal(edit(ana, lesson_id, text=ENUM, version_hash=as_read)) == (409, "changed_meanwhile")
    history = ok(edit(ana, lesson_id, text=ENUM))["version_history"]
    assert [(each["title"], each["edited_by"]) for each in history] == [("Dsk full", "Ana"), ("Disk full", "Admin")]
    assert ana.found("alembic enum") == [lesson_id]


def test_the_record_says_who_changed_what(agent, admin):
    ana = agent(name="Ana")
    lesson_id = ana.add(PRUNE, title="Disk full")
    ok(edit(ana, lesson_id, text=ENUM))
    ok(vote(ana, lesson_id, "wrong", reason="Outdated."))
    ok(review(admin, lesson_id, "reject"))
    ana.restore(lesson_id)
    record = ok(admin.get("/v1/changes", params={"subject": lesson_id}))
    assert [(each["author"], each["action"]) for each in reversed(record["changes"])] == [
        ("Ana", "lesson.written"),
        ("Ana", "lesson.edited"),
        ("Ana", "vote.wrong"),
        ("Admin", "lesson.rejected"),
        ("Ana", "lesson.restored"),
    ]
    assert (record["total"], record["changes"][0]["title"]) == (5, "Disk full")
