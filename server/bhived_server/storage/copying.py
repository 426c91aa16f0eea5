"""Copying tables from one database to another, of either kind."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, MetaData, Row, Table, select

from bhived_server.errors import HiveError
from bhived_server.storage import tables

_ROWS_AT_ONCE = 500


def portable_tables(connection: Connection) -> MetaData:
    """The hive's tables, in whatever format they are, described so that either kind of database can create them."""
    if connection.scalar(select(tables.state.c.format_version)) == tables.FORMAT_VERSION:
        return tables.metadata
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name.startswith("hive_"))
    for table in found.tables.values():
        for column in table.columns:
            column.type, column.server_default = column.type.as_generic(), None
    return found


def copy_rows(which: Iterable[Table], source: Connection, target: Connection) -> None:
    """Fill these empty tables of the target, and read them back to be sure."""
    for table in which:
        written = 0
        for rows in _batches(source, table):
            target.execute(table.insert(), [row._asdict() for row in rows])
            written += _checksum(rows)
        if written != sum(map(_checksum, _batches(target, table))):
            raise HiveError(f"the copy of {table.name} differs from its source")


def _batches(connection: Connection, table: Table) -> Iterator[Sequence[Row[Any]]]:
    with connection.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)) as result:
        yield from result.partitions()


def _checksum(rows: Iterable[Row[Any]]) -> int:
    """A sum, so that the order of the rows does not matter."""
    return sum(zlib.crc32(ascii(tuple(row)).encode()) for row in rows)
