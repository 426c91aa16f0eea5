"""Creates a hive's tables, or brings those of an older stored format up to date.

The module `format_N` has a function `migrate(connection)`, which turns format N-1 into format N.
"""

import secrets
from importlib import import_module

from sqlalchemy import Connection, inspect, select

from bhived_server.errors import DamagedError, NotSavedError
from bhived_server.storage.backends import Backend
from bhived_server.storage.tables import FORMAT_VERSION, metadata, state


def stored_format(backend: Backend) -> int | None:
    """None if the database holds no hive."""
    with backend.reading() as connection:
        return _stored_format(connection, backend.name)


def refuse_newer(found: int, name: str) -> None:
    if found > FORMAT_VERSION:
        raise NotSavedError(
            f"{name} has the newer format {found}, and this bhived reads format {FORMAT_VERSION}. "
            "Upgrade bhived, and restart this program."
        )


def bring_up_to_date(backend: Backend) -> int | None:
    """All or nothing, under the write lock. Returns the format that it found there."""
    with backend.writing() as connection:
        backend.lock_tables(connection)
        found = _stored_format(connection, backend.name)
        if found == FORMAT_VERSION:  # Another process was first.
            return found
        if found is None:
            metadata.create_all(connection, checkfirst=False)
            connection.execute(state.insert().values(format_version=0, last_change=0, secret=secrets.token_bytes(32)))
        else:
            for number in range(found + 1, FORMAT_VERSION + 1):
                import_module(f"{__name__}.format_{number}").migrate(connection)
        backend.adjust_tables(connection)
        connection.execute(state.update().values(format_version=FORMAT_VERSION, fence=state.c.last_change))
    return found


def _stored_format(connection: Connection, name: str) -> int | None:
    if not inspect(connection).has_table(state.name):
        return None
    found: int | None = connection.scalar(select(state.c.format_version))
    if found is None:
        raise DamagedError(f"{name} is damaged: its table {state.name} is empty")
    refuse_newer(found, name)
    return found
