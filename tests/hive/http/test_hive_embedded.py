import sqlite3
import subprocess
import sys
from contextlib import closing

from hive_support import ENUM, Agent

SEARCH = """
import sys, bhived
bhived.BhivedClient(api_url=sys.argv[1]).query("anything")
print(*{"starlette", "uvicorn", "prometheus_client"} & set(sys.modules), end="")
"""


def test_an_embedded_hive_imports_no_web_server(sqlite_url):
    assert subprocess.check_output([sys.executable, "-c", SEARCH, sqlite_url], text=True) == ""


def test_it_can_act_as_another_team(sqlite_url):
    with Agent.embedded(sqlite_url, team="payments") as payments, Agent.embedded(sqlite_url) as local:
        lesson_id = payments.add(ENUM)
        assert (payments.found("alembic enum"), local.found("alembic enum")) == ([lesson_id], [])


def test_a_write_waits_for_the_lock_only_as_long_as_its_timeout(sqlite_url, tmp_path):
    with Agent.embedded(sqlite_url) as local, closing(sqlite3.connect(tmp_path / "hive.db")) as other_program:
        local.timeout = 0.1
        other_program.execute("BEGIN IMMEDIATE")
        detail = local.try_write(ENUM).json()["detail"]
    assert detail["error"] == "storage_busy"
    assert "hive.db is locked" in detail["message"]
