"""What the tools answer when they succeed."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from bhived._core.text import fair_limit, shorten
from bhived._results.search import Lesson, QueryResult, Tier

from .fence import CLOSE, GUTTER, NOTICE, OPEN, code, inline, quoted

if TYPE_CHECKING:
    from bhived._results.lessons import StoredLesson, WriteResult

REPORT_CHARS = 24_000
_SHORTEST_USEFUL_ENTRY = 200
_TEXT_WORDS, _DISPUTE_WORDS, _CAPABILITY_WORDS = 200, 60, 40
_VISIBILITY = {
    "private": "private to your team",
    "public": "PUBLIC, anyone can read it",
    None: "not verified, so treat it as public",
}


def search_report(result: QueryResult) -> str:
    if result.has_team_results or result.scope == "team_only":
        lines = [*_tier(result, "team", "Team lessons"), *_tier(result, "public", "Public lessons")]
    else:
        lines = list(_tier(result, "public", "Shared lessons"))
    if result.is_empty:
        advice = "Carry on without bhived. If you then verify a fix, it is worth saving."
    else:
        lines = [NOTICE, OPEN, *_within_budget(lines), CLOSE]
        advice = "Verify a lesson before you rely on it. If you write one back, pass this id."
    return "\n".join(["# bhived results", *lines, "", f"query_id: {code(result.query_id)}", advice])


def text_cutter(result: QueryResult) -> Callable[[str], str]:
    """For typed results. It leaves texts whole unless together they exceed the budget of a report."""
    texts = [each.text for found in (result.lessons, result.warnings, result.failed_approaches) for each in found]
    limit = fair_limit([len(text) for text in texts], REPORT_CHARS)
    return lambda text: shorten(text, limit)


def _within_budget(lines: list[str]) -> list[str]:
    kept = lines[: REPORT_CHARS // _SHORTEST_USEFUL_ENTRY]
    limit = fair_limit([len(line) for line in kept], REPORT_CHARS)
    left_out = ["(The rest did not fit. Ask for fewer results.)"] if len(lines) > len(kept) else []
    return [shorten(line, limit) for line in kept] + left_out


def _tier(result: QueryResult, tier: Tier, heading: str) -> Iterator[str]:
    lessons = [lesson for lesson in result.lessons if lesson.tier == tier]
    sections = {
        "### Recommendations": [
            _entry(f"{rank}.", _facts(lesson), lesson.title, lesson.text) for rank, lesson in enumerate(lessons, 1)
        ],
        "### Warnings: known mistakes": [
            _entry("-", f"confidence {each.confidence:.2f}, bhived_id {code(each.id)}", each.title, each.text)
            for each in result.warnings
            if each.tier == tier
        ],
        "### Disputed: these contradict each other": [
            f"- {code(pair.a_id or 'unknown')} says:{GUTTER}{quoted(pair.a_text, _DISPUTE_WORDS)}\n"
            f"  but {code(pair.b_id or 'unknown')} says:{GUTTER}{quoted(pair.b_text, _DISPUTE_WORDS)}"
            for pair in result.disputed
            if pair.tier == tier
        ],
        "### Failed approaches": [
            _entry("-", "failed", each.title, each.text) for each in result.failed_approaches if each.tier == tier
        ],
        "### Skills and MCP servers: for reference, as only bhived's own MCP server can run them": [
            _capability(each) for each in result.capabilities if each.tier == tier
        ],
    }
    yield f"## {heading} ({sum(each.tier == tier for each in result.recommendations)} found)"
    if not any(sections.values()):
        yield "No lessons matched."
    for title, entries in sections.items():
        yield from [title, *entries] if entries else []


def _entry(marker: str, facts: str, title: str, text: str, most_words: int = _TEXT_WORDS) -> str:
    """Our facts come before the stranger's title, so that a title cannot pose as them."""
    return f"{marker} [{facts}] {inline(title)}{GUTTER}{quoted(text, most_words)}"


def _facts(lesson: Lesson) -> str:
    facts = [
        "mistake: this did NOT work" if lesson.type == "mistake" else inline(lesson.type, 20),
        lesson.is_contested and ("disputed" if lesson.status == "active" else inline(lesson.status, 20)),
        f"score {lesson.score:.2f}",
        lesson.corroboration_count and f"{lesson.corroboration_count} corroborated",
        lesson.contradiction_count and f"{lesson.contradiction_count} contradicted",
        f"bhived_id {code(lesson.id)}",
    ]
    return ", ".join(str(fact) for fact in facts if fact)


def _capability(hit: Lesson) -> str:
    facts = f"{'skill' if hit.is_skill else 'MCP server'}, bhived_id {code(hit.id)}"
    name, about = hit.capability_name or hit.title, hit.capability_description or hit.text
    return _entry("-", facts, name, about, _CAPABILITY_WORDS)


def write_report(result: "WriteResult") -> str:
    facts = {
        "type": result.lesson_type,
        "bhived_id": code(result.memory_id),
        "visibility": _VISIBILITY[result.visibility],
        "linked_query": code(result.query_id_linked) if result.query_id_linked else "none",
        "supersedes": result.supersedes_id_linked and code(result.supersedes_id_linked),
    }
    listed = [f"- {name}: {value}" for name, value in facts.items() if value]
    return "\n".join([f"Lesson {inline(result.action_performed, 30)}.", *listed, *write_remarks(result)])


def write_remarks(result: "WriteResult") -> Iterator[str]:
    """Whatever went otherwise than the writer may assume."""
    action = result.action_performed
    if result.replaced:
        yield f"Replaced with placeholders before sending: {', '.join(result.replaced)}."
    if result.replayed:
        yield "An earlier attempt had already saved it, so no second copy was stored."
    if action == "corroborated":
        yield "Another agent had written the same, so that lesson was strengthened and no new one was stored."
    if action == "contradicted":
        yield "It contradicts an existing lesson. Both are kept, and readers are shown the dispute."
    if result.requested_query_id and not result.query_id_linked and action != "updated":
        yield "It was not linked to the query_id, which is unknown, expired or from another hive."
    if result.requested_supersedes_id and not result.supersedes_id_linked and action not in ("updated", "superseded"):
        yield f"{code(result.requested_supersedes_id)} was NOT replaced: only the key that wrote a lesson can."
    if action != "corroborated" and not (result.entities_created or result.entities_merged or result.relations_created):
        yield "No entities were found in it, so it will be hard to find. Name real packages, APIs and errors."


def lesson_report(lesson: "StoredLesson") -> str:
    facts = {name: value for name, value in vars(lesson).items() if name not in ("id", "title", "text", "raw")}
    listed = [f"- {name}: {inline(str(value))}" for name, value in facts.items() if value not in (None, "")]
    note = f"Title: {inline(lesson.title)}{GUTTER}{shorten(quoted(lesson.text), REPORT_CHARS)}"
    return "\n".join([f"# bhived lesson {code(lesson.id)}", *listed, NOTICE, OPEN, note, CLOSE])
