"""The failures that an author's agents meet in a project. One with a fix is a draft, and a lesson once it recurs."""

import math
import re
import secrets
import time
from datetime import UTC, datetime, timedelta
from itertools import cycle
from typing import Any, TypeAlias

from sqlalchemy import Connection, Row, bindparam, or_, select

from bhived_server.keys import Caller, changes
from bhived_server.learning import matching
from bhived_server.learning.matching import Fix
from bhived_server.lessons import failures
from bhived_server.lessons.counts import add_for_project, count_past_failure
from bhived_server.lessons.failures import Failure
from bhived_server.lessons.settings import requires_review
from bhived_server.lessons.store import WAITING, Lesson, Store, blank_lesson, place_of, project_ids
from bhived_server.storage.tables import lessons, now, problems, timestamp
from bhived_spec import LIMITS

Problem: TypeAlias = Row[Any]

LEARNED = "learned"
"""The `source` of a lesson that began as a draft."""

_MOST_FIXES = 12
_MOST_CONVERSATIONS = 200

# Building a statement takes longer than running it, and these run at every failure.
_WORDS = [f"word_{index}" for index in range(matching.MOST_WORDS)]
_SHARING = (
    select(problems)
    .filter_by(team=bindparam("team"), author=bindparam("author"))
    .where(problems.c.project.in_(bindparam("projects")))
    .where(or_(*(problems.c.words.contains(bindparam(name)) for name in _WORDS)))
)
_ACTIVE_LESSON = select(lessons).filter_by(number=bindparam("number"), status="active")
_CHANGE = problems.update().filter_by(number=bindparam("changed")).returning(problems)
_EXPIRE = (
    problems.delete()
    .filter_by(team=bindparam("team"), lesson=None)
    .where(problems.c.last_seen_at < bindparam("oldest"))
    .where(problems.c.decision.is_distinct_from("reject"))  # What a person dismissed must not come back.
)


def find(connection: Connection, caller: Caller, project: dict[str, Any], failure: Failure) -> Problem | None:
    """The problem that this failure is a sighting of. One that is known to have a fix comes first."""

    def closeness(problem: Problem) -> tuple[int, ...] | None:
        is_same = any(matching.is_same_failure(failure, known) for known in problem.failures)
        fix = matching.best_fix(problem.fixes) if problem.fixes else None
        if not (is_same or (fix and any(matching.is_like(failure, known, fix) for known in problem.failures))):
            return None
        is_here = problem.folder == project.get("folder", "")
        return (
            bool(fix or problem.lesson or problem.decision),
            is_here,
            is_same,
            bool(problem.lesson),
            problem.times_seen,
        )

    candidates = _sharing(connection, caller, project, matching.longest_words(failure))
    ranked = [(rank, problem) for problem in candidates if (rank := closeness(problem))]
    return max(ranked, key=lambda each: each[0])[1] if ranked else None


def record(store: Store, caller: Caller, sighting: dict[str, Any]) -> Lesson | None:
    """Count a sighting, and keep its fix. Returns the lesson that it gave rise to, if any."""
    moment = timestamp(datetime.fromtimestamp(min(sighting.get("seen_at", math.inf), time.time()), UTC))
    store.connection.execute(_EXPIRE, {"team": caller.team, "oldest": oldest_kept(moment)})
    problem = _count(store.connection, caller, sighting, moment)
    if problem is None or problem.decision == "reject":
        return None
    if "lesson_id" in sighting:
        _hand_over(store, problem, store.find(sighting["lesson_id"]))
        return None
    if not problem.fixes:
        return None
    if "fix" in sighting:
        problem = _joined_with_twin(store, caller, sighting["project"], problem)

    lesson = store.get(problem.lesson) if problem.lesson else None
    if lesson and not lesson.archived_at and lesson.source == LEARNED:
        store.update_quietly(lesson.number, times_seen=problem.times_seen)
    # A lesson gives way to what agents have done since if it keeps failing, or if somebody wrote it for another cause.
    fixes = [fix for fix in problem.fixes if not (lesson and _teaches(lesson, fix))]
    if lesson and lesson.merit >= 0 and (lesson.source == LEARNED or len(fixes) < 2):
        _improve(store, problem, lesson)
        return None
    if problem.times_seen < 2 or not fixes or (fix := matching.best_fix(fixes)).get("risk"):
        return None
    waits = requires_review(store.connection, caller.team)
    return promote(store, caller, _change(store.connection, problem, fixes=fixes, decision=None), fix, waits=waits)


def promote(store: Store, caller: Caller, problem: Problem, fix: Fix, *, waits: bool) -> Lesson:
    row = blank_lesson() | {name: getattr(problem, name) for name in ("author", "failures", "times_seen")}
    row |= {name: getattr(problem, name) for name in place_of(None)} | (WAITING if waits else {})
    row |= {"id": _short_id(), "type": "instruction", "title": fix["title"], "text": fix["text"]}
    (number,) = store.insert([row | {"source": LEARNED, "only_here": True}]).values()
    _change(store.connection, problem, lesson=number)
    changes.record(store.connection, caller, "lesson.learned", row["id"])
    add_for_project(store.connection, store.team, {"id": problem.project, "name": problem.project_name}, learned=1)
    return store.get(number)


def oldest_kept(moment: str) -> str:
    return timestamp(datetime.fromisoformat(moment) - timedelta(days=LIMITS["draft_days"]))


def _count(connection: Connection, caller: Caller, sighting: dict[str, Any], moment: str) -> Problem | None:
    project, failure, fix = sighting["project"], sighting["failure"], sighting.get("fix")
    problem, only_if_known = find(connection, caller, project, failure), sighting.get("only_if_known")
    if problem is None and only_if_known:
        return None
    if problem is None or (fix and _has_another_cause(problem, project, fix)):
        problem = _new(connection, caller, project, moment)
    is_news = sighting["conversation"] not in problem.conversations
    seen = {
        "failures": failures.joined(problem.failures, [] if only_if_known else [failure]),
        "conversations": [*problem.conversations, *[sighting["conversation"]] * is_news][-_MOST_CONVERSATIONS:],
        "times_seen": problem.times_seen + is_news,
        "last_seen_at": max(moment, problem.last_seen_at),
    }
    if is_news and "seen_at" in sighting:  # No search has counted it.
        count_past_failure(connection, caller.team, sighting)
    if fix and problem.decision != "reject" and (is_news or fix not in problem.fixes[-1:]):
        # The best stays, however many follow.
        kept = [matching.best_fix(problem.fixes)] if len(problem.fixes) >= _MOST_FIXES else []
        seen["fixes"] = [*kept, *problem.fixes[2 * len(kept) - _MOST_FIXES :], fix]
    return _change(connection, problem, **seen)


def _has_another_cause(problem: Problem, project: dict[str, Any], fix: Fix) -> bool:
    """In a monorepo, one error may need another fix in each service."""
    marks = {mark for known in problem.fixes for mark in known["marks"]}
    is_elsewhere = problem.folder != project.get("folder", "")
    return is_elsewhere and bool(marks) and marks.isdisjoint(fix["marks"]) and problem.decision != "reject"


def _sharing(connection: Connection, caller: Caller, project: dict[str, Any], words: list[str]) -> list[Problem]:
    """The author's problems in this project that have one of these words."""
    patterns = dict(zip(_WORDS, cycle(re.sub(r"\W", "_", word) for word in words), strict=False))
    own = {"team": caller.team, "author": caller.author, "projects": project_ids(project)}
    return list(connection.execute(_SHARING, own | patterns))


def _joined_with_twin(store: Store, caller: Caller, project: dict[str, Any], problem: Problem) -> Problem:
    """Two problems may turn out to be one only once their fixes are known. The one with a lesson remains."""
    fix = matching.best_fix(problem.fixes)
    for other in _sharing(store.connection, caller, project, fix["marks"][:1]):
        if other.number == problem.number or not other.fixes or other.decision or problem.decision:
            continue
        if matching.are_twins(problem.failures, other.failures, (fix, matching.best_fix(other.fixes))):
            kept, gone = sorted([problem, other], key=lambda each: (not each.lesson, each.lesson or each.number))
            if gone.lesson and _is_settled(store.get(gone.lesson)):
                continue
            store.connection.execute(problems.delete().filter_by(number=gone.number))
            if gone.lesson:
                store.delete(store.get(gone.lesson))
            news = [each for each in gone.conversations if each not in kept.conversations]
            joined = {"conversations": kept.conversations + news, "times_seen": kept.times_seen + len(news)}
            joined |= {"failures": failures.joined(kept.failures, gone.failures), "fixes": kept.fixes + gone.fixes}
            return _change(store.connection, kept, last_seen_at=problem.last_seen_at, **joined)
    return problem


def _new(connection: Connection, caller: Caller, project: dict[str, Any], moment: str) -> Problem:
    row = {"team": caller.team, "author": caller.author, "id": _short_id(), "last_seen_at": moment, "times_seen": 0}
    row |= place_of({"folder": "", **project}) | {"words": "", "failures": [], "fixes": [], "conversations": []}
    return connection.execute(problems.insert().returning(problems), row).one()


def _improve(store: Store, problem: Problem, lesson: Lesson) -> None:
    """A learned lesson follows its best fix, until a person has approved it, edited it or voted on it."""
    if lesson.source != LEARNED or lesson.archived_at:
        return
    failures.attach(store, lesson, problem.failures)
    fix = matching.best_fix(problem.fixes)
    is_better = fix["text"] != lesson.text and not fix.get("risk")
    if is_better and not (problem.decision or _is_settled(lesson) or requires_review(store.connection, store.team)):
        store.reword(lesson, fix["title"], fix["text"], keep_outcomes=_teaches(lesson, fix))


def _is_settled(lesson: Lesson) -> bool:
    return bool(lesson.edited_by or lesson.archived_at or lesson.corroboration_count or lesson.contradiction_count)


def _teaches(lesson: Lesson, fix: Fix) -> bool:
    """Whether the lesson holds all that this fix does."""
    return all(word in lesson.text for mark in fix["marks"] for word in mark.split())


def _hand_over(store: Store, problem: Problem, written: Lesson | None) -> None:
    """A written lesson takes the place of what was learned. It is None if it is in another hive."""
    earlier = store.get(problem.lesson) if problem.lesson else None
    if written and (written.unapproved or written.number == problem.lesson):
        return
    if earlier and earlier.source == LEARNED and not earlier.archived_at:
        if written and written.author == earlier.author and not written.supersedes_id:
            store.update(written.number, supersedes_id=earlier.id)
        else:
            store.update(earlier.number, archived_at=now())
        store.settle(earlier.number)
    _change(store.connection, problem, fixes=[], lesson=written and written.number, decision="written")


def _change(connection: Connection, problem: Problem, **values: Any) -> Problem:
    words = {word for each in values.get("failures", problem.failures) for word in matching.message_words(each)}
    words |= {mark for fix in values.get("fixes", problem.fixes) for mark in fix["marks"]}
    return connection.execute(_CHANGE, {"changed": problem.number, "words": " ".join(sorted(words)), **values}).one()


def _short_id() -> str:
    """A briefing has few tokens to spend on ids."""
    return secrets.token_hex(5)


def lesson_for(connection: Connection, caller: Caller, project: dict[str, Any], failure: Failure) -> Lesson | None:
    """The lesson of this very problem, which needs no search to be found."""
    problem = find(connection, caller, project, failure)
    if problem is None or problem.lesson is None:
        return None
    return connection.execute(_ACTIVE_LESSON, {"number": problem.lesson}).first()
