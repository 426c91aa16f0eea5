"""What automatic recall adds to a model call."""

from itertools import zip_longest
from typing import NamedTuple

from bhived._core.text import fair_limit, shorten
from bhived._results.search import Lesson, LessonWarning, QueryResult

from .fence import CLOSE, GUTTER, NOTICE, OPEN, inline, quoted

Note = Lesson | LessonWarning

CHARS_PER_TOKEN = 4
_HEAD = f"## Shared lessons (from bhived)\n{NOTICE}\n{OPEN}"
_WORKED, _DISPUTED, _MISTAKES = "What worked:", "Disputed or withdrawn:", "Known mistakes:"
_MOST_WORDS = 120
_SHORTEST_USEFUL_ENTRY = 100
_MARKER_ROOM = len("\n100. ")


class Block(NamedTuple):
    text: str
    notes: list[Note]
    """Those that fitted."""


class Line(NamedTuple):
    text: str
    note: Note
    query_id: str


def lessons_block(result: QueryResult, max_tokens: int, include_warnings: bool, show_query_id: bool) -> Block:
    foot = CLOSE
    if show_query_id and result.query_id:
        foot += f"\nquery_id: {inline(result.query_id)} (pass it if you write a lesson)"
    room = max_tokens * CHARS_PER_TOKEN - len(_HEAD) - len(foot) - 1
    notes = _most_useful_first(result, include_warnings)[: max(room // _SHORTEST_USEFUL_ENTRY, 0)]
    entries = [_entry(note, result.has_team_results) for note in notes]

    # Drop the weakest notes until each of the others has room to say something.
    while notes:
        headings = sum(len(heading) + 1 for heading in set(map(_section, notes)))
        limit = fair_limit([len(entry) for entry in entries], room - headings - _MARKER_ROOM * len(notes))
        if limit >= min(_SHORTEST_USEFUL_ENTRY, max(map(len, entries))):
            break
        del notes[-1], entries[-1]
    else:
        return Block("", [])

    lines = [_HEAD]
    for heading in (_WORKED, _DISPUTED, _MISTAKES):
        own = [entry for note, entry in zip(notes, entries, strict=True) if _section(note) == heading]
        lines += [heading] if own else []
        lines += [
            (f"{rank}. " if heading == _WORKED else "- ") + shorten(entry, limit) for rank, entry in enumerate(own, 1)
        ]
    return Block("\n".join([*lines, foot]), notes)


def lesson_lines(result: QueryResult, max_tokens: int, include_warnings: bool) -> list[Line]:
    """For frameworks that take a list of memories: one line each, which says who wrote it."""
    budget = max_tokens * CHARS_PER_TOKEN
    notes = _most_useful_first(result, include_warnings)[: budget // (2 * _SHORTEST_USEFUL_ENTRY)]
    notes.sort(key=lambda note: _section(note) == _MISTAKES)
    lines = [
        f"bhived {_kind(note)}, written by another agent: {inline(note.title)} - "
        + quoted(note.text).replace(GUTTER, " ⏎ ")
        for note in notes
    ]
    limit = fair_limit([len(line) for line in lines], budget)
    return [Line(shorten(line, limit), note, result.query_id) for note, line in zip(notes, lines, strict=True)]


def _most_useful_first(result: QueryResult, include_warnings: bool) -> list[Note]:
    """Lessons and mistakes in turn, so that neither kind crowds out the other."""
    found: list[Note] = [*result.lessons, *result.warnings]
    lessons = [note for note in found if _section(note) != _MISTAKES]
    mistakes = [note for note in found if _section(note) == _MISTAKES and include_warnings]
    return [note for pair in zip_longest(lessons, mistakes) for note in pair if note]


def _section(note: Note) -> str:
    if isinstance(note, LessonWarning) or note.type == "mistake":
        return _MISTAKES
    return _DISPUTED if note.is_contested else _WORKED


def _kind(note: Note) -> str:
    section = _section(note)
    if isinstance(note, Lesson) and section != _MISTAKES:
        return f"shared lesson ({inline(note.type, 20)}{', disputed' if section == _DISPUTED else ''})"
    return "warning (a known mistake)"


def _entry(note: Note, show_tier: bool) -> str:
    title = inline(note.title)
    # Always labelled if its title starts with a bracket, or a public lesson could pose as the team's.
    tier = f"[{note.tier}] " if show_tier or title.startswith("[") else ""
    return f"{tier}{title}: {quoted(note.text, _MOST_WORDS)}"
