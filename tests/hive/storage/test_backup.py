import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from bhived_server.errors import HiveError
from bhived_server.storage import backup as backups
from bhived_server.storage.database import Database
from bhived_server.testing import LocalHive
from hive_support import ENUM, PRUNE, Agent, bhived, eventually, new_key
from storage_support import load_format_1, outsider, rows


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup 100%?.db"


@pytest.fixture(params=["to sqlite", "to postgresql"])
def empty_url(request, tmp_path):
    if request.param == "to sqlite":
        return f"sqlite:///{tmp_path}/new/restored.db"
    return request.getfixturevalue("postgres").new_database()


def contents(db_url):
    found = rows(db_url)
    return found | {"hive_state": found["hive_state"][0]["secret"]}


def damage(path):
    with path.open("r+b") as opened:
        opened.seek(8192)
        opened.write(b"\xff" * 40_000)


@pytest.mark.parametrize("stored_format", ["released", "current"])
def test_a_backup_restores_every_row_into_either_database(db_url, empty_url, stored_format, file):
    released = load_format_1(db_url)
    if stored_format == "current":
        with LocalHive(db_url) as hive:
            hive.add("Disk", PRUNE)
    before = rows(db_url)
    assert bhived("backup", "create", file, "--db", db_url) == 0
    assert rows(db_url) == before
    assert file.stat().st_mode & 0o777 == 0o600
    assert bhived("backup", "restore", file, "--db", empty_url) == 0
    assert [path.name for path in file.parent.glob("*backup*")] == [file.name]
    Database(db_url, create=False).close()
    assert contents(empty_url) == contents(db_url)
    with LocalHive(empty_url) as hive, Agent(hive.url, released.keys["ci"]) as ci:
        assert ci.found("alembic enum values") == [released.lessons["corroborated"]]
        assert ci.write("The hive takes writes again.")


def test_a_live_hive_is_backed_up_and_restored(served, ana, db_url, file):
    lesson_id = ana.add(ENUM)
    with ThreadPoolExecutor() as threads:
        backing_up = threads.submit(bhived, "backup", "create", file, "--db", db_url)
        eventually(lambda: ana.add(f"lesson {len(served.requests)}") and backing_up.done())
    assert backing_up.result() == 0
    too_late, late_key = ana.add(PRUNE), served.create_key()
    ana.archive(lesson_id)
    with Agent(served.url, late_key) as latecomer:
        assert (ana.found("alembic enum"), latecomer.found("docker system prune")) == ([], [too_late])
        assert bhived("backup", "restore", file, "--db", db_url, "--overwrite") == 0
        assert latecomer.get("/v1/memories").status_code == 403
    assert (ana.found("alembic enum"), ana.found("docker system prune")) == ([lesson_id], [])
    assert ana.add(PRUNE) in ana.found("docker system prune")


def test_backups_made_with_the_released_recipes(postgres, sqlite_url, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(postgres.programs), prepend=":")
    source = postgres.new_database()
    load_format_1(source)
    load_format_1(sqlite_url)
    subprocess.run(["pg_dump", "--format=custom", f"--file={tmp_path}/hive.dump", source], check=True)
    with outsider(sqlite_url) as connection:
        connection.execute(f"VACUUM INTO '{tmp_path}/backup.db'")
    for name, original in (("hive.dump", source), ("backup.db", sqlite_url)):
        target = postgres.new_database()
        assert bhived("backup", "restore", tmp_path / name, "--db", target) == 0
        Database(original, create=False).close()
        assert contents(target) == contents(original)
    assert bhived("backup", "restore", tmp_path / "hive.dump", "--db", source, "--overwrite") == 1
    assert "holds no hive yet" in capsys.readouterr().err


def test_nothing_is_overwritten_unasked(db_url, file, capsys):
    load_format_1(db_url)
    before = rows(db_url)
    file.write_text("precious")
    assert bhived("backup", "create", file, "--db", db_url) == 1
    assert file.read_text() == "precious"
    assert bhived("backup", "create", file, "--db", db_url, "--overwrite") == 0
    assert bhived("backup", "restore", file, "--db", db_url) == 1
    assert rows(db_url) == before
    assert capsys.readouterr().err.count("--overwrite") == 2


def test_a_missing_or_unsound_source_is_refused(db_url, tmp_path, file, capsys):
    assert bhived("backup", "create", file, "--db", db_url) == 1
    assert "no hive at" in capsys.readouterr().err
    assert bhived("backup", "restore", file, "--db", db_url) == 1
    assert "no backup at" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []

    new_key(db_url)
    before = rows(db_url)
    assert bhived("backup", "create", file, "--db", db_url) == 0
    whole = file.read_bytes()
    damage(file)
    for unsound in (file.read_bytes(), whole[: len(whole) // 2], b"", b'{"title": "An export"}\n' * 9):
        file.write_bytes(unsound)
        assert bhived("backup", "restore", file, "--db", db_url, "--overwrite") == 1
        assert file.name in capsys.readouterr().err
    assert rows(db_url) == before


def test_a_backup_never_replaces_a_hives_own_files(sqlite_url, tmp_path):
    new_key(sqlite_url)
    (tmp_path / "link").symlink_to("hive.db")
    for name in ("hive.db", "hive.db-wal", "link", ".", "missing/backup.db"):
        assert bhived("backup", "create", tmp_path / name, "--db", sqlite_url, "--overwrite") == 1
    assert len(rows(sqlite_url)["hive_keys"]) == 1


def test_a_restore_that_fails_changes_nothing(db_url, file, monkeypatch):
    def copy_and_fail(*arguments, copy_rows=backups.copy_rows):
        copy_rows(*arguments)
        raise HiveError("interrupted")

    new_key(db_url)
    assert bhived("backup", "create", file, "--db", db_url) == 0
    new_key(db_url)
    before = rows(db_url)
    monkeypatch.setattr(backups, "copy_rows", copy_and_fail)
    assert bhived("backup", "restore", file, "--db", db_url, "--overwrite") == 1
    assert rows(db_url) == before


def test_a_damaged_hive_is_not_backed_up_but_can_be_restored(sqlite_url, tmp_path, file):
    new_key(sqlite_url)
    before = contents(sqlite_url)
    assert bhived("backup", "create", file, "--db", sqlite_url) == 0
    damage(tmp_path / "hive.db")
    assert bhived("backup", "create", file, "--db", sqlite_url, "--overwrite") == 1
    assert bhived("backup", "restore", file, "--db", sqlite_url) == 1
    assert bhived("backup", "restore", file, "--db", sqlite_url, "--overwrite") == 0
    assert contents(sqlite_url) == before
    assert len(list(tmp_path.glob("hive.db-damaged-*/hive.db"))) == 1
