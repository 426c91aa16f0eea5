"""Taking a lesson out of search, or out of existence."""

from sqlalchemy import select

from bhived_server.errors import HiveError, StorageError
from bhived_server.keys import Caller
from bhived_server.lessons.reading import not_found
from bhived_server.lessons.store import Store
from bhived_server.storage.database import Database
from bhived_server.storage.tables import PUBLIC, lessons, now, receipts


def set_archived(database: Database, caller: Caller, lesson_id: str, *, archived: bool) -> None:
    with database.write() as transaction:
        store = Store(transaction, caller.team)
        lesson = store.find(lesson_id)
        if lesson is None or (caller.team == PUBLIC and lesson.author != caller.author):
            raise not_found()
        if archived == (lesson.archived_at is not None):
            return
        if archived:
            store.update(lesson.number, archived_at=now())
        else:
            store.update(lesson.number, archived_at=None, restore_count=lesson.restore_count + 1)
        store.settle(lesson.number)


def purge(database: Database, lesson_id: str, team: str | None = None) -> None:
    """Erase a lesson with its earlier versions. `team` is needed only if several have this id."""
    with database.write() as transaction:
        holders = transaction.connection.scalars(select(lessons.c.team).where(lessons.c.id == lesson_id))
        teams = [holder for holder in holders if team in (None, holder)]
        if len(teams) > 1:
            raise HiveError(f"this id exists in {', '.join(sorted(teams))}; choose with --team or --public")
        if teams:
            store = Store(transaction, teams[0])
            store.delete(*store.where(lessons.c.id == lesson_id))
            transaction.connection.execute(receipts.delete().where(receipts.c.memory_id == lesson_id))
    # Also when nothing was found, so that repeating an interrupted purge finishes it.
    try:
        database.scrub()
    except StorageError as error:
        raise HiveError(f"the files may still hold the lesson's bytes, so purge it again: {error}") from None
    if not teams:
        raise HiveError(f"there is no lesson {lesson_id!r} in {database.name}")
