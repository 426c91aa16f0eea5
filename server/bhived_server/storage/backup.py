"""Backups. Whichever database it comes from, a backup is one SQLite file that holds the whole hive."""

import logging
import os
import subprocess
import tempfile
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import func, select

from bhived_server.errors import DamagedError, HiveError, NoHiveError, StorageError, StorageFullError
from bhived_server.storage import migrations, tables
from bhived_server.storage.backends import Backend, backend_for, sqlite_path
from bhived_server.storage.backends.postgresql import PostgreSQL
from bhived_server.storage.backends.sqlite import ReadOnlySQLite, beside
from bhived_server.storage.copying import copy_rows
from bhived_server.storage.database import Database, Transaction
from bhived_server.storage.tables import state
from bhived_server.storage.withdrawals import Withdrawals

log = logging.getLogger(__name__)

_PG_DUMP_SIGNATURE = b"PGDMP"

Purger = Callable[[Transaction, Collection[str]], None]
"""Erases what these digests from the table `purges` stand for."""


@dataclass(frozen=True)
class Summary:
    database: str
    lessons: int
    keys: int


def create_backup(url: str, file: Path, *, overwrite: bool = False) -> Summary:
    """The file appears only once it is complete and verified. A hive of an older format is not migrated."""
    file = file.resolve()
    _check_destination(file, sqlite_path(url), overwrite)
    with closing(backend_for(url, create=False)) as hive:
        if migrations.stored_format(hive) is None:
            raise NoHiveError(f"there is no hive at {hive.name}")
        try:
            return _save(hive, file, overwrite)
        except OSError as error:
            raise HiveError(f"cannot write {file}: {error.strerror}") from None
        except StorageFullError:  # SQLite does not say which of its two files ran out of room.
            raise HiveError(f"cannot write {file}: its disk is full") from None


def restore_backup(url: str, file: Path, purge_again: Purger, *, overwrite: bool = False) -> Summary:
    """Replace all that the hive holds, in one transaction, except that what it has withdrawn stays withdrawn."""
    if not file.is_file():
        raise HiveError(f"there is no backup at {file}")
    with file.open("rb") as opened:
        if opened.read(len(_PG_DUMP_SIGNATURE)) == _PG_DUMP_SIGNATURE:
            return _restore_pg_dump(url, file)
    with closing(Database(ReadOnlySQLite(file.resolve()), create=False)) as backup:
        backup.check()
        if not overwrite:
            _refuse_used_hive(url)
        with closing(_open_or_replace_damaged(url)) as hive:
            has_purged = _replace_contents(hive, backup, purge_again, overwrite)
            try:
                hive.scrub() if has_purged else hive.remove_derived_files()
            except StorageError as error:
                raise HiveError(f"it is restored, but its files may still hold purged text: {error}") from None
            return _summary(hive.backend, hive.name)


def _save(hive: Backend, file: Path, overwrite: bool) -> Summary:
    with tempfile.TemporaryDirectory(prefix=".bhived-backup-", dir=file.parent) as folder:
        draft = Path(folder, "backup.db")
        draft.touch(mode=0o600)
        hive.copy_to(draft)
        with closing(ReadOnlySQLite(draft)) as copy:
            copy.check()
            summary = _summary(copy, hive.name)
        _sync(draft)
        _check_destination(file, None, overwrite)  # Again, since the copy may have taken minutes.
        draft.replace(file)
    _sync(file.parent)
    return summary


def _check_destination(file: Path, hive: Path | None, overwrite: bool) -> None:
    if not file.parent.is_dir():
        raise HiveError(f"there is no folder {file.parent}")
    if (hive and file in _files_of(hive)) or beside(file, "wal").exists():
        raise HiveError(f"{file} belongs to a hive in use; choose another name for the backup")
    if file.exists() and not file.is_file():
        raise HiveError(f"{file} is not a regular file; name a file for the backup")
    if file.exists() and not overwrite:
        raise HiveError(f"{file} exists; choose another name, or replace it with --overwrite")


def _refuse_used_hive(url: str) -> None:
    """Looks without opening the hive as a `Database`, which would migrate it."""
    with suppress(NoHiveError), closing(backend_for(url, create=False)) as backend:
        try:
            if migrations.stored_format(backend):
                with backend.reading() as connection:
                    if connection.scalar(select(state.c.last_change)):
                        raise _in_use(backend.name)
            if sqlite_path(url):
                backend.check()
        except DamagedError as error:
            raise HiveError(f"{error}. To set it aside and restore the backup, add --overwrite") from None


def _in_use(name: str) -> HiveError:
    return HiveError(f"{name} holds a hive; to replace all its lessons and keys with the backup's, add --overwrite")


def _open_or_replace_damaged(url: str) -> Database:
    """A damaged SQLite file cannot take a transaction, so it is renamed, and a new hive takes its place."""
    if path := sqlite_path(url):
        try:
            with closing(backend_for(url, create=True)) as backend:
                migrations.stored_format(backend)
                backend.check()
        except DamagedError:
            aside = Path(tempfile.mkdtemp(prefix=f"{path.name}-damaged-", dir=path.parent))
            log.warning("Moved the damaged hive to %s. Repeat the revocations and purges since the backup.", aside)
            for file in filter(Path.exists, _files_of(path)):
                file.rename(aside / file.name)
    return Database(url, create=True)


def _replace_contents(hive: Database, backup: Database, purge_again: Purger, overwrite: bool) -> bool:
    """Returns whether the backup is older than a purge."""
    contents = [table for table in tables.metadata.sorted_tables if table is not state]
    with backup.snapshot() as source, hive.write() as transaction:
        target = transaction.connection
        if transaction.change > 1 and not overwrite:
            raise _in_use(hive.name)
        withdrawn = Withdrawals(target)
        for table in reversed(contents):
            target.execute(table.delete())
        copy_rows(contents, source, target)
        hive.backend.adjust_numbers(target)
        # Waiting writers queue at this row, so it is changed and not replaced. The counter never goes back.
        saved = source.execute(select(state)).one()
        change = max(transaction.change, saved.last_change)
        restored = {"last_change": change, "fence": change, "restored_at": tables.now()}
        target.execute(state.update().values(saved._asdict() | restored))
        if purged_since := withdrawn.uphold(target):
            purge_again(Transaction(target, change), purged_since)
    return bool(purged_since)


def _restore_pg_dump(url: str, file: Path) -> Summary:
    """Only PostgreSQL's own program reads this format, and it cannot replace tables that are in use."""
    unfit = HiveError(f"{file} was made by pg_dump, so it needs a PostgreSQL database that holds no hive yet")
    if sqlite_path(url):
        raise unfit
    with closing(PostgreSQL(url)) as backend:
        if migrations.stored_format(backend):
            raise unfit
        # The password goes through the environment, which other users cannot read.
        password = backend.url.password or backend.url.query.get("password")
        environment = os.environ | ({"PGPASSWORD": str(password)} if password else {})
        address = backend.url._replace(drivername="postgresql", password=None).difference_update_query(["password"])
        command = ["pg_restore", "--no-owner", "--single-transaction", f"--dbname={address}", str(file.absolute())]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if done.returncode:
            raise HiveError(f"cannot restore {file}: {done.stderr.strip()}")
        Database(backend, create=False).check()
        return _summary(backend, backend.name)


def _files_of(database: Path) -> list[Path]:
    return [database, beside(database, "wal"), beside(database, "shm")]


def _summary(backend: Backend, name: str) -> Summary:
    with backend.reading() as connection:
        counts = (select(func.count()).select_from(table) for table in (tables.lessons, tables.keys))
        return Summary(name, *(connection.execute(count).scalar_one() for count in counts))


def _sync(path: Path) -> None:
    if os.name == "posix":  # Windows can neither open a folder nor flush through a read-only descriptor.
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
