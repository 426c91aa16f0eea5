"""A hive in a PostgreSQL database, which it may share with other programs' tables."""

import hashlib
import os
import selectors
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Table, event, func, inspect, make_url, select, text
from sqlalchemy.exc import ArgumentError, DisconnectionError

from bhived_server.errors import HiveError, StorageBusyError, StorageError, StorageFullError, StorageReadOnlyError
from bhived_server.storage import tables
from bhived_server.storage.backends.base import Backend
from bhived_server.storage.backends.sqlite import SQLite
from bhived_server.storage.copying import copy_rows, portable_tables
from bhived_server.storage.waiting import LOCK_WAIT_SECONDS, seconds_left
from bhived_server.turns import end_turn

_ERROR_CLASSES = {"53100": StorageFullError, "55P03": StorageBusyError, "25006": StorageReadOnlyError}
_COLUMNS_OF_TEXT = ("title", "text", "reason", "query", "failures", "fixes", "words")

_BEGIN = (
    "BEGIN ISOLATION LEVEL READ COMMITTED; "
    # A replica that vanishes in mid-write must not keep the write lock.
    f"SET LOCAL idle_in_transaction_session_timeout = '{LOCK_WAIT_SECONDS}s'; "
    "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'"
)
# A rewrite keeps the deleted rows that some snapshot may still see, and `relfrozenxid` is the oldest such snapshot.
_MAY_HOLD_DELETED_ROWS = text(
    "SELECT age(relfrozenxid) > age(CAST(:since AS xid)) FROM pg_class WHERE oid = CAST(:name AS regclass)"
)
_PAUSES_FOR_OLD_SNAPSHOTS = (0.0, 0.1, 1.0)


class PostgreSQL(Backend):
    begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ"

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
            since = connection.exec_driver_sql("SELECT pg_current_xact_id()::xid::text").scalar_one()
        for table in tables.metadata.sorted_tables:
            if table.primary_key and not any(self._rewrite(table, since, pause) for pause in _PAUSES_FOR_OLD_SNAPSHOTS):
                raise StorageError(f"an older transaction or a standby still needs the deleted rows of {self.name}")

    def derived_folder(self, secret: bytes) -> Path | None:
        try:
            cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        except RuntimeError:
            return None
        # The secret is the same under every URL that leads to this hive.
        return cache / "bhived" / hashlib.sha256(secret).hexdigest()[:16]

    def _rewrite(self, table: Table, since: str, pause: float) -> bool:
        """Whether that dropped the rows that were deleted before the transaction `since`."""
        time.sleep(pause)
        with self.writing() as connection:
            # It does what VACUUM FULL does, but has our time-out, and fails where that one skips another's table.
            connection.exec_driver_sql(f"CLUSTER {table.name} USING {table.name}_pkey")
            return not connection.scalar(_MAY_HOLD_DELETED_ROWS, {"name": table.name, "since": since})

    def _configure(self, driver_connection: Any, record: Any) -> None:
        """A pooler lends a session to other clients between our transactions, so nothing may be left in it."""
        (process,) = driver_connection.execute("SELECT pg_backend_pid()").fetchone()
        record.info["is_pooled"] = process != driver_connection.info.backend_pid  # A pooler announces an id of its own.
        if record.info["is_pooled"]:
            driver_connection.prepare_threshold = None

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        end_turn()  # Work on this database is mostly waiting for the network.
        with super()._connected() as connection:
            if not connection.info["is_pooled"] and connection.info.get("lock_timeout") != (wait := _lock_timeout()):
                connection.exec_driver_sql(f"SET lock_timeout = {wait}")
                connection.info["lock_timeout"] = wait
            yield connection

    @contextmanager
    def _transaction(self, connection: Connection) -> Iterator[None]:
        connection.exec_driver_sql(f"{_BEGIN}; SET LOCAL lock_timeout = {_lock_timeout()}")
        yield
        connection.exec_driver_sql("COMMIT")

    def _error_class(self, error: BaseException | None) -> type[StorageError]:
        return _ERROR_CLASSES.get(getattr(error, "sqlstate", ""), StorageError)


def _lock_timeout() -> int:
    """In milliseconds. It is rounded, so that it seldom needs a round trip. 0 would mean for ever."""
    return max(1, int(seconds_left() * 10) * 100)


def _replace_if_closed(driver_connection: Any, *_: object) -> None:
    """An idle connection has something to read only if the server has ended it. Unlike a ping, this sends nothing."""
    with selectors.DefaultSelector() as selector:
        selector.register(driver_connection, selectors.EVENT_READ)
        if selector.select(0):
            raise DisconnectionError
