"""All that differs between SQLite and PostgreSQL."""

import os
import re
from pathlib import Path

from bhived_server.errors import HiveError, NoHiveError
from bhived_server.storage.backends import file_locks
from bhived_server.storage.backends.base import Backend
from bhived_server.storage.backends.guarded_sqlite import GuardedSQLite
from bhived_server.storage.backends.postgresql import PostgreSQL
from bhived_server.storage.backends.sqlite import ReadOnlySQLite, SQLite, beside

__all__ = ["Backend", "backend_for", "sqlite_path"]


def backend_for(url: str, *, create: bool) -> Backend:
    path = sqlite_path(url)
    if path is None:
        return PostgreSQL(url)
    try:
        if not path.exists():
            if not create:
                raise NoHiveError(f"there is no hive at {path}")
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
    except OSError as error:
        raise HiveError(f"cannot {'create' if create else 'open'} {path}: {error.strerror}") from None
    if not path.is_file():
        raise HiveError(f"{path} is not a file, so it cannot be a hive")
    if not _is_writable(path):
        return ReadOnlySQLite(path)
    return GuardedSQLite(path) if file_locks.are_supported() else SQLite(path)


def sqlite_path(url: str) -> Path | None:
    """The file that a SQLite URL names, or None for another kind of URL. `%`, `?` and `#` are part of the name."""
    found = re.fullmatch(r"sqlite(?:\+\w+)?:(?:///(.*)|.*)", url.strip(), re.IGNORECASE | re.DOTALL)
    if found is None:
        return None
    if found[1] in (None, "", ":memory:") or "\0" in found[1]:
        raise HiveError("a SQLite URL names a file: sqlite:///relative.db or sqlite:////absolute.db")
    try:
        return Path(found[1]).expanduser().resolve()
    except (RuntimeError, OSError) as error:
        raise HiveError(f"cannot find {found[1]}: {error}") from None


def _is_writable(path: Path) -> bool:
    """SQLite writes to the file and to a log beside it, which it may have to create."""
    return os.access(path, os.W_OK) and any(os.access(place, os.W_OK) for place in (path.parent, beside(path, "wal")))
