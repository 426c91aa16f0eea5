"""A team's lessons, with all that an import can restore."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, select

from bhived_server.keys import LOCAL
from bhived_server.lessons import history
from bhived_server.lessons.store import Lesson
from bhived_server.storage.database import Database
from bhived_server.storage.tables import lessons, origins, outcomes
from bhived_server.transfer.plan import batches, content_of
from bhived_server.transfer.records import COLUMNS, OUTCOME
from bhived_server.transfer.source import is_note


def export_lessons(database: Database, team: str = LOCAL.team) -> Iterator[dict[str, Any]]:
    """Every lesson as of one moment, oldest first."""
    with database.snapshot() as connection:
        numbers = connection.scalars(select(lessons.c.number).filter_by(team=team).order_by(lessons.c.number)).all()
        for batch in batches(numbers):
            page = connection.execute(select(lessons).where(lessons.c.number.in_(batch)).order_by("number")).all()
            yield from exported(connection, page)


def exported(connection: Connection, page: Sequence[Lesson]) -> Iterator[dict[str, Any]]:
    by_number, histories = {lesson.number: lesson for lesson in page}, history.dump(connection, page)
    more: dict[int, dict[str, Any]] = defaultdict(dict)
    for row in connection.execute(select(outcomes).where(outcomes.c.lesson.in_(by_number)).order_by(*outcomes.c)):
        more[row.lesson].setdefault("outcomes", []).append({name: getattr(row, name) for name in OUTCOME})
    for row in connection.execute(select(origins).where(origins.c.lesson.in_(by_number))):
        if is_note(row.path):  # A row needs none, since its id finds it.
            said = row.said if row.said != content_of(by_number[row.lesson])._asdict() else None
            origin = {"source": row.source, "path": row.path, "said": said, "retired_at": row.retired_at}
            more[row.lesson]["origin"] = {name: value for name, value in origin.items() if value is not None}
    for lesson in page:
        columns = {name: value for name in COLUMNS if (value := getattr(lesson, name)) not in (None, 0, [])}
        yield columns | histories[lesson.number] | more[lesson.number]
