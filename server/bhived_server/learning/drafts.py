"""Drafts as a person sees them, to approve, edit or dismiss."""

import hashlib
from typing import Any

from sqlalchemy import ColumnElement, Connection, Text, cast, func, select

from bhived_server.errors import RequestError, coded
from bhived_server.keys import Caller, changes
from bhived_server.learning.matching import best_fix
from bhived_server.learning.problems import Problem, oldest_kept, promote
from bhived_server.lessons.settings import requires_review
from bhived_server.lessons.store import Store
from bhived_server.storage.tables import now, problems

IS_DRAFT = (cast(problems.c.fixes, Text) != "[]") & problems.c.decision.is_distinct_from("reject")
MOST_SEEN_FIRST = (problems.c.times_seen.desc(), problems.c.last_seen_at.desc())


def without_lesson(caller: Caller, project: str | None = None) -> list[ColumnElement[bool]]:
    """Holds for the problems that have no lesson yet, of those that the caller may see."""
    conditions = [problems.c.team == caller.team, problems.c.lesson.is_(None)]
    conditions.append(problems.c.last_seen_at >= oldest_kept(now()))
    if not caller.is_admin:
        conditions.append(problems.c.author == caller.author)
    if project:
        conditions.append((problems.c.project == project) | (problems.c.project_name == project))
    return conditions


def list_drafts(
    connection: Connection, caller: Caller, *, limit: int, offset: int, project: str | None = None
) -> dict[str, Any]:
    drafts = select(problems).where(*without_lesson(caller, project), IS_DRAFT)
    page = connection.execute(drafts.order_by(*MOST_SEEN_FIRST).limit(limit).offset(offset))
    return {
        "drafts": [_shown(problem) for problem in page],
        "total": connection.scalar(drafts.with_only_columns(func.count(problems.c.number))),
    }


def decide(store: Store, caller: Caller, request: dict[str, Any]) -> dict[str, Any]:
    is_named = problems.c.id == request["draft_id"].partition("-")[0]
    wanted = select(problems).where(*without_lesson(caller), IS_DRAFT, is_named)
    problem = store.connection.execute(wanted).first()
    if problem is None:
        raise RequestError(404, "There is no such draft. It may have expired, or become a lesson.")
    draft = _shown(problem)
    if request["draft_id"] != draft["id"]:
        raise coded(409, "changed_meanwhile", "This draft has got another fix since you read it. Read it again.")

    store.connection.execute(problems.update().filter_by(number=problem.number).values(decision=request["decision"]))
    if request["decision"] == "reject":
        changes.record(store.connection, caller, "draft.dismissed")
        return draft
    words = {name: request.get(name, draft[name]) for name in ("title", "text")}
    waits = not caller.is_admin and requires_review(store.connection, store.team)
    return draft | words | {"lesson_id": promote(store, caller, problem, words, waits=waits).id}


def draft_id(problem: Problem) -> str:
    """It changes with the draft's words, so a decision always applies to what the person saw."""
    fix = best_fix(problem.fixes)
    words = f"{fix['title']}\0{fix['text']}"
    return f"{problem.id}-{hashlib.sha256(words.encode()).hexdigest()[:6]}"


def _shown(problem: Problem) -> dict[str, Any]:
    fix = best_fix(problem.fixes)
    copied = ("author", "project", "project_name", "folder", "failures", "times_seen", "last_seen_at")
    return {name: getattr(problem, name) for name in copied} | {
        "title": fix["title"],
        "text": fix["text"],
        "risk": fix.get("risk"),
        "id": draft_id(problem),
    }
