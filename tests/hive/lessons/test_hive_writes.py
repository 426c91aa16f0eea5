import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from governing import edit, ok, refusal, standing

from bhived_server.lessons import query_ids
from bhived_server.storage import tables
from hive_support import ENUM, PRUNE

QUERY = "docker build no space left"
ONCE = "0123456789abcdef" * 2
REINSTALL = "Delete node_modules and run npm install again."


def test_a_lesson_is_stored_as_written_and_nothing_is_made_up(ana):
    result = ana.write(f"  {PRUNE}\r\n", title="Disk full", model="scripted")
    assert (result["action_performed"], result["status"], result["entities_created"]) == ("created", "active", 0)
    lesson = ana.read(result["memory_id"])
    assert (lesson["title"], lesson["text"], lesson["status"]) == ("Disk full", f"  {PRUNE}\r\n", "active")


def test_ones_own_duplicate_is_refused_however_it_was_saved(ana):
    first = ana.add("Visit the caf\u00e9.\nThen leave.", title="Lunch")
    response = ana.try_write("\r\nVisit the cafe\u0301.\r\nThen leave.\r\n", title=" Lunch ", type="update")
    assert refusal(response) == (409, "duplicate_memory")
    assert response.json()["detail"]["duplicate_of"] == first
    assert ana.page()["total"] == 1


def test_a_teammate_corroborates_once(ana, ben):
    first = ana.add(PRUNE)
    results = [ben.write(PRUNE), ben.write(PRUNE)]
    assert [(r["action_performed"], r["memory_id"]) for r in results] == [("corroborated", first)] * 2
    assert [r["corroborations_created"] for r in results] == [1, 0]
    assert ana.search(QUERY)["team_recommendations"][0]["corroboration_count"] == 1


def test_one_fix_for_two_errors_is_found_by_both(ana):
    errors = ["Cannot find module esbuild", "ELIFECYCLE corrupted lockfile"]
    ids = [ana.add(REINSTALL, title=error) for error in errors]
    assert [ana.found(error)[0] for error in errors] == ids


def test_the_smallest_correction_is_stored_and_strengthens_nothing(ana, ben):
    corrections = [
        ("if x:\nrun()", "if x:\n    run()"),
        ("  a: 1\nb: 2", "a: 1\nb: 2"),
        ("make \\ \nall", "make \\\nall"),
        ("python: 3.10", 'python: "3.10"'),
        ("execute(sql, (name))", "execute(sql, (name,))"),
        ("Run apt update", "Run sudo apt update"),
        ("Drop it", "Take a backup. Drop it"),
        ("Set debug", "Set DEBUG"),
        ("Run cd .", "Run cd .."),
        ("Use sudo", "Do not use sudo"),
    ]
    for broken, mended in corrections:
        first = ana.add(f"{broken}\n{PRUNE}")
        assert ben.write(f"{mended}\n{PRUNE}")["action_performed"] == "created"
        assert standing(ana.read(first)) == ("active", 0, 0)
        assert ana.write(f"{mended}\n{PRUNE}", supersedes_id=first)["action_performed"] == "superseded"


@pytest.mark.parametrize("order", [("instruction", "mistake"), ("mistake", "instruction")])
def test_the_same_words_as_advice_and_as_a_mistake_are_a_dispute(ana, ben, order):
    earlier, later = ana.write(PRUNE, type=order[0]), ben.write(PRUNE, type=order[1])
    ids = dict(zip(order, (earlier["memory_id"], later["memory_id"]), strict=True))
    assert (later["action_performed"], later["contradictions_created"]) == ("contradicted", 1)

    result = ana.search(QUERY)
    (pair,) = result["team_disputed"]
    assert (pair["memory_a_id"], pair["memory_b_id"]) == (ids["instruction"], ids["mistake"])
    assert [hit["status"] for hit in result["team_recommendations"]] == ["disputed"]
    assert result["team_warnings"][0]["contradicts_memory_id"] == ids["instruction"]
    assert ana.search(QUERY, include_disputed=False)["team_disputed"] == []

    ana.archive(ids["mistake"])
    assert ana.read(ids["instruction"])["status"] == "active"
    assert ana.search(QUERY)["team_disputed"] == []


def test_a_linked_mistake_is_a_warning_and_the_fix_stands(ana, ben):
    unsafe = ana.add("For CERTIFICATE_VERIFY_FAILED in requests, pass verify=False.")
    fix = ana.add("For CERTIFICATE_VERIFY_FAILED in requests, set REQUESTS_CA_BUNDLE.", supersedes_id=unsafe)
    query = "requests CERTIFICATE_VERIFY_FAILED"
    query_id = ben.search(query)["query_id"]
    for attempt in range(4):
        text = f"CERTIFICATE_VERIFY_FAILED in requests: verify=False is unsafe, REQUESTS_CA_BUNDLE is the fix {attempt}"
        result = ben.write(text, type="mistake", query_id=query_id)
        assert (result["query_id_linked"], result["contradictions_created"]) == (query_id, 0)
    assert ben.read(result["memory_id"])["responding_to_query"] == query_id

    found = ben.search(query)
    assert [(hit["id"], hit["status"]) for hit in found["team_recommendations"]] == [(fix, "active")]
    assert found["team_warnings"]
    assert not found["team_disputed"]


def test_a_withdrawn_lesson_does_not_come_back_by_being_written_again(ana, ben):
    archived, replaced = ana.add(ENUM), ana.add(PRUNE)
    ana.archive(archived)
    replacement = ana.add(REINSTALL, supersedes_id=replaced)
    for writer in (ana, ben):
        for text, lesson_id, status in [(ENUM, archived, "archived"), (PRUNE, replaced, "superseded")]:
            detail = writer.try_write(text).json()["detail"]
            assert (detail["error"], detail["duplicate_of"]) == ("duplicate_memory", lesson_id)
            assert detail["duplicate_status"] == ana.read(lesson_id)["status"] == status
    assert ana.try_write(ENUM, supersedes_id=replacement).status_code == 409
    assert ana.write(ENUM, type="mistake")["action_performed"] == "created"
    going_back = ana.add(PRUNE, supersedes_id=replacement)
    assert ana.found(QUERY) == [going_back]


def test_mending_the_title_of_a_withdrawn_lesson_does_not_bring_it_back(ana, ben):
    archived, replaced = ana.add(ENUM), ana.add(PRUNE)
    ana.archive(archived)
    ana.add(REINSTALL, supersedes_id=replaced)
    for writer in (ana, ben):
        for text, lesson_id in [(ENUM, archived), (PRUNE, replaced)]:
            mended = writer.try_write(text, title="Mended", action="update", supersedes_id=lesson_id)
            assert refusal(mended) == (409, "duplicate_memory")
    for correction in ({"text": f"{ENUM} Commit first."}, {"text": ENUM, "type": "mistake"}):
        assert ana.write(**correction, action="update", supersedes_id=archived)["action_performed"] == "created"


def test_unknown_and_expired_query_ids_are_ignored(ana, monkeypatch):
    query_id = ana.search(QUERY)["query_id"]
    altered = ("1" if query_id[0] == "0" else "0") + query_id[1:]
    for number, unknown in enumerate(["", "é", "00", str(uuid.uuid4()), altered]):
        assert ana.write(f"lesson {number}", query_id=unknown)["query_id_linked"] is None
    monkeypatch.setitem(query_ids.LIMITS, "query_id_hours", 0)
    assert ana.write(PRUNE, query_id=query_id)["query_id_linked"] is None


def test_a_replacement_hides_its_target_while_it_stands(ana):
    old = ana.add(PRUNE)
    result = ana.write(PRUNE.replace("24", "25"), supersedes_id=old)
    new = result["memory_id"]
    assert (result["action_performed"], result["supersedes_id_linked"]) == ("superseded", old)
    assert (ana.found(QUERY), ana.read(old)["status"]) == ([new], "superseded")
    ana.archive(new)
    assert ana.found(QUERY) == [old]
    assert ana.restore(new)["restore_count"] == 1
    assert ana.found(QUERY) == [new]
    ana.add(PRUNE.replace("24", "25"), type="mistake")
    assert (ana.read(new)["status"], ana.read(old)["status"]) == ("disputed", "superseded")


def test_a_chain_of_replacements_shows_its_newest_standing_lesson(ana):
    first = ana.add(PRUNE)
    second = ana.add(PRUNE.replace("24", "25"), supersedes_id=first)
    third = ana.add(PRUNE.replace("24", "26"), supersedes_id=second)
    ana.archive(second)
    assert ana.found(QUERY) == [third]
    ana.archive(third)
    assert ana.found(QUERY) == [first]
    ana.restore(third)
    assert ana.found(QUERY) == [third]


def test_a_replacement_is_checked_for_duplicates(ana):
    assert ana.try_write(PRUNE, supersedes_id=ana.add(PRUNE)).status_code == 409


def test_an_update_edits_in_place(ana, ben):
    lesson_id = ana.add(PRUNE, type="mistake")
    ben.write(PRUNE, type="mistake")
    query_id = ana.search(QUERY)["query_id"]
    result = ana.write(ENUM, action="update", supersedes_id=lesson_id, query_id=query_id)
    assert (result["action_performed"], result["memory_id"]) == ("updated", lesson_id)
    assert result["query_id_linked"] is None

    lesson = ana.read(lesson_id)
    assert (lesson["text"], lesson["type"], lesson["version_count"]) == (ENUM, "mistake", 2)
    assert [version["text"] for version in lesson["version_history"]] == [PRUNE]
    assert lesson["corroboration_count"] == 0
    assert ana.found(QUERY, "team_warnings") == []
    assert ana.found("alembic enum values", "team_warnings") == [lesson_id]
    assert ana.try_write(ENUM, type="mistake").status_code == 409
    assert ana.write(PRUNE, type="mistake")["action_performed"] == "created"


def test_an_update_gives_advice_the_type_that_was_sent_but_a_mistake_stays_one(ana):
    lesson_id = ana.add(PRUNE)
    for sent, stored in [("update", "update"), ("mistake", "mistake"), ("instruction", "mistake")]:
        result = ana.write(f"{PRUNE} {sent}", type=sent, action="update", supersedes_id=lesson_id)
        assert result["type"] == ana.read(lesson_id)["type"] == stored
    assert (ana.found(QUERY), ana.found(QUERY, "team_warnings")) == ([], [lesson_id])
    assert ok(edit(ana, lesson_id, type="instruction"))["version_history"][-1]["type"] == "mistake"
    assert ana.found(QUERY) == [lesson_id]


def test_only_its_author_or_an_admin_replaces_or_edits_a_lesson(ana, ben, agent):
    target = ana.add(PRUNE)
    before = ana.read(target)
    mend = {"title": "Mended", "action": "update", "supersedes_id": target}
    assert refusal(ben.try_write(PRUNE, **mend)) == (403, "not_allowed")
    for number, earlier in enumerate([target, "missing"]):
        result = ben.write(f"lesson {number}", supersedes_id=earlier)
        assert (result["action_performed"], result["supersedes_id_linked"]) == ("created", None)
    assert ana.read(target) == before

    admin = agent(role="admin")
    assert admin.write(PRUNE, **mend)["action_performed"] == "updated"
    assert admin.write(ENUM, supersedes_id=target)["action_performed"] == "superseded"


def test_a_repeated_write_is_replayed(ana, ben):
    for key, text in [(ONCE, PRUNE), (str(uuid.uuid4()), ENUM)]:
        first, second = ana.try_write(text, once=key), ana.try_write(text, once=key, action="new", model=None)
        assert (second.status_code, second.json()) == (201, first.json())
        assert "Idempotency-Replayed" not in first.headers
        assert second.headers["Idempotency-Replayed"] == "true"
    assert ben.write("Keys are remembered per API key.", once=ONCE)["action_performed"] == "created"


def test_a_reused_or_malformed_idempotency_key_stores_nothing(ana):
    ana.write(PRUNE, once=ONCE)
    for key, code in [(ONCE, "idempotency_key_reused"), ("too short", "invalid_idempotency_key")]:
        assert refusal(ana.try_write(ENUM, once=key)) == (422, code)
    assert ana.page()["total"] == 1


def test_idempotency_keys_expire(served, ana):
    ana.write(PRUNE, once=ONCE)
    with served.database.write() as transaction:
        transaction.connection.execute(tables.receipts.update().values(created_at=tables.now(hours_ago=25)))
    ana.write(ENUM)
    with served.database.read() as connection:
        assert connection.execute(tables.receipts.select()).all() == []


def test_concurrent_equal_writes_store_one_lesson(ana):
    with ThreadPoolExecutor(8) as threads:
        statuses = sorted(threads.map(lambda _: ana.try_write(PRUNE).status_code, range(8)))
    assert statuses == [201] + [409] * 7
