import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import pytest

from bhived_server.testing import LocalHive
from hive_support import Agent, Server, free_port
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


def folder_in_memory():
    """If there is one with room. PostgreSQL makes and deletes thousands of files, which some disks do slowly."""
    folder = Path("/dev/shm")
    return folder if os.access(folder, os.W_OK) and shutil.disk_usage(folder).free > 2**30 else None


@pytest.fixture(scope="session")
def _postgres_server():
    import psycopg  # Not every test environment has it.

    programs = find_postgres()
    if programs is None:
        pytest.fail("these tests need PostgreSQL: install it, or micromamba so that they can fetch it")
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    port = free_port()

    with tempfile.TemporaryDirectory(prefix="hive-postgres-", dir=folder_in_memory()) as folder:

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
            server = Postgres(url, Path(folder, "data"), programs, partial(psycopg.connect, autocommit=True))
            with server.admin:
                yield server
        finally:
            run("pg_ctl", "--mode=immediate", "stop")


class Postgres:
    """Tests reuse a few databases, because emptying one is many times quicker than making and dropping it."""

    def __init__(self, url, data, programs, connect):
        self.url, self.data, self.programs, self._connect = url, data, programs, connect
        self.admin = connect(f"{url}/postgres")
        self._empty, self._lent = [], []

    def new_database(self):
        if not self._empty:
            name = f"hive_{len(self._lent)}"
            self.admin.execute(f"CREATE DATABASE {name}")
            self._empty.append(f"{self.url}/{name}")
        self._lent.append(self._empty.pop())
        return self._lent[-1]

    def empty_databases(self):
        while self._lent:
            url = self._lent.pop()
            self._disconnect(url, wait_ms=0)
            with self._connect(url) as connection:
                connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
            self._empty.append(url)

    @contextmanager
    def down(self, url):
        """Meanwhile that database has no connections, and takes none."""
        name = url.rpartition("/")[2]
        self.admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        try:
            self._disconnect(url, wait_ms=5000)
            yield
        finally:
            self.admin.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")

    def _disconnect(self, url, wait_ms):
        end_all = "SELECT pg_terminate_backend(pid, %s) FROM pg_stat_activity WHERE datname = %s"
        self.admin.execute(end_all, [wait_ms, url.rpartition("/")[2]])


@pytest.fixture
def postgres(_postgres_server):
    yield _postgres_server
    _postgres_server.empty_databases()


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
