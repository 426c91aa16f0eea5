"""One team's lessons inside a write transaction: the steps that every kind of change is made of."""

import uuid
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Row, bindparam, func, select

from bhived_server.lessons.comparison import Wording
from bhived_server.lessons.query_ids import id_tag
from bhived_server.storage.database import Transaction
from bhived_server.storage.tables import SEARCHABLE, disputes, fingerprints, lessons, now, versions

Lesson: TypeAlias = Row[Any]

_MOST_LOOKALIKES = 20

_CLOSEST = (
    select(fingerprints.c.lesson)
    .join(lessons, fingerprints.c.lesson == lessons.c.number)
    .where(fingerprints.c.fingerprint.in_(bindparam("prints", expanding=True)))
    .where(lessons.c.status.in_(SEARCHABLE))
    .group_by(fingerprints.c.lesson)
    .order_by(func.count().desc(), fingerprints.c.lesson)
    .limit(_MOST_LOOKALIKES)
)
_LOOKALIKES = select(lessons).where(lessons.c.number.in_(_CLOSEST.correlate(None))).order_by(lessons.c.number)
_OBJECTIONS = (
    select(disputes)
    .join(lessons, disputes.c.challenger == lessons.c.number)
    .where(disputes.c.lesson == bindparam("number"), lessons.c.status.in_(SEARCHABLE))
)
_INSERT = lessons.insert().returning(lessons.c.id, lessons.c.number)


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
        "supersedes_id": None,
        "responding_to_query": None,
        "corroborated_by": [],
        "contradiction_count": 0,
        "superseded_count": 0,
        "restore_count": 0,
        "version_count": 1,
        "times_retrieved": 0,
        "vector_model": None,
        "vector": None,
    }


class Store:
    def __init__(self, transaction: Transaction, team: str) -> None:
        self.connection = transaction.connection
        self.team = team
        self._change = transaction.change

    def where(self, *conditions: ColumnElement[bool]) -> Sequence[Lesson]:
        return self.connection.execute(select(lessons).where(lessons.c.team == self.team, *conditions)).all()

    def find(self, lesson_id: str | None) -> Lesson | None:
        return next(iter(self.where(lessons.c.id == lesson_id)), None) if lesson_id else None

    def lookalikes(self, prints: Iterable[int]) -> list[Lesson]:
        """Searchable lessons that share a fingerprint, oldest first."""
        found = self.connection.execute(_LOOKALIKES, {"prints": list(prints)})
        return [lesson for lesson in found if lesson.team == self.team]

    def insert(self, rows: Sequence[dict[str, Any]], prints: Sequence[Iterable[int]]) -> dict[str, int]:
        """Store lessons, each with its fingerprints. Returns their numbers by id."""
        place = {"team": self.team, "change": self._change}
        inserted = self.connection.execute(_INSERT, [row | place | {"id_tag": id_tag(row["id"])} for row in rows])
        numbers = {row.id: row.number for row in inserted}
        self._add_fingerprints((numbers[row["id"]], each) for row, each in zip(rows, prints, strict=True))
        return numbers

    def update(self, number: int, **values: object) -> None:
        change = lessons.update().where(lessons.c.number == number)
        self.connection.execute(change, {**values, "change": self._change})

    def edit(self, lesson: Lesson, title: str, text: str, **values: object) -> None:
        """Rewrite a lesson in place. What others said of it stays only if it still says the same."""
        if (title, text) == (lesson.title, lesson.text):
            return
        earlier = {"title": lesson.title, "text": lesson.text, "updated_at": lesson.updated_at}
        version = lesson.version_count
        self.connection.execute(versions.insert(), {"lesson": lesson.number, "version": version, **earlier})
        self.update(lesson.number, title=title, text=text, updated_at=now(), version_count=version + 1, **values)

        before, after = Wording.of(lesson.text), Wording.of(text)
        self._drop_fingerprints(lesson)
        self._add_fingerprints([(lesson.number, after.fingerprints(self.team))])
        if not after.agrees_with(before):
            self.update(lesson.number, corroborated_by=[])
            challenged = self._challenged_by(lesson.number)
            involved = (disputes.c.lesson == lesson.number) | (disputes.c.challenger == lesson.number)
            self.connection.execute(disputes.delete().where(involved))
            self.settle(lesson.number, *challenged)

    def delete(self, lesson: Lesson) -> None:
        affected = self._dependents(lesson)
        successors = (lessons.c.team == self.team) & (lessons.c.supersedes_id == lesson.id)
        self.connection.execute(lessons.update().where(successors).values(supersedes_id=lesson.supersedes_id))
        self._drop_fingerprints(lesson)
        self.connection.execute(lessons.delete().where(lessons.c.number == lesson.number))
        self.settle(*affected)

    def dispute(self, number: int, *, challenger: int, confidence: float) -> None:
        pair = {"lesson": number, "challenger": challenger}
        self.connection.execute(disputes.delete().filter_by(**pair))
        self.connection.execute(disputes.insert(), {**pair, "confidence": confidence})
        self.settle(number)

    def settle(self, *numbers: int) -> None:
        """Work out the status of these lessons again, and of all whose status hangs on theirs."""
        waiting, settled = list(numbers), []
        while waiting:
            number = waiting.pop()
            (lesson,) = self.where(lessons.c.number == number)
            standing = self._standing(lesson)
            self.update(number, **standing)
            # Each lesson passes on each status once, so that lessons which dispute each other come to rest.
            if standing["status"] != lesson.status and (number, standing["status"]) not in settled:
                settled.append((number, standing["status"]))
                waiting += self._dependents(lesson)

    def _standing(self, lesson: Lesson) -> dict[str, Any]:
        objections = self.connection.execute(_OBJECTIONS, {"number": lesson.number}).all()
        successors = self.where(lessons.c.supersedes_id == lesson.id)
        if lesson.archived_at:
            status = "archived"
        elif self._has_replacement(successors):
            status = "superseded"
        elif len(objections) > len(lesson.corroborated_by):
            status = "disputed"
        else:
            status = "active"
        return {"status": status, "contradiction_count": len(objections), "superseded_count": len(successors)}

    def _has_replacement(self, successors: Sequence[Lesson]) -> bool:
        """Whether a successor stands, or one of theirs. An archived or disputed one replaces nothing."""
        seen: set[str] = set()
        while successors:
            if any(successor.status in ("active", "superseded") for successor in successors):
                return True
            ids = {successor.id for successor in successors} - seen
            seen |= ids
            successors = self.where(lessons.c.supersedes_id.in_(ids))
        return False

    def _dependents(self, lesson: Lesson) -> list[int]:
        """The lessons that this one disputes, and those it replaces, up to the first that is not archived."""
        dependents = self._challenged_by(lesson.number)
        predecessor = self.find(lesson.supersedes_id)
        while predecessor and predecessor.number not in (lesson.number, *dependents):
            dependents.insert(0, predecessor.number)
            predecessor = self.find(predecessor.supersedes_id) if predecessor.archived_at else None
        return dependents

    def _challenged_by(self, number: int) -> list[int]:
        return list(self.connection.scalars(select(disputes.c.lesson).where(disputes.c.challenger == number)))

    def _add_fingerprints(self, prints: Iterable[tuple[int, Iterable[int]]]) -> None:
        rows = [{"fingerprint": value, "lesson": number} for number, values in prints for value in values]
        # With RETURNING, SQLAlchemy sends many rows in one statement.
        self.connection.execute(fingerprints.insert().returning(fingerprints.c.lesson), rows)

    def _drop_fingerprints(self, lesson: Lesson) -> None:
        prints = Wording.of(lesson.text).fingerprints(self.team)
        own = fingerprints.c.fingerprint.in_(prints) & (fingerprints.c.lesson == lesson.number)
        self.connection.execute(fingerprints.delete().where(own))
