"""All that differs between SQLite and PostgreSQL."""

import sqlite3
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, make_url
from sqlalchemy.exc import ArgumentError, OperationalError

from bhived_server.errors import HiveError, NoHiveError, StorageError
from bhived_server.storage import tables

LOCK_WAIT_SECONDS = 60


class SQLite:
    is_shared = False
    begin_snapshot = "BEGIN"
    begin_write = "BEGIN IMMEDIATE"
    lock_schema = "SELECT 1"  # BEGIN IMMEDIATE has locked the whole file.
    session_settings = (
        "PRAGMA synchronous = FULL",
        "PRAGMA foreign_keys = ON",
        "PRAGMA secure_delete = ON",
        "PRAGMA journal_size_limit = 8000000",  # The log shrinks again after a large import.
    )

    def __init__(self, url: URL) -> None:
        if url.host or url.database in (None, "", ":memory:"):
            raise HiveError("a SQLite URL names a file: sqlite:///relative.db or sqlite:////absolute.db")
        self.path = Path(str(url.database)).expanduser().resolve()
        self.name = str(self.path)
        self.url = URL.create("sqlite", database=self.name)
        self.connect_args: dict[str, Any] = {"timeout": LOCK_WAIT_SECONDS}

    def locate(self, *, create: bool) -> None:
        if self.path.exists():
            return
        if not create:
            raise NoHiveError(f"there is no hive at {self.name}")
        try:
            self.path.touch(mode=0o600)
        except OSError as error:
            raise HiveError(f"cannot create {self.name}: {error.strerror}") from None

    def prepare(self, connection: Connection) -> None:
        """Switch to the write-ahead log, where readers never wait for a writer."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            try:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
                return
            except OperationalError as error:
                # SQLite does not wait for this lock when two processes race for it.
                if _code(error.orig) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def after_creation(self, connection: Connection) -> None:
        pass

    def is_full(self, error: BaseException | None) -> bool:
        # A spent quota or file size limit arrives as a failed write.
        return _code(error) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)

    def scrub(self, connection: Connection) -> None:
        connection.exec_driver_sql("VACUUM")
        if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            raise StorageError(f"another program keeps reading {self.name}, so its log could not be emptied")


class PostgreSQL:
    is_shared = True  # Its databases often hold the tables of several programs.
    begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ"
    begin_write = "BEGIN ISOLATION LEVEL READ COMMITTED"
    lock_schema = "SELECT pg_advisory_xact_lock(hashtext('hive_state'))"
    session_settings = (
        f"SET lock_timeout = '{LOCK_WAIT_SECONDS}s'",
        # A replica that vanishes in mid-write must not keep the write lock.
        f"SET idle_in_transaction_session_timeout = '{LOCK_WAIT_SECONDS}s'",
        "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
    )

    def __init__(self, url: URL) -> None:
        self.name = URL.create("postgresql", None, None, url.host, url.port, url.database).render_as_string()
        self.url = url.set(drivername="postgresql+psycopg")
        self.connect_args: dict[str, Any] = {"connect_timeout": 10, "client_encoding": "utf8"}
        if "@" in (url.host or ""):
            raise HiveError("the database URL has a second @; in a password, write it as %40")

    def locate(self, *, create: bool) -> None:
        try:
            import psycopg  # noqa: F401
        except ImportError:
            raise HiveError('PostgreSQL needs psycopg. In the checkout, run: pip install ".[postgres]"') from None

    def prepare(self, connection: Connection) -> None:
        pass

    def after_creation(self, connection: Connection) -> None:
        # The planner's statistics hold sample values, which a purge could not reach.
        for table in (tables.lessons, tables.versions):
            for column in ("title", "text"):
                connection.exec_driver_sql(f"ALTER TABLE {table.name} ALTER {column} SET STATISTICS 0")

    def is_full(self, error: BaseException | None) -> bool:
        return getattr(error, "sqlstate", None) == "53100"

    def scrub(self, connection: Connection) -> None:
        connection.exec_driver_sql(f"VACUUM FULL {', '.join(tables.metadata.tables)}")


def _code(error: BaseException | None) -> int | None:
    return getattr(error, "sqlite_errorcode", None)


def backend_for(address: str) -> SQLite | PostgreSQL:
    try:
        url = make_url(address.strip())
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    match url.get_backend_name().lower():
        case "sqlite":
            return SQLite(url)
        case "postgresql" | "postgres":
            return PostgreSQL(url)
    raise HiveError("a database URL is sqlite:///relative.db, sqlite:////absolute.db or postgresql://...")
