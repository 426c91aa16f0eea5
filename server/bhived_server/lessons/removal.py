"""Taking a lesson out of search, or out of existence."""

from collections.abc import Collection

from sqlalchemy import select, union

from bhived_server.errors import HiveError, StorageError
from bhived_server.keys import Caller, changes, digest, operator
from bhived_server.keys.callers import not_allowed
from bhived_server.lessons.editing import not_in_team
from bhived_server.lessons.reading import may_edit
from bhived_server.lessons.settings import requires_review
from bhived_server.lessons.store import Lesson, Store
from bhived_server.storage.database import Database, Transaction
from bhived_server.storage.tables import PUBLIC, lessons, now, problems, purges, receipts, showings, uploads

_WITHDRAWALS = ("lesson.archived", "lesson.rejected")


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
        was_rejected = changes.latest(store.connection, store.team, lesson.id, _WITHDRAWALS) == "lesson.rejected"
        unapproved = lesson.unapproved or ((is_reviewed or was_rejected) and not caller.is_admin)
        store.update(lesson.number, archived_at=None, unapproved=unapproved, restore_count=lesson.restore_count + 1)
    store.settle(lesson.number)
    changes.record(store.connection, caller, "lesson.archived" if archived else "lesson.restored", lesson.id)


def purge(database: Database, lesson_id: str, team: str | None = None) -> None:
    """Erase a lesson or a draft. `team` is needed only if several have this id."""
    with database.write() as transaction:
        named = select(*lessons.c["team", "id"]).filter_by(id=lesson_id)
        draft = select(*problems.c["team", "id"]).filter_by(id=lesson_id.partition("-")[0])  # The rest is its version.
        found = transaction.connection.execute(union(named, draft))
        teams = {each.team: each.id for each in found if team in (None, each.team)}
        if len(teams) > 1:
            raise HiveError(f"this id exists in {', '.join(sorted(teams))}; choose with --team or --public")
        for holder, stored_id in teams.items():
            _erase(Store(transaction, holder), stored_id)
    # Also when nothing was found, so that repeating an interrupted purge finishes it.
    try:
        database.scrub()
    except StorageError as error:
        raise HiveError(f"the files may still hold the lesson's bytes, so purge it again: {error}") from None
    if not teams:
        raise HiveError(f"there is no lesson {lesson_id!r} in {database.name}. What was purged earlier is now erased")


def purge_again(transaction: Transaction, digests: Collection[str]) -> None:
    """For a restore, which has brought back what these entries of `purges` stand for."""
    stored = union(*(select(*table.c["team", "id"]) for table in (lessons, problems)))
    for team, each in transaction.connection.execute(stored).all():
        if _digest(team, each) in digests:
            _erase(Store(transaction, team), each)


def _erase(store: Store, lesson_id: str) -> None:
    """With its versions, votes, waiting edits and drafts, and the failures that its replacements took over from it."""
    connection, lesson = store.connection, store.find(lesson_id)
    lines = {failure["lines"][0] for failure in lesson.failures} if lesson else set()
    drafts = [
        each.id
        for each in connection.execute(select(problems).filter_by(team=store.team))
        if each.id == lesson_id
        or (lesson and each.lesson == lesson.number)
        or any(failure["lines"][0] in lines for failure in each.failures)
        or (lesson and any(fix["text"] == lesson.text for fix in each.fixes))
    ]
    connection.execute(problems.delete().filter_by(team=store.team).where(problems.c.id.in_(drafts)))
    if lesson:
        heirs = {lesson_id}
        while successors := store.where(lessons.c.supersedes_id.in_(heirs), lessons.c.id.not_in(heirs)):
            for heir in successors:
                heirs.add(heir.id)
                own = [failure for failure in heir.failures if failure["lines"][0] not in lines]
                store.update(heir.number, failures=own, failure_vectors=None)
        store.delete(lesson)
    connection.execute(receipts.delete().where(receipts.c.memory_id == lesson_id))
    connection.execute(uploads.delete().filter_by(team=store.team))  # An import that broke off may hold its text.
    connection.execute(showings.delete().filter_by(team=store.team, subject=lesson_id))
    changes.forget_subject(connection, store.team, lesson_id)
    changes.record(connection, operator(store.team), "lesson.purged")
    erased = [{"digest": _digest(store.team, each), "created_at": now()} for each in {lesson_id, *drafts}]
    connection.execute(purges.insert(), erased)


def _digest(team: str, lesson_id: str) -> str:
    return digest(f"{team}\0{lesson_id}")
