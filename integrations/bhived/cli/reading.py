"""`bhived query`, `list` and `show`."""

from __future__ import annotations

from argparse import Namespace, _SubParsersAction
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, get_args

import bhived
from bhived_results.text import one_line
from bhived_spec import MemoryFilter, MemoryOrder, MemoryStatus, MemoryType, Scope

from .client_options import (
    add_command,
    add_id,
    add_paging,
    add_project_filter,
    hint_at_other_teams,
    open_client,
    or_standard_input,
    plain,
    project_filter,
)
from .output import print_facts, print_json, print_table, print_text, say

if TYPE_CHECKING:
    from bhived_results.hits import Note


def register(commands: _SubParsersAction[Any]) -> None:
    query = add_command(commands, "query", _query, "Search the lessons.")
    query.add_argument("query", nargs="+", metavar="TEXT", help="an error or a question; - reads standard input")
    query.add_argument("--context", metavar="TEXT", help="your stack and versions")
    query.add_argument("--top-k", type=int, default=5, metavar="N", help="most lessons per tier (default: 5)")
    query.add_argument("--scope", choices=get_args(Scope), help="search only part of what the key can read")

    listing = add_command(commands, "list", _list, "List lessons, newest first.")
    listing.add_argument("--status", choices=get_args(MemoryStatus), help="only lessons with this status")
    listing.add_argument("--type", choices=get_args(MemoryType), help="only lessons of this type")
    listing.add_argument("--author", metavar="NAME", help="only lessons that this author wrote")
    listing.add_argument("--only", choices=get_args(MemoryFilter), help="those called wrong, or never found")
    listing.add_argument("--sort", choices=get_args(MemoryOrder), help="what comes first")
    add_project_filter(listing)
    add_paging(listing)

    show = add_id(add_command(commands, "show", _show, "Print one lesson in full, with its author and votes."))
    show.add_argument("--versions", action="store_true", help="print its earlier versions too")


def _query(args: Namespace) -> None:
    with open_client(args) as client:
        text = or_standard_input(" ".join(args.query), errors="replace")  # A log with a stray byte is still a query.
        result = client.query(text, context=args.context, top_k=args.top_k, scope=args.scope)
        if result.is_empty:
            hint_at_other_teams(client.config)
    if args.json:
        kinds = ("lessons", "warnings", "disputed", "failed_approaches", "capabilities")
        found = {kind: [plain(hit) for hit in getattr(result, kind)] for kind in kinds}
        return print_json({"query_id": result.query_id, **found, "lacks_upstream": result.lacks_upstream})
    for note in sorted(result.notes(), key=lambda note: (note.origin == "upstream", -_score(note))):
        _print_note(note)
    for failed in result.failed_approaches:
        print(one_line(f"[failed approach] {failed.title}: {failed.text}"), end="\n\n")
    if not (result.notes() or result.failed_approaches):
        print("No lessons matched.")
    return print(one_line(f"query_id: {result.query_id}"))


def _score(note: Note) -> float:
    return note.score if isinstance(note, bhived.Lesson) else note.confidence


def _print_note(note: Note) -> None:
    from bhived_results.rendering.entry import facts, source

    print(f"{_score(note):.2f} [{facts(note, source(note))}]", one_line(note.title), sep="\n  ")
    print_text(note.passage or note.text, indent="    ")
    print(one_line(f"(An excerpt. For all of it: bhived show {note.id})") + "\n" if note.passage else "")


def _list(args: Namespace) -> None:
    filters = {name: getattr(args, name) for name in ("status", "type", "author", "only", "sort", "limit", "offset")}
    with open_client(args) as client:
        page = client.list_lessons(**filters, project=project_filter(args))
        if args.json:
            print_json({"lessons": [plain(lesson) for lesson in page.lessons], "total": page.total})
        else:
            print_lessons(page.lessons)
            say(f"{len(page.lessons)} of {page.total} lessons")
        if not args.public and all(lesson.team == "(public)" for lesson in page.lessons):  # The team has none.
            hint_at_other_teams(client.config)


def print_lessons(lessons: Sequence[bhived.StoredLesson]) -> None:
    rows = [
        (each.id, each.type, each.status, each.created_at[:10], each.author, _votes(each), each.title)
        for each in lessons
    ]
    if rows:
        print_table(("ID", "TYPE", "STATUS", "WRITTEN", "AUTHOR", "VOTES", "TITLE"), rows)


def _votes(lesson: bhived.StoredLesson) -> str:
    return f"+{lesson.corroboration_count} -{lesson.contradiction_count}"


def _show(args: Namespace) -> None:
    with open_client(args) as client:
        lesson = client.get_lesson(args.id)
    if args.json:
        return print_json({**lesson.raw, **plain(lesson)})
    print_facts([("title", lesson.title), ("id", lesson.id), *(fact for fact in lesson.facts.items() if fact[1])])
    print_text(f"\n{lesson.text}")
    if lesson.failures:
        print("\nFailures that it fixes:", *map(one_line, lesson.failures), sep="\n  ")
    if lesson.votes:
        print("\nVotes:")
    for vote in lesson.votes:
        remarks = ("" if vote.counts else " (no longer counts)") + (f": {vote.reason}" if vote.reason else "")
        print(" ", one_line(f"{vote.created_at[:10]} {vote.author} says {vote.verdict}{remarks}"))
    for number, version in reversed(list(enumerate(lesson.earlier_versions if args.versions else (), 1))):
        about = ", ".join(filter(None, [version.updated_at[:10], version.edited_by, version.type]))
        print(f"\nVersion {number}", one_line(f"({about}): {version.title}"))
        print_text(version.text, indent="    ")
    return None
