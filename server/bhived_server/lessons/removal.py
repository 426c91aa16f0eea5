"""Taking a lesson out of search, or out of existence."""

from sqlalchemy import select

from bhived_server.errors import HiveError, StorageError
from bhived_server.keys import Caller, changes, operator
from bhived_server.keys.callers import not_allowed
from bhived_server.lessons.editing import not_in_team
from bhived_server.lessons.reading import may_edit
from bhived_server.lessons.settings import requires_review
from bhived_server.lessons.store import Lesson, Store
from bhived_server.storage.database import Database
from bhived_server.storage.tables import PUBLIC, lessons, now, receipts


def set_archived(store: Store, caller: Caller, lesson: Lesson, *, archived: bool) -> None:
    """Teammates may archive and restore each other's lessons, unless the team has put its admins in charge."""
    is_reviewed = requires_review(store.connection, caller.team)
    if not may_edit(caller, lesson):
        if caller.team == PUBLIC:
            raise not_in_team()
        if is_reviewed:
            raise not_allowed("This team requires review, so only its author or an admin can do this to a lesson.")
    if archived == (lesson.archived_at is not None):
        return
    if archived:
        store.update(lesson.number, archived_at=now())
    else:
        unapproved = lesson.unapproved or (is_reviewed and not caller.is_admin)
        store.update(lesson.number, archived_at=None, unapproved=unapproved, restore_count=lesson.restore_count + 1)
    store.settle(lesson.number)
    changes.record(store.connection, caller, "lesson.archived" if archived else "lesson.restored", lesson.id)


def purge(database: Database, lesson_id: str, team: str | None = None) -> None:
    """Erase a lesson with its versions, votes and waiting edits. `team` is needed only if several have this id."""
    with database.write() as transaction:
        connection = transaction.connection
        holders = connection.scalars(select(lessons.c.team).where(lessons.c.id == lesson_id))
        teams = [holder for holder in holders if team in (None, holder)]
        if len(teams) > 1:
            raise HiveError(f"this id exists in {', '.join(sorted(teams))}; choose with --team or --public")
        if teams:
            store = Store(transaction, teams[0])
            store.delete(*store.where(lessons.c.id == lesson_id))
            connection.execute(receipts.delete().where(receipts.c.memory_id == lesson_id))
            changes.forget_subject(connection, store.team, lesson_id)
            changes.record(connection, operator(store.team), "lesson.purged")
    # Also when nothing was found, so that repeating an interrupted purge finishes it.
    try:
        database.scrub()
    except StorageError as error:
        raise HiveError(f"the files may still hold the lesson's bytes, so purge it again: {error}") from None
    if not teams:
        raise HiveError(f"there is no lesson {lesson_id!r} in {database.name}")
