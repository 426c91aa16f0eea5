"""An open database and its transactions. It is the truth; everything else is derived from it."""

import hashlib
import logging
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, select

from bhived_server.errors import NoHiveError, StorageError
from bhived_server.storage import migrations
from bhived_server.storage.backends import Backend, backend_for
from bhived_server.storage.backends.sqlite import ReadOnlySQLite, SQLite
from bhived_server.storage.tables import FORMAT_VERSION, state

log = logging.getLogger(__name__)

_STATE = select(state.c.format_version, state.c.last_change, state.c.secret, state.c.restored_at)
_NEXT_CHANGE = (
    state.update()
    .values(last_change=state.c.last_change + 1, fence=state.c.last_change + 1)
    .returning(state.c.format_version, state.c.last_change)
)


@dataclass(frozen=True)
class State:
    last_change: int
    """Every write advances it."""
    identity: str
    """Differs between hives, and after a restore. What was derived under another identity is out of date."""


@dataclass(frozen=True)
class Transaction:
    connection: Connection
    change: int
    """Stamped on each lesson that search must see anew. Changes commit in the order of their numbers."""


class Database:
    secret: bytes
    """Signs what the hive hands out, such as query ids."""

    def __init__(self, location: str | Backend, *, create: bool) -> None:
        """Opens the hive at a database URL, and migrates it if it has an older format."""
        self.backend = backend_for(location, create=create) if isinstance(location, str) else location
        self.name = self.backend.name
        self.is_read_only = self.backend.is_read_only
        self._known: tuple[bytes, State] | None = None  # The latest state, after the back end's mark of that time.
        try:
            self._open(create)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.backend.close()

    @property
    def derived_folder(self) -> Path | None:
        """Where to keep files that can be rebuilt from the database. It may not exist yet, or not be writable."""
        return self.backend.derived_folder(self.secret)

    def state(self) -> State:
        """As of now. On SQLite this needs no query unless something was committed."""
        mark, known = self.backend.commit_mark(), self._known
        if known and known[0] == mark:
            return known[1]
        with self.backend.reading() as connection:
            stored_format, last_change, self.secret, restored_at = connection.execute(_STATE).one()
        migrations.refuse_newer(stored_format, self.name)
        identity = hashlib.sha256(self.secret + (restored_at or "").encode()).hexdigest()[:32]
        current = State(last_change, identity)
        self._known = (mark, current) if mark else None
        return current

    def read(self) -> AbstractContextManager[Connection]:
        """A connection on which each statement sees all that is committed. Do not nest these."""
        self.state()  # It raises if the files are gone, or if a newer version has migrated them.
        return self.backend.reading()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection on which all statements see the same moment."""
        with self.read() as connection:
            connection.exec_driver_sql(self.backend.begin_snapshot)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """All or nothing, and durable on return. Writers in all processes take turns at the counter."""
        with self.backend.writing() as connection:
            stored_format, change = connection.execute(_NEXT_CHANGE).one()
            migrations.refuse_newer(stored_format, self.name)
            yield Transaction(connection, change)

    def check(self) -> None:
        """Read the whole database, and raise StorageError if any of it is damaged."""
        self.backend.check()

    def scrub(self) -> None:
        """Leave no bytes of deleted rows in the database's files, or in those derived from it."""
        self.remove_derived_files()
        self.backend.scrub()

    def remove_derived_files(self) -> None:
        if self.derived_folder is None:
            return
        shutil.rmtree(self.derived_folder, ignore_errors=True)
        if self.derived_folder.exists():
            raise StorageError(f"cannot remove {self.derived_folder}")

    def _open(self, create: bool) -> None:
        found = migrations.stored_format(self.backend)
        if found is None and not create:
            raise NoHiveError(f"there is no hive at {self.name}")
        if found and found < FORMAT_VERSION and self.is_read_only:
            self.backend = _migrated_copy(self.backend)
        elif found != FORMAT_VERSION:
            found = migrations.bring_up_to_date(self.backend)
            if found is None:
                # It reveals a mistyped path, which one in our own folder never is.
                log.log(
                    logging.DEBUG if "/.bhived/" in self.name else logging.WARNING,
                    "Created a new hive at %s",
                    self.name,
                )
            elif found < FORMAT_VERSION:
                log.warning("Migrated %s from format %d to format %d", self.name, found, FORMAT_VERSION)
        self.state()


def _migrated_copy(original: Backend) -> Backend:
    """Stands in for a hive of an older format that cannot be written. It is private, and goes with this process."""
    folder = tempfile.mkdtemp(prefix="bhived-")
    path = Path(folder, "hive.db")
    copy = ReadOnlySQLite(path)
    copy.name = original.name
    weakref.finalize(copy, shutil.rmtree, folder, ignore_errors=True)
    original.copy_to(path)
    with closing(SQLite(path)) as writable:
        migrations.bring_up_to_date(writable)
    return copy
