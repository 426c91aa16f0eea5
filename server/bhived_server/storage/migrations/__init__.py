"""Brings a hive of an older stored format up to date.

The module `format_N` has a function `migrate(connection)`, which turns format N-1 into format N. It spells out its
own SQL, because `tables` describes only the newest format.
"""

from importlib import import_module

from sqlalchemy import Connection

from bhived_server.storage.tables import FORMAT_VERSION, state


def migrate(connection: Connection, stored_format: int) -> None:
    """Run each missing step. The caller holds the write lock, in one transaction for all of them."""
    for number in range(stored_format + 1, FORMAT_VERSION + 1):
        import_module(f"{__name__}.format_{number}").migrate(connection)
    connection.execute(state.update().values(format_version=FORMAT_VERSION))
