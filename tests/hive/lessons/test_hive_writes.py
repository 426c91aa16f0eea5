import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from bhived_server.lessons import query_ids
from bhived_server.storage import tables
from hive_support import ENUM, PRUNE

QUERY = "docker build no space left"
ONCE = "0123456789abcdef" * 2
FAILED = "Running docker system prune did not free the disk; the build cache volumes still filled it."


def test_a_lesson_is_stored_as_written(ana):
    result = ana.write(f"  {PRUNE}\r\n", title="Disk full", model="scripted")
    assert result["action_performed"] == "created"
    assert result["entities_created"] > 0
    lesson = ana.read(result["memory_id"])
    assert (lesson["title"], lesson["text"], lesson["status"]) == ("Disk full", f"  {PRUNE}\r\n", "active")


def test_ones_own_near_duplicate_is_refused(ana):
    first = ana.add(PRUNE)
    response = ana.try_write(PRUNE.lower() + " Helpful!", title="Another title")
    assert response.status_code == 409
    detail = response.json()["detail"]
    assert (detail["error"], detail["duplicate_of"]) == ("duplicate_memory", first)
    assert 0.9 <= detail["jaccard_similarity"] < 1
    assert ana.page()["total"] == 1


def test_a_teammate_corroborates_once(ana, ben):
    first = ana.add(PRUNE)
    results = [ben.write(PRUNE), ben.write(PRUNE)]
    assert [(r["action_performed"], r["memory_id"]) for r in results] == [("corroborated", first)] * 2
    assert [r["corroborations_created"] for r in results] == [1, 0]
    assert ana.search(QUERY)["team_recommendations"][0]["corroboration_count"] == 1


def test_a_correction_never_strengthens_what_it_corrects(ana, ben):
    first = ana.add(PRUNE)
    assert ben.write(PRUNE.replace("24", "25"))["action_performed"] == "created"
    assert ben.write(PRUNE.replace("system", "image"))["action_performed"] == "created"
    assert ben.write(PRUNE.replace(" run ", " do NOT run "))["action_performed"] == "contradicted"
    assert (ana.read(first)["corroboration_count"], ana.read(first)["contradiction_count"]) == (0, 1)


@pytest.mark.parametrize("order", [("instruction", "mistake"), ("mistake", "instruction")])
def test_a_mistake_disputes_the_instruction_it_nearly_equals(ana, ben, order):
    earlier, later = ana.write(PRUNE, type=order[0]), ben.write(PRUNE + " It fails.", type=order[1])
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


def test_corroboration_balances_a_dispute(ana, ben):
    advice = ana.add(PRUNE)
    ana.add(PRUNE, type="mistake")
    ben.write(PRUNE)
    assert (ana.read(advice)["status"], ana.read(advice)["contradiction_count"]) == ("active", 1)


def test_a_linked_mistake_disputes_only_the_lesson_it_is_about(ana, ben):
    advice = ana.add(PRUNE)
    ana.add("A Docker build with no space left can move its data root to a larger partition.")
    search = ben.search(QUERY)
    assert len(search["team_recommendations"]) == 2

    unrelated = "When the test has no database, it stops because the fixture needs to be on a copy."
    assert ben.write(unrelated, type="mistake", query_id=search["query_id"])["contradictions_created"] == 0
    result = ben.write(FAILED, type="mistake", query_id=search["query_id"])
    assert (result["query_id_linked"], result["contradictions_created"]) == (search["query_id"], 1)
    assert ben.read(result["memory_id"])["responding_to_query"] == search["query_id"]
    assert [lesson["id"] for lesson in ben.page(status_filter="disputed")["memories"]] == [advice]


def test_an_unlinked_mistake_in_other_words_disputes_nothing(ana, ben):
    ana.add(PRUNE)
    assert ben.write(FAILED, type="mistake")["contradictions_created"] == 0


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
    assert ana.read(old)["status"] == "active"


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


def test_a_small_edit_keeps_corroborations(ana, ben):
    lesson_id = ana.add(PRUNE)
    ben.write(PRUNE)
    ana.write(PRUNE + " Helpful.", action="update", supersedes_id=lesson_id)
    assert ana.read(lesson_id)["corroboration_count"] == 1


def test_only_its_author_replaces_or_edits_a_lesson(ana, ben):
    target = ana.add(PRUNE)
    for number, fields in enumerate([{"action": "new"}, {"action": "update"}, {"supersedes_id": "missing"}]):
        result = ben.write(f"lesson {number}", **{"supersedes_id": target, **fields})
        assert (result["action_performed"], result["supersedes_id_linked"]) == ("created", None)
    assert (ana.read(target)["text"], ana.read(target)["status"]) == (PRUNE, "active")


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
        response = ana.try_write(ENUM, once=key)
        assert (response.status_code, response.json()["detail"]["error"]) == (422, code)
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
