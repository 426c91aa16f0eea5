"""A hive in a SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NoReturn

from sqlalchemy import URL, Connection, NullPool
from sqlalchemy.exc import OperationalError

from bhived_server.errors import (
    DamagedError,
    HiveError,
    StorageBusyError,
    StorageError,
    StorageFullError,
    StorageReadOnlyError,
)
from bhived_server.storage.backends.base import Backend
from bhived_server.storage.tables import state
from bhived_server.storage.waiting import wait_until
from bhived_server.turns import out_of_turn

# SQLite hears neither deadlines nor Ctrl-C while it waits, so it waits briefly and is then asked again.
_BUSY_SECONDS = 0.05

_ERROR_CLASSES = {
    sqlite3.SQLITE_BUSY: StorageBusyError,
    sqlite3.SQLITE_READONLY: StorageReadOnlyError,
    sqlite3.SQLITE_CORRUPT: DamagedError,
    sqlite3.SQLITE_NOTADB: DamagedError,
    sqlite3.SQLITE_FULL: StorageFullError,
    # A spent quota or file size limit arrives as a failed write.
    sqlite3.SQLITE_IOERR_WRITE: StorageFullError,
    sqlite3.SQLITE_IOERR_SHMSIZE: StorageFullError,
}


def beside(path: Path, suffix: str) -> Path:
    """A file that belongs to the database, such as its write-ahead log (`wal`) or that log's index (`shm`)."""
    return path.with_name(f"{path.name}-{suffix}")


class SQLite(Backend):
    """Relies on SQLite's own locks, which is safe on Windows. For other systems, see `GuardedSQLite`."""

    begin_snapshot = "BEGIN"
    session_settings: tuple[str, ...] = (
        "PRAGMA synchronous = FULL",
        "PRAGMA foreign_keys = ON",
        "PRAGMA secure_delete = ON",
        "PRAGMA journal_size_limit = 8000000",  # The log shrinks again after a large import.
    )

    def __init__(self, path: Path, **engine_options: Any) -> None:
        self.path = path
        super().__init__(str(path), URL.create("sqlite"), creator=self._open_connection, **engine_options)

    def check(self) -> None:
        with self.reading() as connection:
            verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
        if verdict != "ok":
            raise DamagedError(f"{self.name} is damaged: {verdict.splitlines()[-1]}")

    def copy_to(self, path: Path) -> None:
        with self.reading() as connection:
            connection.exec_driver_sql("VACUUM INTO ?", (str(path.absolute()),))

    def scrub(self) -> None:
        with self._connected() as connection:
            wait_until(lambda: self._attempt(connection, "VACUUM"), self.name)
            try:
                checkpoint = "PRAGMA wal_checkpoint(TRUNCATE)"  # It answers 1 if it was held up.
                wait_until(lambda: not connection.exec_driver_sql(checkpoint).scalar(), self.name)
            except StorageBusyError:
                raise StorageError(f"another program keeps reading {self.name}, so its log is not empty") from None

    def derived_folder(self, secret: bytes) -> Path:
        return beside(self.path, "index")

    @contextmanager
    def _transaction(self, connection: Connection) -> Iterator[None]:
        wait_until(lambda: self._begin(connection), self.name)
        try:
            yield
            with out_of_turn():
                connection.exec_driver_sql("COMMIT")
        finally:
            connection.rollback()

    def _begin(self, connection: Connection) -> bool:
        return self._attempt(connection, "BEGIN IMMEDIATE")

    def _attempt(self, connection: Connection, statement: str) -> bool:
        """Run the statement, unless another program's lock is in the way."""
        try:
            connection.exec_driver_sql(statement)
        except OperationalError as error:
            if self._error_class(error.orig) is StorageBusyError:
                return False
            raise
        return True

    def _error_class(self, error: BaseException | None) -> type[StorageError]:
        code = getattr(error, "sqlite_errorcode", 0)  # Its low byte is the general kind.
        return _ERROR_CLASSES.get(code) or _ERROR_CLASSES.get(code & 0xFF, StorageError)

    def _open_connection(self) -> sqlite3.Connection:
        self._use_log()
        return self._open_with("mode=rw")

    def _open_with(self, parameters: str) -> sqlite3.Connection:
        uri = f"{self.path.as_uri()}?{parameters}"
        return sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)

    def _use_log(self) -> None:
        """Switch a hive, or an empty file, to the write-ahead log, where readers and the writer do not wait."""

        def switch() -> bool:
            try:
                with closing(self._open_with("mode=rw")) as connection:
                    names = connection.execute("SELECT name FROM sqlite_master").fetchall()
                    if names and (state.name,) not in names:
                        raise HiveError(f"{self.name} is another program's database; choose a new file for the hive")
                    connection.execute("PRAGMA journal_mode = WAL")
            except sqlite3.Error as error:
                if self._error_class(error) is StorageBusyError:
                    return False
                raise self._explained(error) from None
            return True

        wait_until(switch, self.name)


class ReadOnlySQLite(SQLite):
    """Reads a file without writing to it or beside it."""

    is_read_only = True

    def __init__(self, path: Path) -> None:
        # Each read connects anew, because others may be able to write where we cannot.
        super().__init__(path, poolclass=NullPool)

    def writing(self) -> NoReturn:
        raise StorageReadOnlyError(f"{self.name} is read-only: this process may not write to it, or to its folder")

    def scrub(self) -> NoReturn:
        self.writing()

    def _open_connection(self) -> sqlite3.Connection:
        if not beside(self.path, "wal").exists():
            return self._open_with("immutable=1")  # Nobody has it open. Without this, SQLite would create a log.
        if beside(self.path, "shm").exists():
            return self._open_with("mode=ro")
        # A copy with a log but no index of it. These settings make SQLite build that index in memory.
        connection = self._open_with("mode=ro&vfs=unix-none")
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        return connection
