"""A decision or an edit applies only to what the person saw. This is the one check of that."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Select, select

from bhived_server.errors import RequestError, coded
from bhived_server.keys import Caller
from bhived_server.lessons.store import VOTE_COUNTS, Lesson
from bhived_server.storage.tables import SEARCHABLE, lessons, showings, votes

_PART = 16
"""A hash has so many characters for each thing that it covers, so that a refusal can say which one has changed."""
_CHANGES = (
    "It has been edited by {editor}.",
    "Its votes or its status have changed: it is {lesson.status}, and {lesson.contradiction_count} call it wrong.",
    "The edits that wait for it have changed.",
    "The lesson that it would change has been edited.",
)


def version_hash(connection: Connection, lesson: Lesson) -> str:
    def rows(query: Select[Any]) -> list[tuple[Any, ...]]:
        return sorted(map(tuple, connection.execute(query)))

    cast = select(*votes.c["author", "verdict", "created_at"]).where(votes.c.lesson == lesson.number, VOTE_COUNTS)
    versions = select(*lessons.c["id", "version_count"]).filter_by(team=lesson.team)
    parts = (
        [lesson.status, lesson.merit < 0, *rows(cast)],
        rows(versions.filter_by(edits_id=lesson.id, status="waiting")),
        rows(versions.filter_by(id=lesson.edits_id or lesson.supersedes_id)),
    )
    return wording_hash(lesson) + "".join(map(_digest, parts))


def wording_hash(lesson: Lesson) -> str:
    """The start of its `version_hash`. The time keeps a writer from preparing two texts that share it."""
    return _digest([lesson.type, lesson.title, lesson.text, lesson.updated_at])


def wording_only(as_read: str | None) -> str | None:
    """For what is about the text alone, as a vote is, and so holds whatever others have voted meanwhile."""
    return as_read and as_read[:_PART]


def refuse_if_changed(connection: Connection, lesson: Lesson, as_read: str | None) -> None:
    if not as_read:
        return
    present = version_hash(connection, lesson)
    for start, change in zip(range(0, len(as_read), _PART), _CHANGES, strict=False):
        if not present.startswith(as_read[: start + _PART]):
            raise changed_meanwhile(change.format(lesson=lesson, editor=lesson.edited_by or lesson.author))


def changed_meanwhile(how: str) -> RequestError:
    message = f"The lesson is not as you read it, so nothing was changed. {how} Review it again."
    return coded(409, "changed_meanwhile", message)


def last_shown(connection: Connection, caller: Caller, subject: str) -> str:
    """The `version_hash` that a lesson had when this reviewer was shown it, if it was."""
    shown = select(showings.c.version_hash).filter_by(team=caller.team, subject=subject, reviewer=caller.holder)
    return str(connection.scalar(shown) or "")


@contextmanager
def own_change(connection: Connection, caller: Caller, lesson: Lesson) -> Iterator[None]:
    """What reviewers change themselves is no news to them. Once a lesson is settled, they may come to it afresh."""
    as_shown = last_shown(connection, caller, lesson.id)
    was_current = as_shown and as_shown == version_hash(connection, lesson)
    yield
    if was_current:
        after = connection.execute(select(lessons).filter_by(number=lesson.number)).first()
        as_it_is = version_hash(connection, after) if after and needs_review(after) else None
        note_shown(connection, caller, lesson.id, as_it_is)


def needs_review(lesson: Lesson) -> bool:
    is_flagged = lesson.status in SEARCHABLE and (lesson.contradiction_count or lesson.merit < 0)
    return bool(lesson.status == "waiting" or is_flagged)


def note_shown(connection: Connection, caller: Caller, subject: str, as_shown: str | None) -> None:
    """None forgets that it was shown."""
    key = {"team": caller.team, "subject": subject, "reviewer": caller.holder}
    connection.execute(showings.delete().filter_by(**key))
    if as_shown:
        connection.execute(showings.insert().values(**key, version_hash=as_shown))


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:_PART]
