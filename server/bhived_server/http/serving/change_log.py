"""Copies the record of who changed what into the log."""

import logging
from contextlib import AbstractContextManager, suppress

from sqlalchemy import func, select

from bhived_server.errors import StorageError
from bhived_server.http.serving.logs import fields, repeating
from bhived_server.storage.database import Database
from bhived_server.storage.tables import changes

log = logging.getLogger("bhived_server.changes")

_PAUSE_SECONDS = 1
_LOGGED = select(*changes.c["number", "action", "subject", "team", "author", "key_id"]).order_by(changes.c.number)


def logging_changes(database: Database) -> AbstractContextManager[None]:
    """It follows the table and not the requests, so it logs only what was committed, and by any process."""
    with database.read() as connection:
        last = connection.scalar(select(func.max(changes.c.number))) or 0

    def catch_up() -> None:
        nonlocal last
        with suppress(StorageError), database.read() as connection:  # The next round makes up for a failure.
            for change in connection.execute(_LOGGED.where(changes.c.number > last)).all():
                log.info("change %s", fields(**change._asdict()))
                last = change.number

    return repeating(catch_up, _PAUSE_SECONDS)
