"""A hive in a PostgreSQL database, which it may share with other programs' tables."""

import hashlib
import os
import selectors
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, event, func, inspect, make_url, select
from sqlalchemy.exc import ArgumentError, DisconnectionError

from bhived_server.errors import HiveError, StorageBusyError, StorageError, StorageFullError, StorageReadOnlyError
from bhived_server.storage import tables
from bhived_server.storage.backends.base import Backend
from bhived_server.storage.backends.sqlite import SQLite
from bhived_server.storage.copying import copy_rows, portable_tables
from bhived_server.storage.waiting import LOCK_WAIT_SECONDS, seconds_left

_ERROR_CLASSES = {"53100": StorageFullError, "55P03": StorageBusyError, "25006": StorageReadOnlyError}
_COLUMNS_OF_TEXT = ("title", "text", "reason", "query", "failures", "fixes")


class PostgreSQL(Backend):
    begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ"
    session_settings = (
        # A replica that vanishes in mid-write must not keep the write lock.
        f"SET idle_in_transaction_session_timeout = '{LOCK_WAIT_SECONDS}s'",
        "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
    )

    def __init__(self, address: str) -> None:
        try:
            self.url = url = make_url(address.strip())
        except (ArgumentError, ValueError):
            url = URL.create("unknown")
        if url.get_backend_name().lower() not in ("postgresql", "postgres"):
            raise HiveError("a database URL is sqlite:///relative.db, sqlite:////absolute.db or postgresql://...")
        if "@" in (url.host or ""):
            raise HiveError("the database URL has a second @; in a password, write it as %40")
        if not find_spec("psycopg"):
            raise HiveError('PostgreSQL needs psycopg. In the checkout, run: pip install ".[postgres]"')
        super().__init__(
            URL.create("postgresql", None, None, url.host, url.port, url.database).render_as_string(),
            url.set(drivername="postgresql+psycopg"),
            connect_args={"connect_timeout": 10, "client_encoding": "utf8"},
        )
        event.listen(self._engine, "checkout", _replace_if_closed)

    def lock_tables(self, connection: Connection) -> None:
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('hive_state'))").close()
        if inspect(connection).has_table(tables.state.name):
            connection.exec_driver_sql(f"LOCK TABLE {tables.state.name}")

    def adjust_tables(self, connection: Connection) -> None:
        for table in tables.metadata.sorted_tables:
            # The planner's statistics hold sample values, which a purge could not reach.
            for name in filter(table.c.__contains__, _COLUMNS_OF_TEXT):
                connection.exec_driver_sql(f"ALTER TABLE {table.name} ALTER {name} SET STATISTICS 0")

    def adjust_numbers(self, connection: Connection) -> None:
        for table in tables.metadata.sorted_tables:
            if (number := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, number.name)
                highest = func.greatest(func.max(number), func.pg_sequence_last_value(sequence))
                connection.execute(select(func.setval(sequence, highest)))

    def check(self) -> None:
        with self.reading() as connection:
            for name in tables.metadata.tables:  # Turning a row into text reads all of its values.
                connection.exec_driver_sql(f"SELECT sum(length({name}::text)) FROM {name}").close()

    def copy_to(self, path: Path) -> None:
        with self.reading() as source, closing(SQLite(path.absolute())) as copy, copy.writing() as target:
            source.exec_driver_sql(self.begin_snapshot)
            stored = portable_tables(source)
            stored.create_all(target)
            copy_rows(stored.sorted_tables, source, target)

    def scrub(self) -> None:
        with self.reading() as connection:
            connection.exec_driver_sql(f"VACUUM FULL {', '.join(tables.metadata.tables)}")

    def derived_folder(self, secret: bytes) -> Path | None:
        try:
            cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        except RuntimeError:
            return None
        # The secret is the same under every URL that leads to this hive.
        return cache / "bhived" / hashlib.sha256(secret).hexdigest()[:16]

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with super()._connected() as connection:
            # Rounded, so that it seldom needs a round trip. 0 would mean for ever.
            milliseconds = max(1, int(seconds_left() * 10) * 100)
            if connection.info.get("lock_timeout") != milliseconds:
                connection.exec_driver_sql(f"SET lock_timeout = {milliseconds}")
                connection.info["lock_timeout"] = milliseconds
            yield connection

    @contextmanager
    def _transaction(self, connection: Connection) -> Iterator[None]:
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL READ COMMITTED")
        yield
        connection.exec_driver_sql("COMMIT")

    def _error_class(self, error: BaseException | None) -> type[StorageError]:
        return _ERROR_CLASSES.get(getattr(error, "sqlstate", ""), StorageError)


def _replace_if_closed(driver_connection: Any, *_: object) -> None:
    """An idle connection has something to read only if the server has ended it. Unlike a ping, this sends nothing."""
    with selectors.DefaultSelector() as selector:
        selector.register(driver_connection, selectors.EVENT_READ)
        if selector.select(0):
            raise DisconnectionError
