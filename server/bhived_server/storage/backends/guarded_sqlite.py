"""SQLite that keeps its writes whatever else the process does with the files. `live_files` explains how."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from bhived_server.errors import StorageBusyError, StorageError
from bhived_server.storage.backends.live_files import LiveFiles
from bhived_server.storage.backends.sqlite import SQLite
from bhived_server.storage.waiting import holding, wait_until

_PAGES_PER_CHECKPOINT = 1000


class GuardedSQLite(SQLite):
    session_settings = (*SQLite.session_settings, "PRAGMA wal_autocheckpoint = 0")  # See `_checkpoint`.

    def __init__(self, path: Path) -> None:
        self._held: LiveFiles | None = None
        self._opening = threading.Lock()
        super().__init__(path)

    @property
    def has_lost_files(self) -> bool:
        files = self._held
        return files is not None and files.are_lost

    def commit_mark(self) -> bytes | None:
        if files := self._held:
            files.check_database()
            with suppress(OSError):  # Another thread may just have closed it.
                return files.header()
        return None

    def scrub(self) -> None:
        with holding(self._one_writer, self.name), self._files().writing():
            self._files().check_intact()
            super().scrub()

    def _guarding_read(self) -> AbstractContextManager[None]:
        return self._files().reading()

    @contextmanager
    def _transaction(self, connection: Connection) -> Iterator[None]:
        files = self._files()
        with files.writing():
            files.check_in_place()
            with super()._transaction(connection):
                files.check_intact()
                rounds = files.pages_in_log() // _PAGES_PER_CHECKPOINT
                yield
            if files.pages_in_log() // _PAGES_PER_CHECKPOINT not in (0, rounds):
                self._checkpoint(connection)
            files.check_intact()

    def _begin(self, connection: Connection) -> bool:
        header = self._files().header()
        if not super()._begin(connection):
            return False
        if self._files().keep_write_lock(header):
            return True
        connection.rollback()
        return False

    def _checkpoint(self, connection: Connection) -> None:
        """Move the log into the database file. If that fails, the write is safe in the log, and a later one retries."""
        with suppress(StorageBusyError, DBAPIError), self._files().without_readers():
            connection.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)").close()

    def _connect(self) -> Connection:
        self._files()
        return super()._connect()

    def _open_connection(self) -> sqlite3.Connection:
        if self._held:
            self._held.check_in_place()  # SQLite would put a new, empty log in the place of a deleted one.
        return self._open_with("mode=rw")

    def _files(self) -> LiveFiles:
        if self._held:
            return self._held
        with holding(self._opening, self.name):
            try:
                self._held = self._held or LiveFiles(self.path, use_log=self._use_log, connect=self._first_read)
            except OSError as error:
                raise StorageError(f"cannot use {error.filename or self.name}: {error.strerror}") from None
            return self._held

    def _first_read(self) -> None:
        with self._explaining(), self._engine.connect() as connection:
            wait_until(lambda: self._attempt(connection, "SELECT 1 FROM sqlite_master LIMIT 0"), self.name)

    def _disconnect(self) -> None:
        files, self._held = self._held, None
        if files:
            with files.leaving():
                super()._disconnect()
        else:
            super()._disconnect()

    def _leave_to_parent(self) -> None:
        # The locks would outlive a killed parent for as long as the child kept these descriptors.
        files, self._held, self._opening = self._held, None, threading.Lock()
        if files:
            files.close()
