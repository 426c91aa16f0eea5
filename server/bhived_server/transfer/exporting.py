"""A team's lessons, with all that an import can restore."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import select

from bhived_server.keys import LOCAL
from bhived_server.lessons import history
from bhived_server.storage.database import Database
from bhived_server.storage.tables import lessons
from bhived_server.transfer.plan import batches
from bhived_server.transfer.records import COLUMNS


def export_lessons(database: Database, team: str = LOCAL.team) -> Iterator[dict[str, Any]]:
    """Every lesson as of one moment, oldest first."""
    with database.snapshot() as connection:
        numbers = connection.scalars(select(lessons.c.number).filter_by(team=team).order_by(lessons.c.number)).all()
        for batch in batches(numbers):
            page = connection.execute(select(lessons).where(lessons.c.number.in_(batch)).order_by("number")).all()
            histories = history.dump(connection, page)
            for lesson in page:
                columns = {name: value for name in COLUMNS if (value := getattr(lesson, name)) not in (None, 0)}
                yield columns | histories[lesson.number]
