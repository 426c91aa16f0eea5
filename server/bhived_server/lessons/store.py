"""One team's lessons inside a write transaction: the steps that every kind of change is made of."""

import re
import uuid
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Row, bindparam, exists, literal, or_, select

from bhived_server.keys import LOCAL
from bhived_server.lessons.track_record import track_record
from bhived_server.storage.database import Transaction
from bhived_server.storage.tables import SEARCHABLE, lessons, now, outcomes, versions, votes
from bhived_server.storage.wording import comparable, wording_digest

Lesson: TypeAlias = Row[Any]

WAITING: dict[str, Any] = {"unapproved": True, "status": "waiting"}
"""The columns of a new row that needs approval."""

_mistake = lessons.alias("mistake")
VOTE_COUNTS = ~votes.c.set_aside & or_(
    votes.c.mistake.is_(None),
    exists().where(_mistake.c.number == votes.c.mistake, _mistake.c.status.in_(SEARCHABLE)),
)
"""Holds for the votes that count."""

# Building a statement takes longer than running it, so those of every write are built once.
_VERDICTS = select(votes.c.verdict).where(votes.c.lesson == bindparam("number"), VOTE_COUNTS)
_INSERT = lessons.insert().returning(lessons.c.id, lessons.c.number)
_SAME_DIGEST = select(lessons).filter_by(team=bindparam("team"), wording=bindparam("wording"))
_NUMBERED = select(lessons).filter_by(number=bindparam("number"))
_NAMED = select(lessons).filter_by(team=bindparam("team"), id=bindparam("id"))
_SUCCESSORS = select(lessons).filter_by(team=bindparam("team"), supersedes_id=bindparam("id"))
_VOTED_AGAINST = select(votes.c.lesson).where(votes.c.mistake.in_(bindparam("mistakes")))
_UPDATE = lessons.update().filter_by(number=bindparam("updated"))


def blank_lesson() -> dict[str, Any]:
    """What a new lesson has besides its author, type, title and text."""
    created_at = now()
    return {
        "id": str(uuid.uuid4()),
        "status": "active",
        "source": "api",
        "model": None,
        "created_at": created_at,
        "updated_at": created_at,
        "archived_at": None,
        "edited_by": None,
        "unapproved": False,
        "edits_id": None,
        "supersedes_id": None,
        "responding_to_query": None,
        "corroboration_count": 0,
        "contradiction_count": 0,
        "superseded_count": 0,
        "restore_count": 0,
        "version_count": 1,
        "times_retrieved": 0,
        "vector_model": None,
        "vector": None,
        **place_of(None),
        "only_here": False,
        "failures": [],
        "failure_vectors": None,
        "times_seen": 0,
        "worked_count": 0,
        "failed_count": 0,
        "last_worked_at": None,
        "merit": 0,
    }


def place_of(project: Mapping[str, Any] | None) -> dict[str, Any]:
    """The columns for the API's `Project`."""
    project = project or {}
    return {"project": project.get("id"), "project_name": project.get("name"), "folder": project.get("folder")}


def project_ids(project: Mapping[str, Any] | None) -> list[str]:
    """The ids under which that project's lessons may be stored."""
    return [project["id"], *project.get("earlier_ids", ())] if project else []


def has_wording(lesson: Lesson, title: str, text: str) -> bool:
    return (comparable(lesson.title), comparable(lesson.text)) == (comparable(title), comparable(text))


def words_of(text: str) -> list[str]:
    """What is left of a text without its punctuation and its letter case."""
    return re.findall(r"\w+", text.casefold())


class Store:
    def __init__(self, transaction: Transaction, team: str) -> None:
        self.connection = transaction.connection
        self.team = team
        self._change = transaction.change

    def where(self, *conditions: ColumnElement[bool]) -> Sequence[Lesson]:
        return self.connection.execute(select(lessons).where(lessons.c.team == self.team, *conditions)).all()

    def get(self, number: int) -> Lesson:
        return self.connection.execute(_NUMBERED, {"number": number}).one()

    def find(self, lesson_id: str | None) -> Lesson | None:
        return self.connection.execute(_NAMED, {"team": self.team, "id": lesson_id}).first() if lesson_id else None

    def twins(self, title: str, text: str) -> list[Lesson]:
        """The lessons with this very title and text, of any type and status, oldest first."""
        found = self.connection.execute(_SAME_DIGEST, {"team": self.team, "wording": wording_digest(title, text)})
        twins = [lesson for lesson in found if has_wording(lesson, title, text) and not lesson.edits_id]
        return sorted(twins, key=lambda lesson: lesson.number)

    def insert(self, rows: Sequence[dict[str, Any]]) -> dict[str, int]:
        """Store lessons as they are. Returns their numbers by id."""
        place = {"team": self.team, "change": self._change}
        rows = [row | place | {"wording": wording_digest(row["title"], row["text"])} for row in rows]
        return {row.id: row.number for row in self.connection.execute(_INSERT, rows)}

    def update(self, number: int, **values: object) -> None:
        self.update_quietly(number, **values, change=self._change)

    def update_quietly(self, number: int, **values: object) -> None:
        """For columns that no search index holds, so that the lesson is not indexed again."""
        self.connection.execute(_UPDATE, {"updated": number, **values})

    def edit(
        self,
        lesson: Lesson,
        title: str,
        text: str,
        *,
        by: str = LOCAL.author,
        keep_votes: bool = False,
        may_settle: bool = True,
        **values: Any,
    ) -> None:
        """Rewrite a lesson in place, and keep its earlier version. `values` may hold a new `type`.

        What speaks against the lesson stops counting only if the editor `may_settle` that, and changes its words.
        """
        new_type = values.get("type", lesson.type)
        if (new_type, title, text) == (lesson.type, lesson.title, lesson.text):
            return
        earlier = {name: getattr(lesson, name) for name in ("type", "title", "text", "updated_at", "unapproved")}
        earlier |= {"version": lesson.version_count, "edited_by": lesson.edited_by or lesson.author}
        self.connection.execute(versions.insert(), {"lesson": lesson.number, **earlier})
        values |= {"title": title, "text": text, "wording": wording_digest(title, text)}
        self.update(lesson.number, updated_at=now(), edited_by=by, version_count=lesson.version_count + 1, **values)

        changes_sides = (new_type == "mistake") != (lesson.type == "mistake")
        if changes_sides or (comparable(text) != comparable(lesson.text) and not keep_votes):
            settles = may_settle and (changes_sides or words_of(text) != words_of(lesson.text))
            outdated = (votes.c.lesson == lesson.number) & or_(literal(settles), votes.c.verdict == "worked")
            self.set_votes_aside(outdated | (votes.c.mistake == lesson.number))
            if settles or lesson.merit >= 0:
                self.set_outcomes_aside(lesson.number)

    def reword(self, lesson: Lesson, title: str, text: str, *, keep_outcomes: bool) -> None:
        """For a learned lesson that no person has touched. Nobody's words are lost, so no version is kept."""
        words = {"title": title, "text": text, "wording": wording_digest(title, text), "updated_at": now()}
        self.update(lesson.number, **words, vector=None, vector_model=None)
        if not keep_outcomes:
            self.set_outcomes_aside(lesson.number)

    def delete(self, lesson: Lesson) -> None:
        """Its unapproved edits go with it, and what replaced it now replaces its predecessor."""
        affected = [*self._predecessors(lesson), *self._voted_against_by([lesson.number])]
        own = lessons.c.team == self.team
        successors = lessons.update().where(own, lessons.c.supersedes_id == lesson.id)
        self.connection.execute(successors.values(supersedes_id=lesson.supersedes_id))
        self.connection.execute(lessons.delete().where(own, lessons.c.edits_id == lesson.id))
        self.connection.execute(lessons.delete().where(lessons.c.number == lesson.number))
        self.settle(*affected)

    def vote(
        self, number: int, author: str, verdict: str, *, reason: str | None = None, mistake: int | None = None
    ) -> None:
        """An author has one vote on a lesson, so this replaces an earlier one."""
        voter = {"lesson": number, "author": author}
        vote = {"verdict": verdict, "reason": reason, "mistake": mistake, "set_aside": False, "created_at": now()}
        self.connection.execute(votes.delete().filter_by(**voter))
        self.connection.execute(votes.insert(), voter | vote)
        self.settle(number)

    def set_votes_aside(self, *conditions: ColumnElement[bool]) -> None:
        """They can still be read, but no longer count."""
        set_aside = votes.update().where(*conditions).values(set_aside=True).returning(votes.c.lesson)
        self.settle(*set(self.connection.scalars(set_aside)))

    def set_outcomes_aside(self, number: int, *conditions: ColumnElement[bool]) -> None:
        counting = outcomes.update().filter_by(lesson=number, set_aside=False).where(*conditions)
        if self.connection.execute(counting.values(set_aside=True)).rowcount:
            self.weigh_outcomes(number)

    def weigh_outcomes(self, number: int) -> None:
        self.update(number, **track_record(self.connection, number))
        self.settle(number)

    def settle(self, *numbers: int) -> None:
        """Work out the status and counts of these lessons again, and of those that they replace or vote against."""
        if not numbers:
            return
        replaced = [earlier for number in numbers for earlier in self._predecessors(self.get(number))]
        changed = [*numbers, *replaced]
        for number in (*changed, *self._voted_against_by(changed)):
            self.update(number, **self._standing(self.get(number)))

    def _standing(self, lesson: Lesson) -> dict[str, Any]:
        verdicts = Counter(self.connection.scalars(_VERDICTS, {"number": lesson.number}))
        successors = self.connection.execute(_SUCCESSORS, {"team": self.team, "id": lesson.id}).all()
        if lesson.archived_at:
            status = "archived"
        elif lesson.unapproved:
            status = "waiting"
        elif self._has_replacement(successors):
            status = "superseded"
        else:
            status = "disputed" if verdicts["wrong"] > verdicts["worked"] or lesson.merit < 0 else "active"
        return {
            "status": status,
            "corroboration_count": verdicts["worked"],
            "contradiction_count": verdicts["wrong"],
            "superseded_count": sum(not successor.unapproved for successor in successors),
        }

    def _has_replacement(self, successors: Sequence[Lesson]) -> bool:
        """Whether one of these stands, or one of their own successors."""
        seen: set[str] = set()
        while successors:
            if any(map(_stands, successors)):
                return True
            ids = {successor.id for successor in successors} - seen
            seen |= ids
            successors = self.where(lessons.c.supersedes_id.in_(ids))
        return False

    def _predecessors(self, lesson: Lesson) -> list[int]:
        """The lessons that this one replaces, back to the first that stands. That one replaces the rest."""
        numbers: list[int] = []
        earlier = self.find(lesson.supersedes_id)
        while earlier and earlier.number not in (lesson.number, *numbers):  # An import can bring a circle.
            numbers.append(earlier.number)
            earlier = None if _stands(earlier) else self.find(earlier.supersedes_id)
        return numbers

    def _voted_against_by(self, mistakes: Sequence[int]) -> Sequence[int]:
        return self.connection.scalars(_VOTED_AGAINST, {"mistakes": mistakes}).all()


def _stands(lesson: Lesson) -> bool:
    """Whether it replaces its predecessor. A disputed lesson still does: doubt about a fix does not undo it."""
    return not lesson.archived_at and not lesson.unapproved
