"""Connections and transactions. The database is the truth; everything else is derived from it."""

import logging
import os
import secrets
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, create_engine, event, inspect, select
from sqlalchemy.exc import DBAPIError

from bhived_server.errors import HiveError, NoHiveError, StorageError, StorageFullError
from bhived_server.storage import migrations, tables
from bhived_server.storage.backends import LOCK_WAIT_SECONDS, backend_for
from bhived_server.storage.tables import FORMAT_VERSION, state

log = logging.getLogger(__name__)

CONNECTIONS = 8

_NEXT_CHANGE = state.update().values(last_change=state.c.last_change + 1).returning(state.c.last_change)


@dataclass(frozen=True)
class Transaction:
    connection: Connection
    change: int
    """Stamped on each lesson that search must see anew. Changes commit in the order of their numbers."""


class Database:
    def __init__(self, url: str, *, create: bool) -> None:
        self._backend = backend_for(url)
        self._backend.locate(create=create)
        self.name = self._backend.name
        # Transactions are begun by hand, so that a lone read is one round trip.
        self._engine = create_engine(
            self._backend.url,
            connect_args=self._backend.connect_args,
            isolation_level="AUTOCOMMIT",
            pool_size=CONNECTIONS,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", self._configure)
        self._free_connections = threading.Semaphore(CONNECTIONS)
        self._one_writer = threading.Lock()
        with _registry_lock:
            _open_databases.add(self)
        try:
            self.secret = self._open(create)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection on which each statement sees all that is committed. Do not nest these."""
        try:
            with self._free_connections, self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            if self._backend.is_full(error.orig):
                raise StorageFullError(f"the disk of {self.name} is full ({cause})") from None
            raise StorageError(f"cannot use {self.name}: {cause}") from None

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection on which all statements see the same moment."""
        with self.read() as connection:
            connection.exec_driver_sql(self._backend.begin_snapshot)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """All or nothing, and durable on return. Writers in all processes take turns at the counter."""
        if not self._one_writer.acquire(timeout=LOCK_WAIT_SECONDS):
            raise StorageError(f"cannot use {self.name}: another write is taking too long")
        try:
            with self.read() as connection:
                connection.exec_driver_sql(self._backend.begin_write)
                yield Transaction(connection, connection.execute(_NEXT_CHANGE).scalar_one())
                connection.exec_driver_sql("COMMIT")
        finally:
            self._one_writer.release()

    def scrub(self) -> None:
        """Rewrite the files, so that no bytes of deleted rows stay in them."""
        with self.read() as connection:
            self._backend.scrub(connection)

    def _configure(self, driver_connection: Any, _record: object) -> None:
        for setting in self._backend.session_settings:
            driver_connection.execute(setting)

    def _open(self, create: bool) -> bytes:
        with self.read() as connection:
            if not inspect(connection).has_table(state.name):
                if not create:
                    raise NoHiveError(f"there is no hive at {self.name}")
                self._create(connection)
            version = connection.execute(select(state.c.format_version)).scalar_one()
            if version > FORMAT_VERSION:
                raise HiveError(
                    f"{self.name} has the newer format {version}, and this bhived reads format "
                    f"{FORMAT_VERSION}. Upgrade bhived."
                )
            self._backend.prepare(connection)
            if version < FORMAT_VERSION:
                connection.exec_driver_sql(self._backend.begin_write)
                connection.exec_driver_sql(self._backend.lock_schema).close()
                migrations.migrate(connection, connection.execute(select(state.c.format_version)).scalar_one())
                connection.exec_driver_sql("COMMIT")
            return bytes(connection.execute(select(state.c.secret)).scalar_one())

    def _create(self, connection: Connection) -> None:
        connection.exec_driver_sql(self._backend.begin_write)
        connection.exec_driver_sql(self._backend.lock_schema).close()
        existing = inspect(connection).get_table_names()
        if state.name not in existing:  # Another process may have been first.
            if existing and not self._backend.is_shared:
                raise HiveError(f"{self.name} is another program's database; choose a new file for the hive")
            tables.metadata.create_all(connection, checkfirst=False)
            self._backend.after_creation(connection)
            first = {"format_version": FORMAT_VERSION, "last_change": 0, "secret": secrets.token_bytes(32)}
            connection.execute(state.insert(), first)
            log.warning("Created a new hive at %s", self.name)
        connection.exec_driver_sql("COMMIT")


_open_databases: weakref.WeakSet[Database] = weakref.WeakSet()
_registry_lock = threading.Lock()


def _disconnect_all() -> None:
    """A child that inherits a SQLite connection believes it holds locks that it lacks, and loses writes."""
    _registry_lock.acquire()
    for database in _open_databases:
        for _ in range(CONNECTIONS):
            database._free_connections.acquire()
        database.close()


def _allow_connections() -> None:
    for database in _open_databases:
        database._free_connections.release(CONNECTIONS)
    _registry_lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_disconnect_all, after_in_parent=_allow_connections, after_in_child=_allow_connections)
