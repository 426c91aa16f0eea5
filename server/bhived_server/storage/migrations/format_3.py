"""From format 2: projects, kept failures, drafts, outcomes and keys that expire.

New tables and indexes are made from `tables`. A later format that changes one must copy its definition here first.
"""

from sqlalchemy import Connection
from sqlalchemy.schema import CreateColumn

from bhived_server.storage import tables
from bhived_server.storage.migrations import origins
from bhived_server.storage.tables import keys, lessons

_NEW_TABLES = (
    *(tables.outcomes, tables.problems, tables.project_days, tables.failure_days),
    *(tables.people, tables.showings, tables.purges, tables.uploads),
)
_NEW_INDEXES = ("hive_lessons_for_lists",)
# Each with what existing rows get.
_NEW_COLUMNS = {
    **dict.fromkeys(keys.c["expires_at", "created_by"], "NULL"),
    **dict.fromkeys(lessons.c["project", "project_name", "folder", "failure_vectors", "last_worked_at"], "NULL"),
    **dict.fromkeys(lessons.c["times_seen", "worked_count", "failed_count", "merit"], "0"),
    lessons.c.only_here: "FALSE",
    lessons.c.failures: "'[]'",
}
_NAME_MAKERS_OF_KEYS = """
    UPDATE hive_keys SET created_by = (
        SELECT max(author) FROM hive_changes
        WHERE team = hive_keys.team AND subject = hive_keys.id AND key_id IS NOT NULL
            AND action IN ('key.created', 'key.rotated')
    )
"""


def migrate(connection: Connection) -> None:
    for column, default in _NEW_COLUMNS.items():
        definition = CreateColumn(column).compile(connection)
        connection.exec_driver_sql(f"ALTER TABLE {column.table.name} ADD {definition} DEFAULT {default}")
    for table in _NEW_TABLES:
        table.create(connection)
    connection.exec_driver_sql(_NAME_MAKERS_OF_KEYS)
    origins.migrate(connection)
    for index in lessons.indexes:
        if index.name in _NEW_INDEXES:
            index.drop(connection, checkfirst=True)
            index.create(connection)
