"""What the back ends share: a pool of connections that survives `fork`, and turns for this process's writers."""

import os
import threading
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, QueuePool, create_engine, event
from sqlalchemy.exc import DBAPIError

from bhived_server.errors import StorageError
from bhived_server.storage.waiting import busy, holding

CONNECTIONS = 8
_CLOSING_SECONDS = 0.5


class Backend(ABC):
    is_read_only = False
    begin_snapshot: str
    """The statement after which a connection's reads all see one moment."""
    session_settings: tuple[str, ...] = ()
    """Statements that each new connection runs."""

    def __init__(self, name: str, url: URL, **engine_options: Any) -> None:
        self.name = name
        """Says which database this is, without its password."""
        pool = {"poolclass": QueuePool, "pool_size": CONNECTIONS, "pool_use_lifo": True}
        # Transactions are begun by hand, so that a lone read is one round trip.
        self._engine = create_engine(
            url,
            isolation_level="AUTOCOMMIT",
            hide_parameters=True,
            **({} if "poolclass" in engine_options else pool),
            **engine_options,
        )
        event.listen(self._engine, "connect", self._configure)
        self._free_connections = threading.Semaphore(CONNECTIONS)
        self._one_writer = threading.Lock()
        with _registry_lock:
            _backends.add(self)

    def close(self) -> None:
        """Give up all connections and files. A later use opens them again."""
        with ExitStack() as taken:
            for _ in range(CONNECTIONS):
                if not self._free_connections.acquire(timeout=_CLOSING_SECONDS):
                    self._engine.dispose()  # Another thread is still at work, and needs the files.
                    return
                taken.callback(self._free_connections.release)
            self._disconnect()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._connected() as connection, self._guarding_read():
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is durable on return, and rolled back on an exception."""
        with holding(self._one_writer, self.name), self._connected() as connection, self._transaction(connection):
            yield connection

    @property
    def has_lost_files(self) -> bool:
        """Whether its files were found deleted or replaced. It then refuses all work."""
        return False

    def commit_mark(self) -> bytes | None:
        """A cheap value that changes with every commit of any process, or None if only a query can tell."""
        return None

    def lock_tables(self, connection: Connection) -> None:  # noqa: B027
        """In a transaction: keep out all other writers, also those that are creating or migrating the tables."""

    def adjust_tables(self, connection: Connection) -> None:  # noqa: B027
        """In a transaction: apply this back end's settings to tables that were created or migrated."""

    def adjust_numbers(self, connection: Connection) -> None:  # noqa: B027
        """In a transaction: make sure that new rows get higher numbers than rows that were copied in."""

    @abstractmethod
    def check(self) -> None:
        """Read everything, and raise StorageError if anything is damaged."""

    @abstractmethod
    def copy_to(self, path: Path) -> None:
        """Write the hive as of one moment, in whatever format it has, into this empty file as a SQLite database."""

    @abstractmethod
    def scrub(self) -> None:
        """Rewrite the files, so that no bytes of deleted rows stay in them."""

    @abstractmethod
    def derived_folder(self, secret: bytes) -> Path | None:
        """Where to keep files that can be rebuilt from the database."""

    @abstractmethod
    def _transaction(self, connection: Connection) -> AbstractContextManager[None]: ...

    @abstractmethod
    def _error_class(self, error: BaseException | None) -> type[StorageError]: ...

    def _guarding_read(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _connect(self) -> Connection:
        return self._engine.connect()

    def _disconnect(self) -> None:
        self._engine.dispose()

    def _leave_to_parent(self) -> None:  # noqa: B027
        """In the child of a fork: let go of what it inherited."""

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with holding(self._free_connections, self.name), self._explaining(), self._connect() as connection:
            yield connection

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise self._explained(error.orig) from None

    def _explained(self, error: BaseException | None) -> StorageError:
        kind, cause = self._error_class(error), str(error).partition("\n")[0]
        match kind.code:
            case "storage_busy":
                return busy(self.name)
            case "storage_full":
                return kind(f"the disk of {self.name} is full ({cause})")
        return kind(f"cannot use {self.name}: {cause}")

    def _configure(self, driver_connection: Any, record: Any) -> None:
        for setting in self.session_settings:
            driver_connection.execute(setting)


_backends: weakref.WeakSet[Backend] = weakref.WeakSet()
_registry_lock = threading.Lock()


def _before_fork() -> None:
    """A child must inherit no connection. With SQLite's it would believe that it holds locks which it lacks."""
    _registry_lock.acquire()
    for backend in _backends:
        for _ in range(CONNECTIONS):
            backend._free_connections.acquire()
        backend._engine.dispose()


def _after_fork_in_parent() -> None:
    for backend in _backends:
        backend._free_connections.release(CONNECTIONS)
    _registry_lock.release()


def _after_fork_in_child() -> None:
    for backend in _backends:  # New locks, since threads that held or awaited the old ones do not exist here.
        backend._free_connections = threading.Semaphore(CONNECTIONS)
        backend._one_writer = threading.Lock()
        backend._leave_to_parent()
    _registry_lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork_in_parent, after_in_child=_after_fork_in_child)
