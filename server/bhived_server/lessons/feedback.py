"""Votes on lessons: casting one, and showing them to people and to models."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select

from bhived_server.keys import Caller, changes
from bhived_server.lessons.settings import requires_review
from bhived_server.lessons.store import VOTE_COUNTS, Lesson, Store
from bhived_server.storage.tables import lessons, teams, votes

_NO_REASON = "Reported as wrong by a teammate."

_cause = lessons.alias("cause")
_with_mistakes = votes.outerjoin(_cause, votes.c.mistake == _cause.c.number)
_VOTES = (
    select(*votes.c["author", "verdict", "reason", "created_at"], _cause.c.id.label("mistake_id"))
    .add_columns(VOTE_COUNTS.label("counts"))
    .select_from(_with_mistakes)
    .where(votes.c.lesson == bindparam("number"))
    .order_by(votes.c.created_at.desc())
)
_OBJECTIONS = (
    select(*lessons.c["id", "text", "corroboration_count", "contradiction_count"], votes.c.reason)
    .add_columns(_cause.c.id.label("mistake_id"), _cause.c.text.label("mistake_text"), teams.c.require_review)
    .select_from(_with_mistakes)
    .join(lessons, votes.c.lesson == lessons.c.number)
    .outerjoin(teams, teams.c.name == lessons.c.team)
    .where(votes.c.lesson.in_(bindparam("numbers", expanding=True)), votes.c.verdict == "wrong", VOTE_COUNTS)
    .order_by(votes.c.created_at.desc())
    .limit(bindparam("limit"))
)


def give_feedback(store: Store, caller: Caller, lesson: Lesson, verdict: str, reason: str) -> None:
    store.vote(lesson.number, caller.author, verdict, reason=reason.strip() or None)
    changes.record(store.connection, caller, f"vote.{verdict}", lesson.id)


def pass_objections_on(store: Store, lesson: Lesson, successor: int) -> None:
    """For a replacement that has the same words, and so answers none of them."""
    for vote in store.connection.execute(
        select(votes).filter_by(lesson=lesson.number, verdict="wrong", set_aside=False)
    ).all():
        store.vote(successor, vote.author, "wrong", reason=vote.reason, mistake=vote.mistake)


def votes_on(connection: Connection, caller: Caller, lesson: Lesson) -> list[dict[str, Any]]:
    """Only the lesson's own team sees them. Where text needs approval, the reasons of others are for admins."""
    if lesson.team != caller.team:
        return []
    cast = [dict(row) for row in connection.execute(_VOTES, {"number": lesson.number}).mappings()]
    if cast and not caller.is_admin and requires_review(connection, lesson.team):
        return [vote if vote["author"] == caller.author else vote | {"reason": None} for vote in cast]
    return cast


def disputes(connection: Connection, numbers: Sequence[int], limit: int) -> list[dict[str, Any]]:
    """The newest objections to these lessons, as a search shows them."""
    pairs = []
    for row in connection.execute(_OBJECTIONS, {"numbers": numbers, "limit": limit}):
        share_against = row.contradiction_count / max(1, row.contradiction_count + row.corroboration_count)
        pair = {"memory_a_id": row.id, "memory_a_text": row.text, "confidence": share_against}
        if row.mistake_id:
            pair |= {"memory_b_id": row.mistake_id, "memory_b_text": row.mistake_text}
        else:
            # Nobody has approved a reason, so it reaches models only where lessons need no approval either.
            pair["memory_b_text"] = row.reason if row.reason and not row.require_review else _NO_REASON
        pairs.append(pair)
    return pairs
