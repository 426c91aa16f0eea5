import re

from bhived_server.storage import tables
from hive_support import examples, shell
from storage_support import load_format_1, rows
from support import ROOT

PAGE = (ROOT / "docs/storage.md").read_text("utf-8")


def test_the_backup_example(sqlite_url, tmp_path):
    released = load_format_1(sqlite_url)
    shell(*examples("storage.md", "Backup and restore"), tmp_path)
    assert {lesson["id"] for lesson in rows(sqlite_url)["hive_lessons"]} == set(released.lessons.values())


def test_the_stored_format_is_documented():
    assert f"format **{tables.FORMAT_VERSION}**" in PAGE
    assert set(re.findall(r"^\| `(hive_\w+)`", PAGE, re.MULTILINE)) == set(tables.metadata.tables)
