"""What searches return."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from bhived_api.models.dead_end import DeadEnd
from bhived_api.models.dispute import Dispute
from bhived_api.models.memory_warning import MemoryWarning
from bhived_api.models.query_response import QueryResponse
from bhived_api.models.scored_memory import ScoredMemory

Tier = Literal["team", "public"]


def raw_field() -> Any:
    """The object as it came over the wire."""
    return field(default_factory=dict, repr=False, compare=False)


@dataclass(frozen=True)
class Lesson:
    """`score` says how well it matches the query, not whether it is right."""

    id: str
    title: str
    text: str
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
        """Disputed, contradicted or withdrawn, and so not to be shown as something that worked."""
        return self.status != "active" or self.contradiction_count > 0

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier) -> Self:
        return cls.from_model(ScoredMemory.from_dict(data), tier)

    @classmethod
    def from_model(cls, hit: ScoredMemory, tier: Tier) -> Self:
        skill = hit.skill_meta if hit.has_skill else None
        capability = skill or (hit.mcp_meta if hit.has_mcp else None)
        return cls(  # Positional, which is faster, and there may be hundreds.
            hit.id or hit.memory_id or "unknown",
            hit.title,
            hit.text,
            hit.type_ or "note",
            hit.status or "active",
            hit.score,
            tier,
            hit.corroboration_count or 0,
            hit.contradiction_count or 0,
            skill is not None,
            capability is not skill,
            capability.name or None if capability else None,
            capability.description if capability else None,
            hit.raw,
        )


@dataclass(frozen=True)
class LessonWarning:
    """A known mistake."""

    id: str
    title: str
    text: str
    confidence: float
    tier: Tier
    contradicts_id: str | None = None
    raw: Mapping[str, Any] = raw_field()

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier) -> Self:
        return cls.from_model(MemoryWarning.from_dict(data), tier)

    @classmethod
    def from_model(cls, hit: MemoryWarning, tier: Tier) -> Self:
        found_id = hit.id or hit.memory_id or "unknown"
        return cls(found_id, hit.title, hit.text, hit.confidence, tier, hit.contradicts_memory_id, hit.raw)


@dataclass(frozen=True)
class DisputedPair:
    a_id: str | None
    a_text: str
    b_id: str | None
    b_text: str
    confidence: float | None
    tier: Tier
    raw: Mapping[str, Any] = raw_field()

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier) -> Self:
        return cls.from_model(Dispute.from_dict(data), tier)

    @classmethod
    def from_model(cls, pair: Dispute, tier: Tier) -> Self:
        a_text, b_text = pair.memory_a_text or "", pair.memory_b_text or ""
        return cls(pair.memory_a_id, a_text, pair.memory_b_id, b_text, pair.confidence, tier, pair.raw)


@dataclass(frozen=True)
class FailedApproach:
    id: str | None
    title: str
    text: str
    tier: Tier
    raw: Mapping[str, Any] = raw_field()

    @classmethod
    def from_api(cls, data: dict[str, Any], tier: Tier) -> Self:
        return cls.from_model(DeadEnd.from_dict(data), tier)

    @classmethod
    def from_model(cls, hit: DeadEnd, tier: Tier) -> Self:
        return cls(hit.id or hit.memory_id, hit.title or "", hit.reason or hit.text or "", tier, hit.raw)


@dataclass(frozen=True)
class QueryResult:
    """The properties join the two tiers, team first."""

    query_id: str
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

    @classmethod
    def from_api(cls, data: dict[str, Any], scope: str | None = None) -> Self:
        return cls.from_model(QueryResponse.from_dict(data), scope)

    @classmethod
    def from_model(cls, found: QueryResponse, scope: str | None) -> Self:
        return cls(
            found.query_id,
            tuple([Lesson.from_model(hit, "team") for hit in found.team_recommendations]),
            tuple([Lesson.from_model(hit, "public") for hit in found.public_recommendations]),
            tuple([LessonWarning.from_model(hit, "team") for hit in found.team_warnings or ()]),
            tuple([LessonWarning.from_model(hit, "public") for hit in found.public_warnings or ()]),
            tuple([DisputedPair.from_model(pair, "team") for pair in found.team_disputed or ()]),
            tuple([DisputedPair.from_model(pair, "public") for pair in found.public_disputed or ()]),
            tuple([FailedApproach.from_model(hit, "team") for hit in found.team_failed_approaches or ()]),
            tuple([FailedApproach.from_model(hit, "public") for hit in found.public_failed_approaches or ()]),
            scope,
            found.raw,
        )

    @property
    def recommendations(self) -> tuple[Lesson, ...]:
        return self.team_recommendations + self.public_recommendations

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        return tuple(lesson for lesson in self.recommendations if not lesson.is_capability)

    @property
    def capabilities(self) -> tuple[Lesson, ...]:
        return tuple(lesson for lesson in self.recommendations if lesson.is_capability)

    @property
    def warnings(self) -> tuple[LessonWarning, ...]:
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

    def as_context(
        self, *, max_tokens: int = 600, include_warnings: bool = True, mention_write_tools: bool = False
    ) -> str:
        """A short, fenced block for a prompt, or "" if there is nothing to show. A token counts as 4 characters."""
        from bhived.rendering.block import lessons_block

        return lessons_block(self, max_tokens, include_warnings, mention_write_tools).text

    def to_markdown(self) -> str:
        """Everything that was found, as a search tool reports it."""
        from bhived.rendering.report import search_report

        return search_report(self)
