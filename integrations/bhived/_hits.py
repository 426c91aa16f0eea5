"""The single things that a search finds. They are read from the answer's JSON, in which any field may be missing."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, Self

from bhived_api.readers import as_float, as_int, as_str

Tier = Literal["team", "public"]
Origin = Literal["own", "upstream"]
UNKNOWN_ID = "unknown"


def raw_field() -> Any:
    """The object as it came over the wire."""
    return field(default_factory=dict, repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class _Found:
    origin: Origin = "own"
    """`upstream` if it came from the second hive that the client reads."""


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

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.id, *self.collapsed_ids)

    @classmethod
    def _read(cls, data: dict[str, Any], tier: Tier) -> Self:
        """Fills in the shared fields. It bypasses the frozen `__init__`, which is slower than parsing the JSON."""
        get, match = data.get, object.__new__(cls)
        fields = vars(match)
        fields["id"] = as_str(get("id")) or as_str(get("memory_id")) or UNKNOWN_ID
        fields["title"] = as_str(get("title")) or ""
        fields["text"] = as_str(get("text")) or ""
        fields["passage"] = as_str(get("passage"))
        fields["updated_at"] = as_str(get("updated_at"))
        fields["team"] = as_str(get("team"))
        fields["corroboration_count"] = as_int(get("corroboration_count")) or 0
        fields["contradiction_count"] = as_int(get("contradiction_count")) or 0
        fields["tier"], fields["raw"] = tier, data
        if (copies := get("collapsed_ids")) and isinstance(copies, list):
            fields["collapsed_ids"] = tuple(filter(as_str, copies))
        return match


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

    @property
    def is_capability(self) -> bool:
        return self.is_skill or self.is_mcp

    @property
    def is_contested(self) -> bool:
        """Disputed or withdrawn, and so not to be shown as something that worked."""
        # Our hive, which names the team, weighs the votes and sets the status. Elsewhere one objection is enough.
        return self.status != "active" or (self.contradiction_count > 0 and self.team is None)

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier) -> Self:
        get, lesson = data.get, cls._read(data, tier)
        fields = vars(lesson)
        fields["type"] = as_str(get("type")) or "note"
        fields["status"] = as_str(get("status")) or "active"
        fields["score"] = as_float(get("score")) or 0.0
        for kind in ("skill", "mcp") if get("has_skill") or get("has_mcp") else ():
            if get(f"has_{kind}") is True and isinstance(about := get(f"{kind}_meta"), dict):
                fields[f"is_{kind}"] = True
                fields["capability_name"] = as_str(about.get("name")) or None
                fields["capability_description"] = as_str(about.get("description"))
                break
        return lesson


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
    def from_api(cls, data: dict[str, Any], tier: Tier) -> Self:
        warning = cls._read(data, tier)
        vars(warning).update(
            confidence=as_float(data.get("confidence")) or 0.0, contradicts_id=as_str(data.get("contradicts_memory_id"))
        )
        return warning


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
    def from_api(cls, data: dict[str, Any], tier: Tier) -> Self:
        a_id, a_text, b_id, b_text = (
            as_str(data.get(f"memory_{name}")) for name in ("a_id", "a_text", "b_id", "b_text")
        )
        return cls(a_id, a_text or "", b_id, b_text or "", as_float(data.get("confidence")), tier, data)


@dataclass(frozen=True)
class FailedApproach(_Found):
    id: str | None
    title: str
    text: str
    tier: Tier
    raw: Mapping[str, Any] = raw_field()

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier) -> Self:
        found_id = as_str(data.get("id")) or as_str(data.get("memory_id"))
        text = as_str(data.get("reason")) or as_str(data.get("text"))
        return cls(found_id, as_str(data.get("title")) or "", text or "", tier, data)


Note = Lesson | LessonWarning
"""What recall can show."""
Hit = Note | DisputedPair | FailedApproach


def is_mistake(note: Note) -> bool:
    """The hosted service also lists mistakes among its recommendations."""
    return isinstance(note, LessonWarning) or note.type == "mistake"
