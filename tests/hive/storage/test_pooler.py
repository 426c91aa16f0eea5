"""A hive behind PgBouncer in transaction mode, where a few sessions serve all its clients in turn."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from bhived_server.testing import LocalHive
from hive_support import ENUM, Agent, bhived, daemon, free_port
from storage_support import load_released, outsider

CONFIGURATION = """
[databases]
hive = host=127.0.0.1 port={server_port} dbname={database} user=hive
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
"""
LEFT_BEHIND = "SELECT name FROM pg_settings WHERE source = 'session' UNION SELECT name FROM pg_prepared_statements"


@pytest.fixture
def pooled_url(postgres, stack, tmp_path):
    direct_url, port, file = postgres.new_database(), free_port(), tmp_path / "pgbouncer.ini"
    load_released(direct_url, 2)
    server_port, database = direct_url.rpartition(":")[2].split("/")
    file.write_text(CONFIGURATION.format(server_port=server_port, database=database, port=port))
    user = ["--user", "nobody"] if os.geteuid() == 0 else []  # It refuses to run as root.
    stack.enter_context(daemon("pgbouncer", "--quiet", *user, file, port=port))
    return f"postgresql://hive@127.0.0.1:{port}/hive"


def test_a_hive_works_behind_postgresqls_pooler_and_leaves_nothing_in_its_sessions(pooled_url, tmp_path):
    with (
        LocalHive(pooled_url) as hive,
        Agent(hive.url, hive.create_key("shop")) as ana,
        ThreadPoolExecutor(6) as threads,
    ):
        lesson_id = ana.add(ENUM)
        assert list(threads.map(ana.found, ["alembic enum"] * 60)) == [[lesson_id]] * 60
        assert len(set(threads.map(ana.add, map(str, range(12))))) == 12
        backup = tmp_path / "backup"
        for command in (
            ["backup", "create", backup],
            ["purge", lesson_id],
            ["backup", "restore", backup, "--overwrite"],
        ):
            assert bhived(*command, "--db", pooled_url) == 0
        assert ana.page(team="shop")["total"] == 12
    with outsider(pooled_url) as first, outsider(pooled_url) as second, first.transaction(), second.transaction():
        left = {name for each in (first, second) for (name,) in each.execute(LEFT_BEHIND)}
    assert left <= {"client_encoding"}  # PgBouncer sets this for each client.
