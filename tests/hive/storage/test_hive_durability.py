import itertools
import resource
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from bhived_server.testing import LocalHive
from hive_support import ENUM, PRUNE, Agent, eventually, new_key


def test_sigkill_loses_no_acknowledged_write_and_doubles_none(db_url, serve):
    key, server = new_key(db_url), serve(db_url)
    attempted, acknowledged, numbers = {}, {}, itertools.count()

    def keep_writing():
        with Agent(server.url, key) as writer, pytest.raises(httpx.TransportError):  # noqa: PT012
            for number in numbers:
                text = f"lesson {number}"
                attempted[text] = uuid.uuid4().hex
                acknowledged[text] = writer.add(text, once=attempted[text])

    with ThreadPoolExecutor(8) as threads:
        writers = [threads.submit(keep_writing) for _ in range(8)]
        eventually(lambda: len(acknowledged) >= 40)
        server.process.kill()
    for writer in writers:
        writer.result()

    with LocalHive(db_url) as hive, Agent(hive.url, key) as writer:
        assert acknowledged.items() <= {(lesson["text"], lesson["id"]) for lesson in hive.lessons()}
        retried = {text: writer.add(text, once=once) for text, once in attempted.items()}
        assert acknowledged.items() <= retried.items()
        assert sorted(lesson["text"] for lesson in hive.lessons()) == sorted(attempted)


def test_two_processes_share_one_database(db_url, serve, stack):
    with ThreadPoolExecutor(8) as threads:
        servers = list(threads.map(serve, [db_url] * 2))  # They race to create it, too.
        assert sum("Created" in server.said for server in servers) == 1
        key = new_key(db_url)
        left, right = replicas = [stack.enter_context(Agent(server.url, key)) for server in servers]

        query_id = right.search("alembic enum")["query_id"]
        written = left.write(ENUM, query_id=query_id)
        assert written["query_id_linked"] == query_id
        assert right.found("alembic enum") == left.found("alembic enum") == [written["memory_id"]]
        right.archive(written["memory_id"])
        assert left.found("alembic enum") == []

        def same_key(n):
            return replicas[n % 2].add(f"keyed {n // 8}", once=f"{n // 8:032}")

        def same_text(n):
            return replicas[n % 2].try_write(f"plain {n // 8}").status_code

        def seen_by_the_other(n):
            return replicas[n % 2].add(f"token{n}") in replicas[1 - n % 2].found(f"token{n}")

        assert len(set(threads.map(same_key, range(40)))) == 5
        assert sorted(threads.map(same_text, range(40))) == [201] * 5 + [409] * 35
        assert all(threads.map(seen_by_the_other, range(40)))
        assert left.page()["total"] == 1 + 5 + 5 + 40


def test_a_full_disk_gives_a_clear_error_and_a_hive_that_still_opens(sqlite_url, serve):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    key = new_key(sqlite_url)
    with Agent(serve(sqlite_url, preexec_fn=limit_file_size).url, key) as writer:
        stored = [writer.add(ENUM)]
        while (response := writer.try_write(f"{PRUNE * 50} {len(stored)}")).status_code == 201:
            stored.append(response.json()["memory_id"])
        assert (response.status_code, response.json()["detail"]["error"]) == (507, "storage_full")
        assert writer.found("alembic enum") == stored[:1]
    with LocalHive(sqlite_url) as hive:
        assert [lesson["id"] for lesson in hive.lessons()] == stored
        assert hive.add("Room again", PRUNE)


def test_the_hive_outlives_a_database_outage(postgres):
    db_url = postgres.new_database()
    with LocalHive(db_url) as hive, Agent(hive.url, hive.key) as ana:
        with postgres.down(db_url):
            response = ana.try_write(ENUM)
        assert (response.status_code, response.json()["detail"]["error"]) == (503, "storage_unavailable")
        assert ana.write(ENUM)["action_performed"] == "created"


def test_searches_go_on_while_a_long_write_holds_the_lock(served, ana):
    lesson_id = ana.add(ENUM)
    with ThreadPoolExecutor(12) as threads:
        with served.database.write():
            waiting = [threads.submit(ana.add, f"lesson {n}") for n in range(12)]
            eventually(lambda: len(served.requests) == 13)
            assert ana.found("alembic enum") == [lesson_id]
        assert len({write.result() for write in waiting}) == 12


FORKING = """
import os, sys, httpx
from bhived_server.http.embedded import EmbeddedTransport

def connect():
    return httpx.Client(base_url="http://hive", transport=EmbeddedTransport(sys.argv[1]))

def write(client, text):
    client.post("/v1/memories", json={"type": "instruction", "title": "t", "text": text}).raise_for_status()

parent = connect()
write(parent, "before")
to_parent, to_child = os.pipe(), os.pipe()
if os.fork() == 0:
    child = connect()
    write(child, "child early")
    os.write(to_parent[1], b".")
    os.read(to_child[0], 1)
    write(child, "child late")
    os._exit(0)
os.read(to_parent[0], 1)
write(parent, "parent")
parent.close()
os.write(to_child[1], b".")
sys.exit(os.wait()[1])
"""


def test_a_forked_child_keeps_its_writes_after_the_parent_closes(db_url):
    subprocess.run([sys.executable, "-c", FORKING, db_url], check=True, timeout=60)
    with LocalHive(db_url) as hive:
        assert [lesson["text"] for lesson in hive.lessons()] == [
            "before",
            "child early",
            "parent",
            "child late",
        ]
