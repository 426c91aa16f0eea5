"""Hives of the released formats, and views of a database that do not depend on which tables it has."""

import json
import sqlite3
from contextlib import closing, contextmanager
from types import SimpleNamespace

from sqlalchemy import MetaData, inspect

from bhived_server.storage.backends import backend_for, sqlite_path
from support import ROOT


def load_format_1(db_url):
    return load_released(db_url, 1)


def load_released(db_url, stored_format):
    """Fills an empty database with a released hive. Returns its `keys` and the ids of its `lessons`, by name."""
    path, dumps = sqlite_path(db_url), ROOT / f"tests/hive/storage/format_{stored_format}"
    kind = "sqlite" if path else "postgresql"
    script = (dumps / f"{kind}.sql").read_text("utf-8")
    with outsider(db_url) as connection:
        (connection.executescript if path else connection.execute)(script)
    return SimpleNamespace(**json.loads((dumps / f"{kind}.json").read_text("utf-8")))


def outsider(db_url):
    """Another program's connection."""
    if path := sqlite_path(db_url):
        return closing(sqlite3.connect(path, isolation_level=None))
    import psycopg  # Not every test environment has it.

    return closing(psycopg.connect(db_url, autocommit=True))


@contextmanager
def _unmigrated(db_url):
    with closing(backend_for(db_url, create=False)) as backend, backend.reading() as connection:
        yield connection


def rows(db_url):
    """Each table's rows, as dictionaries."""
    with _unmigrated(db_url) as connection:
        found = MetaData()
        found.reflect(connection)
        return {
            name: [row._asdict() for row in connection.execute(table.select().order_by(*table.primary_key))]
            for name, table in found.tables.items()
        }


def schema(db_url):
    """All but the order of columns and their defaults, which a column needs if it is added to existing rows."""
    with _unmigrated(db_url) as connection:
        found = inspect(connection)
        parts = (found.get_indexes, found.get_foreign_keys, found.get_unique_constraints, found.get_check_constraints)
        return {
            table: {
                "columns": {c["name"]: (str(c["type"]), c["nullable"]) for c in found.get_columns(table)},
                "key": found.get_pk_constraint(table)["constrained_columns"],
                **{part.__name__: sorted(map(str, part(table))) for part in parts},
            }
            for table in found.get_table_names()
        }


def stored_bytes(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
