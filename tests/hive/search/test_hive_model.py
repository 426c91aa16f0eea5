import subprocess
import sys
import threading

import pytest

from bhived_server import upkeep
from bhived_server.hive import Hive
from bhived_server.http import dispatch
from bhived_server.http.handlers import Call, carry_out
from bhived_server.http.messages import Request
from bhived_server.keys import LOCAL
from bhived_server.search import stored_vectors
from bhived_server.storage.tables import lessons
from bhived_server.transfer import import_lessons
from hive_support import ENUM, PRUNE, Agent, eventually

NOTES = [{"type": "note", "title": f"Note {n}", "text": f"Remember item {n}."} for n in range(40)]


@pytest.fixture(autouse=True)
def embedder(with_model, monkeypatch):
    monkeypatch.setattr(upkeep, "ROUND_SECONDS", 0.01)
    return with_model


def vector_models(hive):
    with hive.database.read() as connection:
        return {lesson.vector and lesson.vector_model for lesson in connection.execute(lessons.select())}


def search(hive, body=b'{"query": "alembic enum values"}'):
    return dispatch.handle(hive, Request("POST", "/v2/query", "", {}, body), LOCAL)


def test_while_the_model_loads_searches_get_503_and_writes_work(sqlite_url, embedder, monkeypatch):
    loaded = threading.Event()
    monkeypatch.setattr(stored_vectors, "load_embedder", lambda: loaded.wait() and embedder)
    with Hive(sqlite_url) as hive:
        hive.warm_up()
        response = search(hive)
        assert (response.status, response.headers["Retry-After"]) == (503, "1")
        assert b"models_warming" in response.body
        lesson = {"type": "instruction", "action": "new", "title": "Enums", "text": ENUM}
        carry_out("write_memory", Call(hive, LOCAL, lesson))
        loaded.set()
        eventually(lambda: search(hive).status == 200)
        assert ENUM.encode() in search(hive).body
        eventually(lambda: vector_models(hive) == {embedder.name})


def test_an_embedded_hive_waits_for_the_model_and_stores_vectors(db_url, embedder):
    with Agent.embedded(db_url) as local:
        lesson_id = local.add(PRUNE, title="Docker build runs out of disk space")
    with Hive(db_url) as hive:
        assert vector_models(hive) == {embedder.name}
    with Agent.embedded(db_url) as local:
        assert local.found("my container image won't build, the drive is full") == [lesson_id]


def test_missing_and_outdated_vectors_are_filled_in(db_url, embedder):
    with Hive(db_url, keywords_only=True) as hive:
        import_lessons(hive, NOTES)
        assert vector_models(hive) == {None}
        with hive.database.write() as transaction:
            outdated = lessons.update().filter_by(title="Note 0").values(vector=b"?", vector_model="older")
            transaction.connection.execute(outdated)
    with Hive(db_url) as hive:
        assert search(hive).status == 200
        eventually(lambda: vector_models(hive) == {embedder.name})


def test_an_import_fills_in_what_a_keywords_only_one_left_out(sqlite_url, embedder):
    for keywords_only, expected in [(True, None), (False, embedder.name)]:
        with Hive(sqlite_url, keywords_only=keywords_only) as hive:
            import_lessons(hive, NOTES)
            assert vector_models(hive) == {expected}


def test_without_the_model_the_hive_tries_once_and_searches_by_keyword(sqlite_url, monkeypatch):
    attempts = []
    monkeypatch.setattr(stored_vectors, "load_embedder", lambda: attempts.append(1))
    with Agent.embedded(sqlite_url) as local:
        assert [local.add(ENUM)] == local.found("alembic enum") == local.found("alembic enum values")
    assert attempts == [1]


def test_keywords_only_never_loads_the_model(sqlite_url, monkeypatch):
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    monkeypatch.setattr(stored_vectors, "load_embedder", pytest.fail)
    with Agent.embedded(sqlite_url) as local:
        assert [local.add(ENUM)] == local.found("alembic enum")


EXITING = """
import sys, threading, time, httpx
from bhived_server.http.embedded import EmbeddedTransport

client = httpx.Client(base_url="http://hive", transport=EmbeddedTransport(sys.argv[1]))

def keep_searching():
    while True:
        client.post("/v2/query", json={"query": "remember this item " * 50})

if sys.argv[2] == "loaded":
    client.post("/v2/query", json={"query": "item"})
threading.Thread(target=keep_searching, daemon=True).start()
time.sleep(0.15)
"""


@pytest.mark.parametrize("stage", ["loading", "loaded"])
def test_the_interpreter_exits_cleanly_in_mid_search(sqlite_url, stage):
    with Hive(sqlite_url, keywords_only=True) as hive:
        import_lessons(hive, NOTES)
    command = [sys.executable, "-c", EXITING, sqlite_url, stage]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_vector_of_an_older_revision_serves_until_it_is_made_again(sqlite_url, embedder, monkeypatch):
    with Hive(sqlite_url) as hive:
        import_lessons(hive, [{"type": "note", "title": "Docker build runs out of disk space", "text": PRUNE * 9}])
        with hive.database.write() as transaction:
            older = {"vector": embedder.embed_lesson("Docker build runs out of disk space", PRUNE)}
            transaction.connection.execute(lessons.update().values(vector_model=f"{embedder.name}0", **older))
    with Hive(sqlite_url) as hive:
        with monkeypatch.context() as patch:
            patch.setattr(embedder, "embed_lesson", pytest.fail)
            assert hive.ranked(["local"], "my container image won't build, the drive is full", 1)
        hive.start_upkeep()
        eventually(lambda: vector_models(hive) == {embedder.name})
