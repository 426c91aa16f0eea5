import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest

from bhived_server.testing import LocalHive
from hive_support import Agent, Server
from support import ROOT


def find_postgres():
    """The folder of PostgreSQL's programs: Debian's, the one on PATH, or else conda-forge's."""
    own = ROOT / ".envs/postgresql"
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    if initdb := next(filter(None, found), None):
        return Path(initdb).resolve().parent
    if not own.exists() and shutil.which("micromamba"):
        subprocess.run(["micromamba", "create", "-qy", "-p", own, "-c", "conda-forge", "postgresql"], check=False)
    return own / "bin" if (own / "bin/initdb").exists() else None


@pytest.fixture(scope="session")
def _postgres_server():
    import psycopg  # Not every test environment has it.

    programs = find_postgres()
    if programs is None:
        pytest.fail("these tests need PostgreSQL: install it, or micromamba so that they can fetch it")
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    with tempfile.TemporaryDirectory(prefix="hive-postgres-") as folder:

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--username=hive", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        options = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off"
        run("pg_ctl", "--log", f"{folder}/log", "--options", options, "--wait", "start")
        url = f"postgresql://hive@127.0.0.1:{port}"
        try:
            with psycopg.connect(f"{url}/postgres", autocommit=True) as admin:
                yield Postgres(url, Path(folder, "data"), programs, admin)
        finally:
            run("pg_ctl", "--mode=immediate", "stop")


class Postgres:
    def __init__(self, url, data, programs, admin):
        self.url, self.data, self.programs, self.admin = url, data, programs, admin

    def new_database(self):
        name = f"hive_{uuid.uuid4().hex}"
        self.admin.execute(f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"

    def drop_databases(self):
        """Files that are deleted this soon never reach the disk, from which deleting thousands takes a minute."""
        for (name,) in self.admin.execute("SELECT datname FROM pg_database WHERE datname LIKE 'hive%'").fetchall():
            self.admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def postgres(_postgres_server):
    yield _postgres_server
    _postgres_server.drop_databases()


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'hive.db'}"


@pytest.fixture(params=["sqlite", "postgresql"])
def db_url(request, sqlite_url):
    return sqlite_url if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()


@pytest.fixture(autouse=True)
def _keywords_only(monkeypatch):
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    monkeypatch.delenv("BHIVED_API_URL", raising=False)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def served(db_url):
    """A hive on each kind of database."""
    with LocalHive(db_url) as hive:
        yield hive


@pytest.fixture
def agent(served, stack):
    """Makes agents, each with a new key."""
    return lambda **key: stack.enter_context(Agent(served.url, served.create_key(**key)))


@pytest.fixture
def ana(agent):
    return agent()


@pytest.fixture
def ben(agent):
    """Ana's teammate."""
    return agent()


@pytest.fixture
def serve(stack):
    """Starts `bhived serve` processes."""
    return lambda *arguments, **options: stack.enter_context(Server(*arguments, **options))
