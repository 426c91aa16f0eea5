"""What admins settle: lessons and edits that wait for approval, and lessons that somebody has called wrong."""

from collections.abc import Sequence
from typing import Any

from bhived_server.errors import coded
from bhived_server.keys import Caller, changes
from bhived_server.lessons import seen
from bhived_server.lessons.reading import FILTERS, ORDERS, Reader
from bhived_server.lessons.store import Lesson, Store
from bhived_server.storage.tables import lessons, now, outcomes, votes

NEIGHBOURS = 3

_NEEDS_REVIEW = (lessons.c.status == "waiting") | FILTERS["flagged"]


def queue(reader: Reader, limit: int, offset: int) -> tuple[Sequence[Lesson], int]:
    """A page of the lessons to settle, and how many there are."""
    conditions = [lessons.c.team == reader.caller.team, _NEEDS_REVIEW]
    return reader.page(conditions, ORDERS["oldest"], limit, offset)


def beside_neighbours(reader: Reader, lesson: Lesson, nearest: Sequence[int]) -> dict[str, Any]:
    """One entry of the queue. The lesson that it edits or replaces is shown apart, so `nearest` has one to spare."""
    review: dict[str, Any] = {"memory": reader.in_full(lesson)}
    original_id = lesson.edits_id or lesson.supersedes_id
    for original in reader.first([lessons.c.team == lesson.team, lessons.c.id == original_id], (), 1):
        review["original"] = reader.in_brief(original)
    neighbours = [each for each in reader.numbered(nearest) if each.id != original_id]
    return review | {"neighbours": [reader.in_brief(each) for each in neighbours[:NEIGHBOURS]]}


def decide(store: Store, caller: Caller, lesson: Lesson, decision: str, as_read: str | None) -> int:
    """Carry out an admin's decision. Returns the number of the lesson to show for it."""
    original = store.find(lesson.edits_id)
    as_read = as_read or seen.last_shown(store.connection, caller, lesson.id)
    seen.refuse_if_changed(store.connection, lesson, as_read)
    if not as_read and decision == "approve" and original and original.updated_at > lesson.created_at:
        raise seen.changed_meanwhile("The lesson that it would change has been edited since this edit was made.")

    if decision == "reject":
        if lesson.archived_at:
            return int(lesson.number)
        store.update(lesson.number, archived_at=now())
        action = "edit.rejected" if original else "lesson.rejected"
    elif lesson.archived_at:
        raise coded(409, "changed_meanwhile", "This lesson is archived. Restore it first.")
    elif original:
        content = {name: getattr(lesson, name) for name in ("type", "title", "text", "model", "vector", "vector_model")}
        store.edit(original, by=lesson.author, may_settle=False, **content)
        store.delete(lesson)
        lesson, action = original, "edit.approved"
    elif lesson.unapproved:
        store.update(lesson.number, unapproved=False)
        action = "lesson.approved"
    else:
        store.set_votes_aside(votes.c.lesson == lesson.number, votes.c.verdict == "wrong")
        store.set_outcomes_aside(lesson.number, ~outcomes.c.has_worked)
        action = "lesson.kept"
    store.settle(lesson.number)
    changes.record(store.connection, caller, action, (original or lesson).id)
    return int(lesson.number)
