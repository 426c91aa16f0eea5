"""The single things that a search finds. They are read from the answer's JSON, in which any field may be missing."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple, Self

from .base import Result, raw_field
from .readers import as_str

Tier = Literal["team", "public"]
Origin = Literal["own", "upstream", "private", "repository"]
UNKNOWN_ID = "unknown"


class Finder(NamedTuple):
    """The source that found a hit, and the project that it searched for."""

    origin: Origin = "own"
    project_ids: Sequence[str] = ()


MAIN_HIVE = Finder()


@dataclass(frozen=True, kw_only=True)
class _Found(Result):
    origin: Origin = "own"
    """`own` for the hive that the client writes to, or else the other source that it came from."""


@dataclass(frozen=True)
class _Match(_Found):
    """What lessons and warnings share. Only our own hive is known to send the optional fields."""

    id: str
    title: str
    text: str
    _: KW_ONLY
    passage: str | None = None
    """The part of a long text that matched, together with its fix."""
    updated_at: str | None = None
    team: str | None = None
    collapsed_ids: tuple[str, ...] = ()
    """The ids of the copies that this one stands for."""
    project_name: str | None = None
    """The project that it was written in."""
    folder: str | None = None
    """Where in that project."""
    is_from_here: bool = False
    """Whether that is the project of the search."""

    @property
    def ids(self) -> tuple[str, ...]:
        """Its own id, and those of its copies."""
        return (self.id, *self.collapsed_ids)


def _found_by(finder: Finder, tier: Tier, data: dict[str, Any]) -> dict[str, Any]:
    is_from_here = finder.origin == "repository" or data.get("project") in finder.project_ids
    return {"id": id_in(data) or UNKNOWN_ID, "tier": tier, "origin": finder.origin, "is_from_here": is_from_here}


@dataclass(frozen=True)
class Lesson(_Match):
    """A lesson that a search found."""

    type: str
    status: str
    score: float
    """How well it matches the query, from 0 to 1. It does not say whether the lesson is right."""
    tier: Tier
    corroboration_count: int = 0
    """How many authors say that it worked."""
    contradiction_count: int = 0
    """How many say that it is wrong."""
    is_skill: bool = False
    is_mcp: bool = False
    capability_name: str | None = None
    capability_description: str | None = None
    raw: Mapping[str, Any] = raw_field()
    _: KW_ONLY
    times_seen: int = 0
    """If it was learned from agents' steps, the conversations that met its failure."""
    worked_count: int = 0
    """The conversations in which its fix was used, and the failure went away."""
    failed_count: int = 0
    """Those in which the failure stayed."""
    last_worked_at: str | None = None

    @property
    def is_capability(self) -> bool:
        """Whether it is a skill or an MCP server. These are shown, and never run."""
        return self.is_skill or self.is_mcp

    @property
    def is_contested(self) -> bool:
        """Disputed or withdrawn, and so not to be shown as something that worked."""
        # Our hive, which names the team, weighs the votes and sets the status. Elsewhere one objection is enough.
        return self.status != "active" or (self.contradiction_count > 0 and self.team is None)

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier = "team", finder: Finder = MAIN_HIVE) -> Self:
        return cls._read(data, _found_by(finder, tier, data) | standing_in(data) | _capability(data))


def _capability(data: dict[str, Any]) -> dict[str, Any]:
    for kind in ("skill", "mcp"):
        if data.get(f"has_{kind}") is True and isinstance(about := data.get(f"{kind}_meta"), dict):
            name, description = as_str(about.get("name")) or None, as_str(about.get("description"))
            return {f"is_{kind}": True, "capability_name": name, "capability_description": description}
    return {}


@dataclass(frozen=True)
class LessonWarning(_Match):
    """A known mistake that a search found."""

    confidence: float
    tier: Tier
    contradicts_id: str | None = field(default=None, metadata={"key": "contradicts_memory_id"})
    raw: Mapping[str, Any] = raw_field()
    _: KW_ONLY
    corroboration_count: int = 0
    contradiction_count: int = 0

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier = "team", finder: Finder = MAIN_HIVE) -> Self:
        return cls._read(data, _found_by(finder, tier, data))


@dataclass(frozen=True)
class DisputedPair(_Found):
    """A lesson and what contradicts it: another lesson or, without `b_id`, the reason given with a vote."""

    a_id: str | None = field(metadata={"key": "memory_a_id"})
    a_text: str = field(metadata={"key": "memory_a_text"})
    b_id: str | None = field(metadata={"key": "memory_b_id"})
    b_text: str = field(metadata={"key": "memory_b_text"})
    confidence: float | None
    tier: Tier
    raw: Mapping[str, Any] = raw_field()

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier = "team", finder: Finder = MAIN_HIVE) -> Self:
        return cls._read(data, {"tier": tier, "origin": finder.origin})


@dataclass(frozen=True)
class FailedApproach(_Found):
    """An approach that another agent gave up on."""

    id: str | None
    title: str
    text: str
    tier: Tier
    raw: Mapping[str, Any] = raw_field()

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier = "team", finder: Finder = MAIN_HIVE) -> Self:
        text = as_str(data.get("reason")) or as_str(data.get("text")) or ""
        return cls._read(data, {"id": id_in(data), "text": text, "tier": tier, "origin": finder.origin})


Note = Lesson | LessonWarning
"""What recall can show."""
Hit = Note | DisputedPair | FailedApproach


def is_mistake(note: Note) -> bool:
    """Whether a hit is a known mistake. The hosted service lists some of those among its recommendations."""
    return isinstance(note, LessonWarning) or note.type == "mistake"


def id_in(data: dict[str, Any]) -> str | None:
    return as_str(data.get("id")) or as_str(data.get("memory_id"))


def standing_in(data: dict[str, Any]) -> dict[str, str]:
    return {"type": as_str(data.get("type")) or "note", "status": as_str(data.get("status")) or "active"}
