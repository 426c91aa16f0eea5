"""Stored lessons in the shape that the API shows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Connection, and_, bindparam, case, func, or_, select

from bhived_server.errors import RequestError
from bhived_server.keys import Caller
from bhived_server.lessons.feedback import votes_on
from bhived_server.lessons.retrievals import Retrievals
from bhived_server.lessons.seen import version_hash
from bhived_server.lessons.store import Lesson, project_ids
from bhived_server.storage.database import Database
from bhived_server.storage.tables import SEARCHABLE, lessons, versions, votes

Conditions: TypeAlias = Sequence[ColumnElement[bool]]
Order: TypeAlias = Sequence[ColumnElement[Any]]

IS_SEARCHABLE = lessons.c.status.in_(SEARCHABLE)
HELPFULNESS = (lessons.c.worked_count - lessons.c.failed_count) + (
    lessons.c.corroboration_count - lessons.c.contradiction_count
)
"""How much more often it is known to have worked than not. Being found is no sign of that."""
FILTERS = {
    "flagged": IS_SEARCHABLE & ((lessons.c.contradiction_count > 0) | (lessons.c.merit < 0)),
    "unused": IS_SEARCHABLE & (lessons.c.times_retrieved + lessons.c.worked_count == 0),
    "searchable": IS_SEARCHABLE,
    "helpful": (lessons.c.status == "active") & (HELPFULNESS > 0),
    "failing": IS_SEARCHABLE & (lessons.c.merit < 0),
    "learned": IS_SEARCHABLE & (lessons.c.times_seen > 0),
}

_NEWEST_FIRST = (lessons.c.created_at.desc(), lessons.c.number.desc())
ORDERS: dict[str, Order] = {
    "newest": _NEWEST_FIRST,
    "oldest": (lessons.c.created_at, lessons.c.number),
    "updated": (lessons.c.updated_at.desc(), lessons.c.number.desc()),
    "stale": (lessons.c.updated_at, lessons.c.number),
    "helpful": (
        HELPFULNESS.desc(),
        lessons.c.times_retrieved.desc(),
        lessons.c.number,
    ),
    "retrieved": (lessons.c.times_retrieved.desc(), lessons.c.number),
}

_FEW = 500
_MOST_WORDS = 50
_LISTED_FIELDS = (
    *("id", "title", "text", "type", "status", "source", "created_at", "updated_at"),
    *("team", "author", "edited_by", "supersedes_id", "edits_id"),
    *("corroboration_count", "contradiction_count", "superseded_count", "version_count"),
    *("project", "project_name", "folder", "only_here"),
    *("times_seen", "worked_count", "failed_count", "last_worked_at"),
)
_VERSIONS = (
    select(*versions.c["type", "title", "text", "updated_at", "edited_by", "unapproved"])
    .where(versions.c.lesson == bindparam("number"))
    .order_by(versions.c.version)
)


@dataclass(frozen=True)
class Reader:
    """The lessons that one caller can see."""

    connection: Connection
    retrievals: Retrievals
    caller: Caller

    def find(self, lesson_id: str, team: str | None = None) -> Lesson:
        """One answer for a lesson that does not exist and for one that is out of reach."""
        named = self.connection.execute(select(lessons).where(self._is_visible, lessons.c.id == lesson_id))
        found = [lesson for lesson in named if team in (None, lesson.team)]
        if not found:
            raise RequestError(404, "There is no such lesson.")
        return min(found, key=lambda lesson: self.caller.readable_teams.index(lesson.team))

    def in_full(self, lesson: Lesson) -> dict[str, Any]:
        earlier = version_history(self.connection, lesson)
        related = select(lessons.c.id).filter_by(team=lesson.team).where(self._is_visible)
        successors = related.filter_by(supersedes_id=lesson.id, unapproved=False, archived_at=None)
        return self.in_brief(lesson) | {
            "version_history": [each for each in earlier if not each["unapproved"] or may_edit(self.caller, lesson)],
            "version_hash": version_hash(self.connection, lesson),
            "superseded_by": self.connection.scalars(successors).all(),
            "waiting_edits": self.connection.scalars(related.filter_by(edits_id=lesson.id, status="waiting")).all(),
            "votes": votes_on(self.connection, self.caller, lesson),
            "failures": lesson.failures if lesson.team in self.caller.private_teams else [],
            "responding_to_query": lesson.responding_to_query,
            "archived_at": lesson.archived_at,
            "restore_count": lesson.restore_count,
        }

    def in_brief(self, lesson: Lesson) -> dict[str, Any]:
        fields = {name: getattr(lesson, name) for name in _LISTED_FIELDS}
        return fields | {"times_retrieved": self.retrievals.total(lesson), "is_failing": lesson.merit < 0}

    def list_lessons(self, parameters: dict[str, Any], best_matches: Sequence[int] = ()) -> dict[str, Any]:
        """`best_matches` are the numbers of the lessons that search ranks highest for the parameter `search`."""
        conditions = [self._is_visible]
        order = ORDERS[parameters.get("sort", "newest")]
        for column in ("status", "type"):
            if wanted := parameters.get(f"{column}_filter"):
                conditions.append(lessons.c[column] == wanted)
        if author := parameters.get("author"):
            conditions += [lessons.c.team == self.caller.team, lessons.c.author == author]
        if project := parameters.get("project"):
            conditions.append((lessons.c.project == project) | (lessons.c.project_name == project))
        if team := parameters.get("team"):
            conditions.append(lessons.c.team == team)
        if only := parameters.get("only"):
            conditions.append(FILTERS[only])
        if text := parameters.get("search", "").strip():
            phrase = text[1:-1] if (is_quoted := len(text) > 2 and text[0] == text[-1] == '"') else text
            has_all_words = and_(*map(self._holds, [phrase] if is_quoted else text.split()[:_MOST_WORDS]))
            conditions.append(has_all_words if is_quoted else lessons.c.number.in_(best_matches) | has_all_words)
            if "sort" not in parameters:
                order = (self._holds(phrase).desc(), *([_in_order_of(best_matches)] if best_matches else []), *order)
        page, total = self.page(conditions, order, parameters["limit"], parameters["offset"])
        memories = [self.in_brief(lesson) for lesson in page]
        return {"memories": memories, "count": len(memories), "total": total}

    def out_of_search(self, project: dict[str, Any] | None) -> list[dict[str, Any]]:
        """The latest lessons that a search from this project passes over, as their rows."""
        is_elsewhere = lessons.c.only_here & lessons.c.project.not_in(project_ids(project))
        found = self.first([self._is_visible, ~IS_SEARCHABLE | is_elsewhere], ORDERS["updated"], _FEW)
        return [lesson._asdict() for lesson in found]

    def page(self, conditions: Conditions, order: Order, limit: int, offset: int) -> tuple[list[Lesson], int]:
        """With the number of all matches. If they are few, one pass over the lessons serves for both."""
        matches = self.connection.scalars(select(lessons.c.number).where(*conditions).limit(_FEW + 1)).all()
        if len(matches) <= _FEW:
            return self.first([lessons.c.number.in_(matches)], order, limit, offset), len(matches)
        total = self.connection.execute(select(func.count()).where(*conditions)).scalar_one()
        return self.first(conditions, order, limit, offset), total

    def first(self, conditions: Conditions, order: Order, limit: int, offset: int = 0) -> list[Lesson]:
        """They are chosen from an index alone, and only then read."""
        chosen = select(lessons.c.number).where(*conditions).order_by(*order).limit(limit).offset(offset)
        return self.numbered(self.connection.scalars(chosen).all())

    def numbered(self, numbers: Sequence[int]) -> list[Lesson]:
        """These lessons, in this order."""
        found = self.connection.execute(select(lessons).where(lessons.c.number.in_(numbers)))
        return sorted(found, key=lambda lesson: numbers.index(lesson.number))

    def _holds(self, words: str) -> ColumnElement[bool]:
        # SQLite's LIKE ignores case by itself, in half the time that lowering every text takes.
        is_sqlite = self.connection.dialect.name == "sqlite"
        tests = (column.contains if is_sqlite else column.icontains for column in lessons.c["title", "text"])
        return or_(*(contains(words, autoescape=True) for contains in tests))

    @property
    def _is_visible(self) -> ColumnElement[bool]:
        is_editable = lessons.c.team == self.caller.team
        if not self.caller.is_admin:
            # Whoever wrote the same words, and so voted for a lesson that waits, can read it too.
            own_votes = select(votes).filter_by(author=self.caller.author, verdict="worked", set_aside=False)
            has_voted = own_votes.filter_by(lesson=lessons.c.number)
            is_editable &= (lessons.c.author == self.caller.author) | has_voted.exists()
        return lessons.c.team.in_(self.caller.readable_teams) & (~lessons.c.unapproved | is_editable)


def may_edit(caller: Caller, lesson: Lesson) -> bool:
    """Those who may are also the only ones who see its versions that were not approved."""
    return bool(lesson.team == caller.team and (caller.is_admin or lesson.author == caller.author))


def _in_order_of(numbers: Sequence[int]) -> ColumnElement[int]:
    """Sorts these lessons as they are listed, and all others after them."""
    places = {number: place for place, number in enumerate(numbers)}
    return case((lessons.c.number.not_in(numbers), len(places)), else_=case(places, value=lessons.c.number))


def teams_with_lessons(database: Database) -> list[str]:
    with database.read() as connection:
        return sorted(connection.scalars(select(lessons.c.team).distinct()))


def version_history(connection: Connection, lesson: Lesson) -> list[dict[str, Any]]:
    if lesson.version_count == 1:
        return []
    return [dict(row) for row in connection.execute(_VERSIONS, {"number": lesson.number}).mappings()]
