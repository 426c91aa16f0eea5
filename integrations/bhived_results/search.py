"""What a search returns."""

import enum
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final, Self, get_args

from .base import Result, raw_field
from .hits import (
    MAIN_HIVE,
    DisputedPair,
    FailedApproach,
    Finder,
    Hit,
    Lesson,
    LessonWarning,
    Note,
    Origin,
    Tier,
    is_mistake,
)
from .readers import as_str
from .rendering.block import block_of
from .rendering.recognition import is_among
from .rendering.report import search_report


class LastQuery(enum.Enum):
    """The type of `LAST_QUERY`."""

    LAST_QUERY = enum.auto()

    def __repr__(self) -> str:
        return self.name


LAST_QUERY: Final = LastQuery.LAST_QUERY
"""As a write's `query_id`, it stands for that of the client's latest search in this thread or task."""

_READERS: dict[str, Callable[[dict[str, Any], Tier, Finder], Hit]] = {
    "recommendations": Lesson.from_api,
    "warnings": LessonWarning.from_api,
    "disputed": DisputedPair.from_api,
    "failed_approaches": FailedApproach.from_api,
}
# A result's lists have the same names as those of the answer.
_LISTS = {f"{tier}_{kind}": (read, tier) for kind, read in _READERS.items() for tier in get_args(Tier)}


@dataclass(frozen=True)
class QueryResult(Result):
    """What a search found. Its properties join the two tiers, the team's first."""

    query_id: str
    """A write that names it is linked to this search."""
    team_recommendations: tuple[Lesson, ...] = ()
    public_recommendations: tuple[Lesson, ...] = ()
    team_warnings: tuple[LessonWarning, ...] = ()
    public_warnings: tuple[LessonWarning, ...] = ()
    team_disputed: tuple[DisputedPair, ...] = ()
    public_disputed: tuple[DisputedPair, ...] = ()
    team_failed_approaches: tuple[FailedApproach, ...] = ()
    public_failed_approaches: tuple[FailedApproach, ...] = ()
    scope: str | None = None
    raw: Mapping[str, Any] = raw_field()
    query: str = field(default="", repr=False, compare=False)
    """What was searched for. Its words choose the part of a long lesson that is shown."""
    missing: tuple[Origin, ...] = ()
    """The sources that failed or were late, and whose lessons are therefore not here."""

    @classmethod
    def from_api(
        cls, data: dict[str, Any], scope: str | None = None, query: str | None = None, finder: Finder = MAIN_HIVE
    ) -> Self:
        lists: dict[str, Any] = {
            name: tuple(read(hit, tier, finder) for hit in hits if isinstance(hit, dict))
            for name, (read, tier) in _LISTS.items()
            if (hits := data.get(name)) and isinstance(hits, list)
        }
        query = query or as_str(data.get("query")) or ""
        return cls(as_str(data.get("query_id")) or "", scope=scope, raw=data, query=query, **lists)

    def to_dict(self) -> dict[str, Any]:
        """A copy of its JSON, with the hits of every source."""
        hits = {name: [hit.to_dict() for hit in getattr(self, name)] for name in _LISTS if getattr(self, name)}
        return super().to_dict() | hits

    def with_hits_of(self, results: Iterable["QueryResult"]) -> Self:
        """With the hits of several sources, in their order. The `query_id` stays that of the hive that writes go to."""
        results = list(results)
        joined: dict[str, Any] = {
            name: tuple(hit for each in results for hit in getattr(each, name)) for name in _LISTS
        }
        return replace(self, query=self.query or next((each.query for each in results), ""), **joined)

    @property
    def lacks_upstream(self) -> bool:
        """Whether the upstream failed or was late."""
        return "upstream" in self.missing

    @property
    def recommendations(self) -> tuple[Lesson, ...]:
        return self.team_recommendations + self.public_recommendations

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        """The recommendations, without skills and MCP servers."""
        return tuple(lesson for lesson in self.recommendations if not lesson.is_capability)

    @property
    def capabilities(self) -> tuple[Lesson, ...]:
        """The skills and MCP servers among the recommendations."""
        return tuple(lesson for lesson in self.recommendations if lesson.is_capability)

    @property
    def warnings(self) -> tuple[LessonWarning, ...]:
        """The known mistakes."""
        return self.team_warnings + self.public_warnings

    @property
    def disputed(self) -> tuple[DisputedPair, ...]:
        return self.team_disputed + self.public_disputed

    @property
    def failed_approaches(self) -> tuple[FailedApproach, ...]:
        return self.team_failed_approaches + self.public_failed_approaches

    @property
    def has_team_results(self) -> bool:
        return bool(
            self.team_recommendations or self.team_warnings or self.team_disputed or self.team_failed_approaches
        )

    @property
    def is_empty(self) -> bool:
        return not (self.recommendations or self.warnings or self.disputed or self.failed_approaches)

    def notes(self, include_warnings: bool = True, without: Container[str] = ()) -> list[Note]:
        """The lessons and mistakes to show, each once, leaving out those that have an id in `without`."""
        return [
            note
            for note in _folded([*self.lessons, *self.warnings])
            if (include_warnings or not is_mistake(note)) and not (without and is_among(note, without))
        ]

    def as_context(
        self, *, max_tokens: int = 600, include_warnings: bool = True, mention_write_tools: bool = False
    ) -> str:
        """A short, fenced block for a prompt, or "" if there is nothing to show. A token counts as 4 characters."""
        query_id = self.query_id if mention_write_tools else None
        return block_of(self.notes(include_warnings), self.query, max_tokens, query_id).text

    def to_markdown(self) -> str:
        """Everything that was found, as a search tool reports it."""
        hits: list[Hit] = [*self.notes(), *self.disputed, *self.failed_approaches, *self.capabilities]
        by_tier = self.scope == "team_only" or any(hit.tier == "team" and hit.origin == "own" for hit in hits)
        return search_report(hits, self.query, self.query_id, by_tier, self.missing)


def _folded(notes: Iterable[Note]) -> list[Note]:
    """The upstream's notes last. Of exact copies, from another tier or hive, the first stands for the others."""
    kept: dict[object, Note] = {}
    for note in sorted(notes, key=lambda note: note.origin == "upstream"):
        words = is_mistake(note), note.title.strip(), note.text.strip()
        first = kept.get(words)
        kept[words] = replace(first, collapsed_ids=first.collapsed_ids + note.ids) if first else note
    return list(kept.values())
