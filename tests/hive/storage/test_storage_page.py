import re
from concurrent.futures import ThreadPoolExecutor

from bhived_server.storage import tables
from bhived_server.testing import LocalHive
from hive_support import ENUM, Agent, eventually, examples, shell
from support import ROOT

PAGE = (ROOT / "docs/storage.md").read_text("utf-8")


def test_sqlite_backup_of_a_live_hive_and_restore(sqlite_url, tmp_path):
    backup, restore = examples("storage.md", "Backup and restore")
    with LocalHive(sqlite_url) as hive, Agent(hive.url, hive.key) as ana, ThreadPoolExecutor() as threads:
        lesson_id = ana.add(ENUM)
        backing_up = threads.submit(shell, backup, tmp_path)
        eventually(lambda: ana.add(f"lesson {len(hive.requests)}") and backing_up.done())
        backing_up.result()
        too_late = ana.add("Written after the backup.")
    shell(restore, tmp_path)
    with LocalHive(sqlite_url) as restored, Agent(restored.url, hive.key) as ana:
        assert ana.found("alembic enum") == [lesson_id]
        assert ana.get(f"/v1/memories/{too_late}").status_code == 404
        assert ana.write("The hive takes writes again.")


def test_postgresql_backup_of_a_live_hive_and_restore(postgres, tmp_path):
    urls = {"DATABASE": postgres.new_database(), "RESTORED": postgres.new_database()}
    with LocalHive(urls["DATABASE"]) as hive:
        lesson_id = hive.add("Enums", ENUM)
        shell(*examples("storage.md", "PostgreSQL"), tmp_path, postgres.programs, **urls)
    with LocalHive(urls["RESTORED"]) as restored, Agent(restored.url, hive.key) as ana:
        assert ana.found("alembic enum") == [lesson_id]
        assert ana.write("The hive takes writes again.")


def test_the_stored_format_is_documented():
    assert f"format **{tables.FORMAT_VERSION}**" in PAGE
    assert set(re.findall(r"^\| `(hive_\w+)`", PAGE, re.MULTILINE)) == set(tables.metadata.tables)
