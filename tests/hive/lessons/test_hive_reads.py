from types import SimpleNamespace

import pytest

from bhived_server import hive as hive_module
from bhived_server.search import team_index
from bhived_server.storage import tables
from bhived_server.transfer import import_lessons
from bhived_spec import VERSION
from hive_support import ENUM, PRUNE, Agent


def test_an_empty_hive_answers_with_empty_lists(ana):
    result = ana.search("anything")
    assert result.pop("query_id")
    assert result.pop("query") == "anything"
    assert list(result.values()) == [[]] * 10


def test_mistakes_come_as_warnings_and_top_k_caps_each_list(served, ana):
    for number in range(10):
        served.add(f"Docker disk {number}", PRUNE, type="mistake" if number % 2 else "instruction")
    result = ana.search("docker build no space left", top_k=3.0)
    assert [hit["type"] for hit in result["team_recommendations"]] == ["instruction"] * 3
    assert [hit["type"] for hit in result["team_warnings"]] == ["mistake"] * 3
    assert ana.found("docker build no space left", "team_warnings", include_warnings=False) == []


def test_awkward_queries_find_their_lessons(ana):
    error = 'TypeError: can\'t import "x" (httpx 0.28) C:\\tmp\\'
    quoting = ana.add(f"{error} means that the package is shadowed.")
    unspaced = ana.add("在Kubernetes中重启容器之前请先检查日志")
    assert ana.found(error) == [quoting]
    assert ana.found("Kubernetes") == ana.found("重启容器") == [unspaced]
    for query in ["AND", "*", '"', "title:(", "%"]:
        assert ana.found(query) == []


def test_archiving_takes_a_lesson_out_of_search_at_once(ana, ben):
    lesson_id = ana.add(ENUM)
    assert ana.found("alembic enum") == [lesson_id]
    assert ben.archive(lesson_id)["archived_at"] == ben.archive(lesson_id)["archived_at"] is not None
    assert ana.found("alembic enum") == []
    assert ben.restore(lesson_id)["status"] == "active"
    assert ana.found("alembic enum") == [lesson_id]


def test_listing_pages_newest_first(ana):
    ids = [ana.add(f"lesson {n}", type="mistake" if n < 2 else "instruction") for n in range(5)]
    ana.archive(ids[0])
    page = ana.page(limit=2, offset=1)
    assert ([lesson["id"] for lesson in page["memories"]], page["count"], page["total"]) == (
        ids[3:1:-1],
        2,
        5,
    )
    assert [m["id"] for m in ana.page(type_filter="mistake", status_filter="active")["memories"]] == [ids[1]]


def test_searches_are_counted_and_store_nothing_else(db_url):
    def rows(hive):
        with hive.database.read() as connection:
            others = set(tables.metadata.sorted_tables) - {tables.search_days}
            return {table.name: len(connection.execute(table.select()).all()) for table in others}

    with hive_module.Hive(db_url) as hive:
        with Agent.embedded(db_url) as local:
            lesson_id = local.add(ENUM)
            before = rows(hive)
            assert len({local.search("alembic enum")["query_id"] for _ in range(20)}) > 15
            assert local.read(lesson_id)["times_retrieved"] == 20
        assert rows(hive) == before
    with Agent.embedded(db_url) as local:
        assert local.read(lesson_id)["times_retrieved"] == 20


def test_retrievals_that_another_thread_has_just_saved_are_no_error(db_url):
    with hive_module.Hive(db_url) as hive:
        import_lessons(hive, [{"type": "note", "title": "Enum", "text": ENUM}])
        with hive.database.read() as connection:
            hive.retrievals.count(connection.execute(tables.lessons.select()).all())

        def write_after_another_save():
            hive.retrievals.save(hive.database)
            return hive.database.write()

        hive.retrievals.save(SimpleNamespace(is_read_only=False, write=write_after_another_save))
        with hive.database.read() as connection:
            assert connection.execute(tables.lessons.select()).one().times_retrieved == 1


def test_an_index_catches_up_across_pages(db_url, ana, monkeypatch):
    monkeypatch.setattr(team_index, "PAGE", 3)
    with hive_module.Hive(db_url) as hive:
        import_lessons(hive, [{"type": "note", "title": f"Enum {n}", "text": ENUM} for n in range(10)])
    assert len(ana.found("alembic enum")) == 10


@pytest.mark.parametrize("lesson_id", ["owner/repo/name", "50% é?#"])
def test_any_imported_id_can_be_read(db_url, ana, lesson_id):
    with hive_module.Hive(db_url) as hive:
        import_lessons(hive, [{"id": lesson_id, "type": "note", "title": "Enum", "text": ENUM}])
    with Agent.embedded(db_url) as local:
        assert ana.read(lesson_id)["id"] == local.read(lesson_id)["id"] == lesson_id


def test_health_needs_no_key(served):
    with Agent(served.url) as stranger:
        health = stranger.get("/health").json()
    assert (health["status"], health["version"]) == ("ok", VERSION)


@pytest.mark.parametrize("few", [6, 7])
def test_the_total_is_right_on_every_page_and_past_the_end(served, ana, monkeypatch, few):
    monkeypatch.setattr("bhived_server.lessons.reading._FEW", few)
    newest_first = [served.add("A lesson", f"Number {number}") for number in range(7)][::-1]
    for offset in range(10):
        page = ana.page(limit=2, offset=offset)
        assert ([lesson["id"] for lesson in page["memories"]], page["total"]) == (newest_first[offset : offset + 2], 7)
