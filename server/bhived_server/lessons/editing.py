"""Changing a stored lesson: who may, and what becomes of an edit that needs approval."""

from typing import Any

from sqlalchemy import select

from bhived_server.errors import RequestError
from bhived_server.keys import Caller, changes
from bhived_server.keys.callers import not_allowed
from bhived_server.lessons import seen
from bhived_server.lessons.reading import may_edit
from bhived_server.lessons.store import WAITING, Lesson, Store, blank_lesson, place_of
from bhived_server.storage.tables import lessons, votes

WORDING = ("type", "title", "text")


def find_in_team(store: Store, caller: Caller, lesson_id: str | None) -> Lesson | None:
    """A lesson that is not approved is there only for its author and the admins."""
    lesson = store.find(lesson_id)
    return lesson if lesson and (not lesson.unapproved or may_edit(caller, lesson)) else None


def team_lesson(store: Store, caller: Caller, lesson_id: str) -> Lesson:
    """The lesson that a caller wants to change."""
    lesson = find_in_team(store, caller, lesson_id)
    if lesson is None:
        raise not_in_team()
    return lesson


def not_in_team() -> RequestError:
    return RequestError(404, "There is no such lesson among those that this key can change or vote on.")


def edit(
    store: Store,
    caller: Caller,
    lesson: Lesson,
    wanted: dict[str, Any],
    *,
    waits: bool,
    keep_votes: bool = False,
    as_read: str | None = None,
) -> Lesson:
    """Give a lesson what `wanted` has of a type, title, text and vector. Returns the row that then holds them.

    An edit that waits is stored beside the lesson, which stays in search as it was approved. A second one adds to it.
    """
    if not may_edit(caller, lesson):
        raise not_allowed(
            "Only its author or an admin can edit this lesson. Nothing was stored. "
            "Write the correction as a new lesson, or give feedback that this one is wrong."
        )
    waits = waits and not lesson.unapproved
    own_edits = lessons.c.edits_id == lesson.id, lessons.c.author == caller.author, lessons.c.status == "waiting"
    target = next(iter(store.where(*own_edits)), lesson) if waits else lesson
    content = {name: getattr(target, name) for name in WORDING} | wanted
    if all(content[name] == getattr(target, name) for name in WORDING):
        return target
    seen.refuse_if_changed(store.connection, lesson, as_read)
    if target is not lesson:  # The vector was made without the earlier edit. The hive makes another in the background.
        content |= {"vector": None, "vector_model": None}

    changes.record(store.connection, caller, "edit.proposed" if waits else "lesson.edited", lesson.id)
    if waits and target is lesson:
        row = blank_lesson() | content | {"author": caller.author, "edits_id": lesson.id}
        (number,) = store.insert([row | WAITING]).values()
        return store.get(number)
    if target.status == "waiting" and not (caller.is_admin or target.restore_count):
        _leave_copy_for_other_writers(store, target)
    store.edit(
        target, by=caller.author, keep_votes=keep_votes and caller.is_admin, may_settle=caller.is_admin, **content
    )
    return store.get(target.number)


def _leave_copy_for_other_writers(store: Store, lesson: Lesson) -> None:
    """A waiting lesson stands for all who wrote the same words. If its author changes them, theirs still wait."""
    theirs = [votes.c.lesson == lesson.number, votes.c.author != lesson.author, votes.c.verdict == "worked"]
    voters = select(votes.c.author).where(*theirs, ~votes.c.set_aside).order_by(votes.c.created_at)
    if authors := store.connection.scalars(voters).all():
        copied = {name: getattr(lesson, name) for name in (*WORDING, *place_of(None), "only_here", "failures")}
        (number,) = store.insert([blank_lesson() | copied | WAITING | {"author": authors[0]}]).values()
        store.set_votes_aside(*theirs)
        for author in authors[1:]:
            store.vote(number, author, "worked")
