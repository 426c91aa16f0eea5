"""The single things that a search finds. They are read from the answer's JSON, in which any field may be missing."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, NamedTuple, Self

from bhived_api.readers import as_float, as_int, as_str

Tier = Literal["team", "public"]
Origin = Literal["own", "upstream", "private", "repository"]
UNKNOWN_ID = "unknown"


class Finder(NamedTuple):
    """The source that found a hit, and the project that it searched for."""

    origin: Origin = "own"
    project_ids: Sequence[str] = ()


MAIN_HIVE = Finder()


def raw_field() -> Any:
    """The object as it came over the wire."""
    return field(default_factory=dict, repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class _Found:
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
    """Of a long text, the part that matched together with its fix."""
    updated_at: str | None = None
    team: str | None = None
    collapsed_ids: tuple[str, ...] = ()
    """The ids of the copies that this one stands for."""
    project_name: str | None = None
    """Of the project that it was written in."""
    folder: str | None = None
    """Where in that project."""
    is_from_here: bool = False
    """Whether that is the project of the search."""

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.id, *self.collapsed_ids)


def _shared_fields(data: dict[str, Any], tier: Tier, finder: Finder) -> dict[str, Any]:
    get, copies = data.get, data.get("collapsed_ids")
    return {
        "id": as_str(get("id")) or as_str(get("memory_id")) or UNKNOWN_ID,
        "title": as_str(get("title")) or "",
        "text": as_str(get("text")) or "",
        **{name: as_str(get(name)) for name in ("passage", "updated_at", "team", "project_name", "folder")},
        **{name: as_int(get(name)) or 0 for name in ("corroboration_count", "contradiction_count")},
        "collapsed_ids": tuple(filter(as_str, copies)) if isinstance(copies, list) else (),
        "is_from_here": finder.origin == "repository" or get("project") in finder.project_ids,
        "origin": finder.origin,
        "tier": tier,
        "raw": data,
    }


@dataclass(frozen=True)
class Lesson(_Match):
    """`score` says how well it matches the query, not whether it is right. The two counts are votes."""

    type: str
    status: str
    score: float
    tier: Tier
    corroboration_count: int = 0
    contradiction_count: int = 0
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
        return self.is_skill or self.is_mcp

    @property
    def is_contested(self) -> bool:
        """Disputed or withdrawn, and so not to be shown as something that worked."""
        # Our hive, which names the team, weighs the votes and sets the status. Elsewhere one objection is enough.
        return self.status != "active" or (self.contradiction_count > 0 and self.team is None)

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier, finder: Finder = MAIN_HIVE) -> Self:
        get = data.get
        return cls(
            type=as_str(get("type")) or "note",
            status=as_str(get("status")) or "active",
            score=as_float(get("score")) or 0.0,
            last_worked_at=as_str(get("last_worked_at")),
            times_seen=as_int(get("times_seen")) or 0,
            worked_count=as_int(get("worked_count")) or 0,
            failed_count=as_int(get("failed_count")) or 0,
            **_capability(data),
            **_shared_fields(data, tier, finder),
        )


def _capability(data: dict[str, Any]) -> dict[str, Any]:
    for kind in ("skill", "mcp"):
        if data.get(f"has_{kind}") is True and isinstance(about := data.get(f"{kind}_meta"), dict):
            name, description = as_str(about.get("name")) or None, as_str(about.get("description"))
            return {f"is_{kind}": True, "capability_name": name, "capability_description": description}
    return {}


@dataclass(frozen=True)
class LessonWarning(_Match):
    """A known mistake."""

    confidence: float
    tier: Tier
    contradicts_id: str | None = None
    raw: Mapping[str, Any] = raw_field()
    _: KW_ONLY
    corroboration_count: int = 0
    contradiction_count: int = 0

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier, finder: Finder = MAIN_HIVE) -> Self:
        return cls(
            confidence=as_float(data.get("confidence")) or 0.0,
            contradicts_id=as_str(data.get("contradicts_memory_id")),
            **_shared_fields(data, tier, finder),
        )


@dataclass(frozen=True)
class DisputedPair(_Found):
    """A lesson and what contradicts it: another lesson or, without `b_id`, the reason given with a vote."""

    a_id: str | None
    a_text: str
    b_id: str | None
    b_text: str
    confidence: float | None
    tier: Tier
    raw: Mapping[str, Any] = raw_field()

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier, finder: Finder = MAIN_HIVE) -> Self:
        a_id, a_text, b_id, b_text = (
            as_str(data.get(f"memory_{name}")) for name in ("a_id", "a_text", "b_id", "b_text")
        )
        confidence = as_float(data.get("confidence"))
        return cls(a_id, a_text or "", b_id, b_text or "", confidence, tier, data, origin=finder.origin)


@dataclass(frozen=True)
class FailedApproach(_Found):
    id: str | None
    title: str
    text: str
    tier: Tier
    raw: Mapping[str, Any] = raw_field()

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier, finder: Finder = MAIN_HIVE) -> Self:
        found_id = as_str(data.get("id")) or as_str(data.get("memory_id"))
        text = as_str(data.get("reason")) or as_str(data.get("text"))
        return cls(found_id, as_str(data.get("title")) or "", text or "", tier, data, origin=finder.origin)


Note = Lesson | LessonWarning
"""What recall can show."""
Hit = Note | DisputedPair | FailedApproach


def is_mistake(note: Note) -> bool:
    """The hosted service also lists mistakes among its recommendations."""
    return isinstance(note, LessonWarning) or note.type == "mistake"
