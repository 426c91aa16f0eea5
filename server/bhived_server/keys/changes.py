"""The record of who changed what. It holds ids and names, and never the text of a lesson or a search."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from bhived_server.keys.callers import Caller
from bhived_server.storage.tables import changes, keys, lessons, now

_TITLE = func.coalesce(
    select(lessons.c.title).filter_by(team=changes.c.team, id=changes.c.subject).scalar_subquery(),
    select(keys.c.author).filter_by(team=changes.c.team, id=changes.c.subject).scalar_subquery(),
)
_ROLE = select(keys.c.role).filter_by(team=changes.c.team, id=changes.c.subject).scalar_subquery().label("role")
_NEWEST_FIRST = changes.c.number.desc()
_SHOWN = select(*changes.c["created_at", "author", "key_id", "action", "subject"], _TITLE.label("title"), _ROLE)


def record(connection: Connection, caller: Caller, action: str, subject: str | None = None) -> None:
    """Call it in the transaction that makes the change, so that neither is stored without the other."""
    who = {"team": caller.team, "author": caller.author, "key_id": caller.key_id}
    connection.execute(changes.insert(), {**who, "action": action, "subject": subject, "created_at": now()})


def forget_subject(connection: Connection, team: str, subject: str) -> None:
    connection.execute(changes.update().filter_by(team=team, subject=subject).values(subject=None))


def latest(connection: Connection, team: str, subject: str, actions: Sequence[str]) -> str:
    """Which of these was last done to a lesson or a key."""
    done = select(changes.c.action).filter_by(team=team, subject=subject).where(changes.c.action.in_(actions))
    return str(connection.scalar(done.order_by(_NEWEST_FIRST).limit(1)) or "")


def list_changes(connection: Connection, team: str, *, limit: int, offset: int, **filters: str) -> dict[str, Any]:
    """`filters` may name a `subject` and an `author`."""
    matching = select(changes.c.number).filter_by(team=team, **{name: each for name, each in filters.items() if each})
    # The page is chosen first, or PostgreSQL would look up the title of every row that it passes over.
    chosen = matching.order_by(_NEWEST_FIRST).limit(limit).offset(offset)
    page = connection.execute(_SHOWN.where(changes.c.number.in_(chosen)).order_by(_NEWEST_FIRST))
    return {
        "changes": [dict(row) for row in page.mappings()],
        "total": connection.scalar(matching.with_only_columns(func.count(changes.c.number))),
    }
