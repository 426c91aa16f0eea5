"""A SQLite hive's files are in the user's folder, where anything can happen to them."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from bhived import BhivedClient, BhivedError, WriteOutcomeUnknownError
from bhived_server.errors import NotSavedError, StorageBusyError
from bhived_server.storage.database import Database
from bhived_server.storage.tables import lessons
from bhived_server.storage.waiting import waiting_at_most
from hive_support import BHIVED, ENUM, PRUNE, Agent, bhived
from storage_support import load_format_1, outsider, rows
from support import ROOT

SEEDS = int(os.environ.get("BHIVED_STRESS_SEEDS", "2"))


def texts(db_url):
    return [lesson["text"] for lesson in rows(db_url)["hive_lessons"]]


def read_every_file(folder):
    for path in filter(Path.is_file, folder.iterdir()):
        path.read_bytes()


def in_another_program(path, statement):
    """Returns whether SQLite let it."""
    program = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1], timeout=0); c.execute(sys.argv[2]); c.close()"
    return not subprocess.run([sys.executable, "-Sc", program, path, statement], capture_output=True).returncode


@pytest.mark.parametrize("seed", range(SEEDS))
def test_no_acknowledged_write_is_lost_under_stress(seed, tmp_path, sqlite_url):
    command = [sys.executable, Path(__file__).with_name("stress.py"), tmp_path, str(seed)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": f"{ROOT}/tests"})
    assert (done.returncode, done.stderr) == (0, "")
    assert set() < set(done.stdout.split()) <= {lesson["id"] for lesson in rows(sqlite_url)["hive_lessons"]}
    with outsider(sqlite_url) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_writes_survive_an_agent_that_reads_its_own_folder(tmp_path, sqlite_url):
    with Agent.embedded(sqlite_url) as agent:
        agent.add("first")
        read_every_file(tmp_path)
        assert in_another_program(tmp_path / "hive.db", "SELECT * FROM hive_state")
        agent.add("second")
        exported = subprocess.check_output([BHIVED, "export", "--db", sqlite_url])
        assert [json.loads(line)["text"] for line in exported.splitlines()] == ["first", "second"]
    assert [path.name for path in tmp_path.iterdir() if path.is_file()] == ["hive.db"]


def test_the_write_lock_survives_reading_the_folder_in_mid_transaction(tmp_path, sqlite_url):
    with closing(Database(sqlite_url, create=True)) as database:
        with database.write():
            read_every_file(tmp_path)
            assert not in_another_program(tmp_path / "hive.db", "BEGIN IMMEDIATE")
        assert in_another_program(tmp_path / "hive.db", "BEGIN IMMEDIATE")


def test_a_snapshot_survives_reading_the_folder(tmp_path, sqlite_url):
    load_format_1(sqlite_url)
    with closing(Database(sqlite_url, create=False)) as database:
        database.scrub()
        with database.snapshot() as connection:
            connection.exec_driver_sql("SELECT * FROM hive_state").all()
            read_every_file(tmp_path)
            with database.write() as transaction:
                transaction.connection.execute(lessons.update().values(title="Changed"))
            in_another_program(tmp_path / "hive.db", "PRAGMA wal_checkpoint(TRUNCATE)")
            assert "Changed" not in {lesson.title for lesson in connection.execute(lessons.select())}


def test_the_log_stays_small(tmp_path, sqlite_url):
    with closing(Database(sqlite_url, create=True)) as database:
        for number in range(30):
            with database.write() as transaction:
                transaction.connection.exec_driver_sql(f"CREATE TABLE t{number} AS SELECT randomblob(1000000)")
        assert (tmp_path / "hive.db-wal").stat().st_size < 10_000_000


@pytest.mark.parametrize(
    "mishap",
    [
        "rm hive.db*",
        "rm hive.db",
        "rm hive.db-wal",
        "rm hive.db-shm",
        "mv copy.db hive.db",
        "cp copy.db hive.db",
        "rm hive.db* && cp copy.db hive.db",
        ": > hive.db",
        ": > hive.db-wal",
    ],
)
def test_a_write_to_deleted_or_replaced_files_is_not_saved_and_the_next_one_is(mishap, tmp_path, sqlite_url):
    with BhivedClient(api_url=sqlite_url) as client:
        client.write_instruction(title="Enums", text=ENUM)
        assert bhived("backup", "create", tmp_path / "copy.db", "--db", sqlite_url) == 0
        subprocess.run(mishap, shell=True, cwd=tmp_path, check=True)
        with pytest.raises(BhivedError, match="deleted or replaced") as raised:
            client.write_instruction(title="Disk", text=PRUNE)
        assert not isinstance(raised.value, WriteOutcomeUnknownError)
        client.write_instruction(title="Disk", text=PRUNE)
    assert PRUNE in texts(sqlite_url)


@pytest.mark.parametrize("command", ["ln", "mv"])
def test_a_hive_in_use_cannot_be_opened_under_a_second_name(command, tmp_path, sqlite_url):
    with Agent.embedded(sqlite_url) as agent:
        agent.add("first")
        subprocess.run([command, "hive.db", "other.db"], cwd=tmp_path, check=True)
        with pytest.raises(NotSavedError, match="is in use, but its log"):
            Agent.embedded(f"sqlite:///{tmp_path}/other.db")


def test_touching_the_files_is_harmless(tmp_path, sqlite_url):
    with Agent.embedded(sqlite_url) as agent:
        agent.add("first")
        subprocess.run("touch hive.db* && chmod 640 hive.db*", shell=True, cwd=tmp_path, check=True)
        agent.add("second")
    assert texts(sqlite_url) == ["first", "second"]


def test_a_process_with_a_deleted_hive_leaves_its_successor_alone(tmp_path, sqlite_url):
    with Agent.embedded(sqlite_url) as old:
        old.add("old")
        (tmp_path / "hive.db").unlink()
        with Agent.embedded(sqlite_url) as new:
            new.add("first")
            old.close()
            new.add("second")
    assert texts(sqlite_url) == ["first", "second"]


@pytest.mark.parametrize("command", ["cp", "mv"])
def test_a_backup_put_in_place_by_hand_does_not_get_the_old_log(command, tmp_path, sqlite_url):
    with Agent.embedded(sqlite_url) as old:
        old.add("saved")
        assert bhived("backup", "create", tmp_path / "copy.db", "--db", sqlite_url) == 0
        old.add("undone")
        subprocess.run([command, "copy.db", "hive.db"], cwd=tmp_path, check=True)
        if command == "cp":
            with pytest.raises(NotSavedError, match="overwritten while in use"):
                Agent.embedded(sqlite_url)
    with Agent.embedded(sqlite_url) as new:
        new.add("after")
    assert texts(sqlite_url) == ["saved", "after"]


def hold_write_lock(connection):
    connection.execute("BEGIN")
    connection.execute("UPDATE hive_state SET format_version = format_version")


def test_a_write_waits_for_another_programs_lock_only_as_long_as_its_timeout(db_url):
    with Agent.embedded(db_url) as agent:
        lesson_id = agent.add(ENUM)
        with outsider(db_url) as other:
            hold_write_lock(other)
            lesson = {"type": "instruction", "title": "Disk", "text": PRUNE}
            assert agent.post("/v1/memories", json=lesson, timeout=0.2).json()["detail"]["error"] == "storage_busy"
            with Agent.embedded(db_url) as newcomer:
                assert newcomer.read(lesson_id)["text"] == ENUM
        agent.add("After the lock.")
    assert texts(db_url) == [ENUM, "After the lock."]


def test_ctrl_c_ends_the_wait_for_a_lock(db_url, stack):
    # A shell's background job starts with this signal ignored.
    stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
    with closing(Database(db_url, create=True)) as database:
        with outsider(db_url) as other:
            hold_write_lock(other)
            threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
            with pytest.raises(KeyboardInterrupt), database.write():
                pass
        with database.write() as transaction:
            assert transaction.change == 1


def test_the_deadline_also_holds_behind_a_writer_of_this_process(sqlite_url):
    with closing(Database(sqlite_url, create=True)) as database, database.write(), waiting_at_most(0.01):
        with pytest.raises(StorageBusyError), database.write():
            pass
        assert database.state().last_change == 0


def test_the_deadline_also_holds_for_a_read_of_a_locked_table(postgres):
    url = postgres.new_database()
    with closing(Database(url, create=True)) as database, outsider(url) as other:
        other.execute("BEGIN; LOCK TABLE hive_state")
        with pytest.raises(StorageBusyError), waiting_at_most(0.01):
            database.state()


def obey_permissions():
    """Root would write anyway, so it gives up the capability for that."""
    if os.geteuid() == 0:
        drop_capability, override_permissions = 24, 1
        assert ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0) == 0


READ_ONLY = """
import sys, bhived
from bhived.cli import main
with bhived.BhivedClient(api_url=sys.argv[1]) as client:
    assert "ALTER TYPE" in client.query("alembic enum values").recommendations[0].text
    try:
        client.write_instruction(title="Disk", text="Prune it.")
    except bhived.BhivedError as error:
        assert "read-only" in str(error) and not isinstance(error, bhived.WriteOutcomeUnknownError)
        sys.exit(main(["export", "--db", sys.argv[1]]))
"""


@pytest.mark.parametrize("kind", ["format 1", "closed", "in use", "log without index"])
def test_a_read_only_hive_can_be_searched_and_exported(kind, tmp_path, stack):
    folder, url = tmp_path / "hive", f"sqlite:///{tmp_path}/hive/hive.db"
    folder.mkdir()
    if kind == "format 1":
        load_format_1(url)
    else:
        agent = stack.enter_context(Agent.embedded(url))
        agent.add(ENUM)
    if kind == "closed":
        agent.close()
    elif kind == "log without index":
        folder = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
    files = list(folder.iterdir())
    for path in (*files, folder):
        stack.callback(path.chmod, path.stat().st_mode)
        path.chmod(0o500)
    command = [sys.executable, "-c", READ_ONLY, f"sqlite:///{folder}/hive.db"]
    done = subprocess.run(command, preexec_fn=obey_permissions, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (0, 1), done.stderr  # Export says how many.
    assert ENUM in done.stdout
    assert list(folder.iterdir()) == files
