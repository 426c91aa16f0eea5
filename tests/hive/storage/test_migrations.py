import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from bhived_server.errors import HiveError
from bhived_server.storage.database import Database
from bhived_server.storage.tables import FORMAT_VERSION
from bhived_server.testing import LocalHive
from hive_support import ENUM, Agent
from storage_support import load_format_1, load_released, outsider, rows, schema

# By the format that a hive had, what its migration means to change. Every other value must come through as it was.
REWRITTEN = {
    1: {"hive_state": {"format_version"}, "hive_lessons": {"author", "status", "contradiction_count"}},
    2: {"hive_state": {"format_version"}, "hive_origins": {"path"}},
}
every_released_format = pytest.mark.parametrize("stored_format", range(1, FORMAT_VERSION))

OPEN = """
import os, sys
from bhived_server.storage.database import Database
from bhived_server.storage.migrations import format_2

def migrate_and_die(connection, migrate=format_2.migrate):
    migrate(connection)
    os.kill(os.getpid(), 9)

if "die" in sys.argv:
    format_2.migrate = migrate_and_die
print(flush=True)
sys.stdin.read()
Database(sys.argv[1], create=False).close()
"""


def migrate(db_url):
    Database(db_url, create=False).close()


@every_released_format
def test_a_released_hive_keeps_every_value(db_url, stored_format):
    load_released(db_url, stored_format)
    before = rows(db_url)
    assert all(before.values())
    migrate(db_url)
    after = rows(db_url)
    assert after["hive_state"][0]["format_version"] == FORMAT_VERSION
    for table in before.keys() & after.keys():
        for old, new in zip(before[table], after[table], strict=True):
            kept = (old.keys() & new.keys()) - REWRITTEN[stored_format].get(table, set())
            assert {name: new[name] for name in kept} == {name: old[name] for name in kept}


@every_released_format
def test_a_released_hive_serves_its_old_keys(db_url, stack, stored_format):
    released = load_released(db_url, stored_format)
    hive = stack.enter_context(LocalHive(db_url))
    agents = {name: stack.enter_context(Agent(hive.url, key)) for name, key in released.keys.items()}
    ci, lessons = agents["ci"], released.lessons
    assert ci.found("alembic enum values") == [lessons["corroborated"]]
    assert ci.found("stripe webhooks repeat") == []
    assert agents["billing"].found("stripe webhooks repeat") == [lessons["other_team"]]
    assert agents["personal"].found("pip refuses to install", "public_recommendations") == [lessons["public"]]
    assert agents["revoked"].get("/v1/memories").status_code == 403
    assert ci.write("Use port 7432.", supersedes_id=lessons["edited"], action="update")["action_performed"] == "updated"
    billing = agents["billing"]
    assert billing.add("A lesson in the new format.") in billing.found("lesson in the new format")


def test_what_waited_in_format_2_can_be_settled(db_url, stack):
    released = load_released(db_url, 2)
    admin = stack.enter_context(Agent(stack.enter_context(LocalHive(db_url)).url, released.keys["admin"]))
    queue = [review["memory"]["id"] for review in admin.get("/v1/reviews").json()["reviews"]]
    assert queue == [released.lessons[name] for name in ("opposed", "waiting", "waiting_edit")]
    settled = [admin.post(f"/v1/memories/{each}/review", json={"decision": "approve"}).json() for each in queue]
    assert ([each["status"] for each in settled], settled[-1]["text"]) == (["active"] * 3, "Install with uv.")


@every_released_format
def test_a_migrated_hive_has_the_tables_of_a_new_one(db_url, request, tmp_path, stored_format):
    is_sqlite = db_url.startswith("sqlite")
    new_url = f"sqlite:///{tmp_path}/new.db" if is_sqlite else request.getfixturevalue("postgres").new_database()
    Database(new_url, create=True).close()
    load_released(db_url, stored_format)
    migrate(db_url)
    assert schema(db_url) == schema(new_url)


def test_a_kill_in_mid_migration_changes_nothing(db_url):
    load_format_1(db_url)
    before = schema(db_url), rows(db_url)
    killed = subprocess.run([sys.executable, "-c", OPEN, db_url, "die"], input="", check=False)
    assert killed.returncode == -signal.SIGKILL
    assert (schema(db_url), rows(db_url)) == before
    migrate(db_url)
    assert len(rows(db_url)["hive_lessons"]) == len(before[1]["hive_lessons"])


def test_of_processes_that_start_together_one_migrates(db_url, stack):
    load_format_1(db_url)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", OPEN, db_url]
    processes = [stack.enter_context(subprocess.Popen(command, text=True, **pipes)) for _ in range(3)]
    for process in processes:
        process.stdout.readline()
    with ThreadPoolExecutor() as threads:
        said = [errors for _, errors in threads.map(subprocess.Popen.communicate, processes)]
    assert [process.returncode for process in processes] == [0, 0, 0], said
    assert sum("Migrated" in errors for errors in said) == 1


def test_a_process_of_the_released_version_cannot_write_after_the_migration(db_url):
    load_format_1(db_url)
    start_of_its_every_write = "UPDATE hive_state SET last_change = last_change + 1"
    with outsider(db_url) as released:
        released.execute(start_of_its_every_write)
        migrate(db_url)
        with pytest.raises(Exception, match="newer format now: upgrade bhived"):
            released.execute(start_of_its_every_write)


def test_a_running_process_stops_when_a_newer_version_migrates_its_hive(db_url):
    with Agent.embedded(db_url) as agent:
        agent.add(ENUM)
        with outsider(db_url) as newer:
            newer.execute(f"UPDATE hive_state SET format_version = {FORMAT_VERSION + 1}")
        search = agent.post("/v2/query", json={"query": "alembic"})
        for response in (agent.try_write("Too late."), search, agent.get("/v1/memories")):
            assert response.json()["detail"]["error"] == "not_saved"
            assert "Upgrade bhived" in response.json()["detail"]["message"]
    with outsider(db_url) as newer:
        assert newer.execute("SELECT count(*) FROM hive_lessons").fetchone() == (1,)
    with pytest.raises(HiveError, match="newer format"), closing(Database(db_url, create=True)):
        pass
