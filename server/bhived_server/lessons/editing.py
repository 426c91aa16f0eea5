"""Changing a stored lesson: who may, and what becomes of an edit that needs approval."""

from typing import Any

from bhived_server.errors import RequestError, coded
from bhived_server.keys import Caller, changes
from bhived_server.keys.callers import not_allowed
from bhived_server.lessons.reading import may_edit, version_hash
from bhived_server.lessons.store import WAITING, Lesson, Store, blank_lesson
from bhived_server.storage.tables import lessons


def find_in_team(store: Store, caller: Caller, lesson_id: str | None) -> Lesson | None:
    """A lesson that is not approved is there only for its author and the admins."""
    lesson = store.find(lesson_id)
    return lesson if lesson and (not lesson.unapproved or may_edit(caller, lesson)) else None


def team_lesson(store: Store, caller: Caller, lesson_id: str, as_read: str | None = None) -> Lesson:
    """The lesson that a caller wants to change. `as_read` is the `version_hash` that the caller saw."""
    lesson = find_in_team(store, caller, lesson_id)
    if lesson is None:
        raise not_in_team()
    if as_read and as_read != version_hash(lesson):
        raise coded(409, "changed_meanwhile", "This lesson has been edited since you read it. Read it again.")
    return lesson


def not_in_team() -> RequestError:
    return RequestError(404, "There is no such lesson among those that this key can change or vote on.")


def edit(
    store: Store, caller: Caller, lesson: Lesson, content: dict[str, Any], *, waits: bool, keep_votes: bool = False
) -> Lesson:
    """Give a lesson this type, title, text and vector. Returns the row that then holds them.

    An edit that waits is stored beside the lesson, which stays in search as it was approved.
    """
    if not may_edit(caller, lesson):
        raise not_allowed(
            "Only its author or an admin can edit this lesson. Nothing was stored. "
            "Write the correction as a new lesson, or give feedback that this one is wrong."
        )
    if all(content[name] == getattr(lesson, name) for name in ("type", "title", "text")):
        return lesson
    if not waits or lesson.unapproved:
        store.edit(lesson, by=caller.author, keep_votes=keep_votes and caller.is_admin, **content)
        changes.record(store.connection, caller, "lesson.edited", lesson.id)
        return store.get(lesson.number)

    changes.record(store.connection, caller, "edit.proposed", lesson.id)
    for earlier in store.where(lessons.c.edits_id == lesson.id):
        if earlier.author == caller.author and earlier.status == "waiting":
            store.edit(earlier, by=caller.author, **content)
            return store.get(earlier.number)
    row = blank_lesson() | content | {"author": caller.author, "edits_id": lesson.id}
    (number,) = store.insert([row | WAITING]).values()
    return store.get(number)
