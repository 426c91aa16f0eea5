"""What the tools answer when they find or read lessons."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bhived_spec import texts

from ..hits import DisputedPair, FailedApproach, Hit, Lesson, LessonWarning, Note
from ..text import fair_limit
from .entry import Body, facts, id_fact
from .excerpt import Excerpter
from .fence import GUTTER, cleaned, code, fenced, guttered, inline

REPORT_CHARS = 24_000
_MOST_ENTRIES = 40
_DISPUTE_CHARS, _CAPABILITY_CHARS = 400, 300
_TYPED_FACTS_CHARS = 250  # A hit's id, score and other short fields, with their names.
_TEAM, _PUBLIC, _SHARED = texts.TEAM_HEADING, texts.PUBLIC_HEADING, texts.SHARED_HEADING
_OTHER_SOURCES = {
    "repository": texts.REPOSITORY_HEADING,
    "private": texts.PRIVATE_HEADING,
    "upstream": texts.UPSTREAM_HEADING,
}
_RECOMMENDATIONS, _FAILED = texts.RECOMMENDATIONS_HEADING, texts.FAILED_HEADING
_KINDS = (_RECOMMENDATIONS, texts.WARNINGS_HEADING, texts.DISPUTES_HEADING, _FAILED, texts.CAPABILITIES_HEADING)


def search_report(hits: Sequence[Hit], query: str, query_id: str, by_tier: bool, missing: Sequence[str]) -> str:
    """The hits under a heading for each source, and within that for each kind."""
    sources: dict[str, list[Hit]] = {_TEAM: [], _PUBLIC: []} if by_tier else {_SHARED: []}
    for hit in hits:
        own = (_TEAM if hit.tier == "team" else _PUBLIC) if by_tier else _SHARED
        sources.setdefault(own if hit.origin == "own" else _OTHER_SOURCES[hit.origin], []).append(hit)
    sections = {
        (source, kind): [hit for hit in found if _kind(hit) == kind]
        for source, found in sources.items()
        for kind in _KINDS
    }
    most = fair_limit([len(section) for section in sections.values()], _MOST_ENTRIES)
    write = _entry_writer([hit for section in sections.values() for hit in section[:most]], query)

    lines = []
    for source, found in sources.items():
        lines += [f"## {source} ({sum(isinstance(hit, Lesson) for hit in found)} found)"]
        lines += [] if found else [texts.NO_LESSONS]
        for kind in (kind for kind in _KINDS if sections[source, kind]):
            section = sections[source, kind]
            lines += [f"### {kind}"]
            lines += [
                f"{rank}. {write(hit)}" if kind == _RECOMMENDATIONS else f"- {write(hit)}"
                for rank, hit in enumerate(section[:most], 1)
            ]
            lines += [texts.DID_NOT_FIT] if len(section) > most else []
    lines += [texts.SOURCE_MISSING.format(source="main" if each == "own" else each) for each in missing]
    body, advice = ([fenced(*lines)], texts.SEARCH_ADVICE) if hits else (lines, texts.SEARCH_ADVICE_IF_EMPTY)
    return "\n".join([texts.SEARCH_HEADING, *body, "", f"query_id: {code(query_id)}", advice])


def lesson_report(lesson_id: str, title: str, text: str, about: Mapping[str, object], objections: Sequence[str]) -> str:
    listed = [f"- {name}: {inline(str(value))}" for name, value in about.items() if value not in (None, "")]
    note = f"Title: {inline(title)}{GUTTER}{guttered(whole_text(text))}"
    reasons = [texts.OBJECTION.format(reason=reason) for reason in objections]
    return "\n".join([texts.LESSON_HEADING.format(lesson_id=code(lesson_id)), *listed, fenced(note, *reasons)])


def whole_text(text: str) -> str:
    """All of any lesson that a hive accepts, cleaned."""
    return cleaned(text[:REPORT_CHARS])


def fitted(lists: Sequence[Sequence[Note | FailedApproach]], query: str) -> list[list[Any]]:
    """For tools with typed results: the first hits of each list, with texts cleaned and cut to a report's budget."""
    most, limit = max(map(len, lists), default=0), REPORT_CHARS
    # A program that asks for a hundred hits gets them all, as long as their texts are short.
    if sum(len(hit.title) + Body.of(hit).length for hits in lists for hit in hits) > REPORT_CHARS // 2:
        most = fair_limit([len(hits) for hits in lists], _MOST_ENTRIES)
        kept = [hit for hits in lists for hit in hits[:most]]
        frames = sum(len(inline(hit.title)) + _TYPED_FACTS_CHARS for hit in kept)
        limit = fair_limit([Body.of(hit).length for hit in kept], REPORT_CHARS - frames)
    excerpter = Excerpter(query)
    return [[replace(hit, text=Body.of(hit).within(limit, excerpter)[0]) for hit in hits[:most]] for hits in lists]


def _kind(hit: Hit) -> str:
    match hit:
        case Lesson():
            return texts.CAPABILITIES_HEADING if hit.is_capability else _RECOMMENDATIONS
        case LessonWarning():
            return texts.WARNINGS_HEADING
    return texts.DISPUTES_HEADING if isinstance(hit, DisputedPair) else _FAILED


def _entry_writer(hits: Sequence[Hit], query: str) -> Callable[[Hit], str]:
    """Shares the report's budget among the hits. Our facts come before a title, so that it cannot pose as them."""
    excerpter = Excerpter(query)
    parts = {id(hit): _parts(hit, excerpter) for hit in hits}
    frames = sum(len(start) + len(texts.EXCERPT_LABEL) + 20 for start, _ in parts.values())
    limit = fair_limit([body.length for _, body in parts.values() if body], REPORT_CHARS - frames)

    def write(hit: Hit) -> str:
        start, body = parts[id(hit)]
        if body is None:
            return start
        text, has_more = body.within(limit, excerpter)
        return start + GUTTER + guttered(text) + (f"\n  ({texts.EXCERPT_LABEL})" if has_more else "")

    return write


def _parts(hit: Hit, excerpter: Excerpter) -> tuple[str, Body | None]:
    """The start of an entry, and the text that is still to be fitted in below it."""

    def brief(text: str, limit: int) -> str:
        return GUTTER + guttered(excerpter.cut(whole_text(text), limit))

    match hit:
        case DisputedPair():
            first = f"{code(hit.a_id or 'unknown')} says:{brief(hit.a_text, _DISPUTE_CHARS)}"
            return (
                f"{first}\n  but {code(hit.b_id) if hit.b_id else 'a reader'} says:{brief(hit.b_text, _DISPUTE_CHARS)}",
                None,
            )
        case Lesson() if hit.is_capability:
            start = f"[{'skill' if hit.is_skill else 'MCP server'}, {id_fact(hit.id)}]"
            about = brief(hit.capability_description or hit.text, _CAPABILITY_CHARS)
            return f"{start} {inline(hit.capability_name or hit.title)}{about}", None
        case Lesson():
            listed = facts(hit, f"score {hit.score:.2f}")
        case LessonWarning():
            listed = facts(hit, f"confidence {hit.confidence:.2f}")
        case FailedApproach():
            listed = "failed"
    return f"[{listed}] {inline(hit.title)}", Body.of(hit)
