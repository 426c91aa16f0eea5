import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bhived_server.storage import tables
from bhived_server.testing import LocalHive
from hive_support import BHIVED, ENUM, Agent, eventually

PAGE = (Path(__file__).parents[2] / "docs/hive.md").read_text("utf-8")


def examples(heading):
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)


def shell(script, folder, programs=BHIVED.parent, **variables):
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"} | variables
    subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, check=True)


def test_keys_import_and_export(tmp_path):
    shell("".join(examples("Serving, and keys") + examples("Import and export")), tmp_path)
    with Agent.embedded(f"sqlite:///{tmp_path}/copy.db") as local:
        assert [lesson["title"] for lesson in local.page()["memories"]] == ["Port in use"]


def test_sqlite_backup_of_a_live_hive_and_restore(sqlite_url, tmp_path):
    backup, restore = examples("Backup and restore")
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
        shell(*examples("PostgreSQL"), tmp_path, postgres.programs, **urls)
    with LocalHive(urls["RESTORED"]) as restored, Agent(restored.url, hive.key) as ana:
        assert ana.found("alembic enum") == [lesson_id]
        assert ana.write("The hive takes writes again.")


def test_the_pytest_example(tmp_path):
    (tmp_path / "test_example.py").write_text(*examples("In your tests"))
    shell(f"'{sys.executable}' -m pytest -q", tmp_path, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")


def test_the_stored_format_is_documented():
    assert f"format **{tables.FORMAT_VERSION}**" in PAGE
    assert set(re.findall(r"^\| `(hive_\w+)`", PAGE, re.MULTILINE)) == set(tables.metadata.tables)
