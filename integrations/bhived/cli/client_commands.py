"""The commands that talk to a hive, hosted or not, through the client."""

from __future__ import annotations

import sys
import textwrap
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any, get_args

import bhived
from bhived._core.text import one_line, printable
from bhived_spec import LessonType, MemoryStatus, MemoryType, Scope, WriteAction

from .output import print_json, print_table, print_text


def register(commands: _SubParsersAction[Any]) -> None:
    query = add_command(commands, "query", _query, "Search the lessons.")
    query.add_argument("query", nargs="+", metavar="TEXT", help="an error or a question; - reads standard input")
    query.add_argument("--context", metavar="TEXT", help="your stack and versions")
    query.add_argument("--top-k", type=int, default=5, metavar="N", help="most lessons per tier (default: 5)")
    query.add_argument("--scope", choices=get_args(Scope), help="search only part of what the key can read")

    write = add_command(commands, "write", _write, "Save a lesson. With a personal key it is public for good.")
    write.add_argument("text", metavar="TEXT", help="the lesson; - reads standard input")
    write.add_argument("--title", required=True, help="a one-line summary")
    write.add_argument("--type", choices=get_args(LessonType), default="instruction", help="default: instruction")
    write.add_argument("--query-id", metavar="ID", help="the search that this lesson answers")
    write.add_argument("--supersedes", metavar="ID", help="your own earlier lesson that this one replaces")
    write.add_argument("--action", choices=get_args(WriteAction), help="update edits that lesson in place")
    write.add_argument("--private-only", action="store_true", help="refuse unless the lesson stays private")

    listing = add_command(commands, "list", _list, "List lessons, newest first.")
    listing.add_argument("--status", choices=get_args(MemoryStatus), help="only lessons with this status")
    listing.add_argument("--type", choices=get_args(MemoryType), help="only lessons of this type")
    listing.add_argument("--limit", type=int, metavar="N", help="the size of the page")
    listing.add_argument("--offset", type=int, metavar="N", help="how many lessons to pass over")

    for name, action, about in [
        ("show", _show, "Print one lesson in full."),
        ("archive", _archive, "Take a lesson out of search."),
        ("restore", _restore, "Put an archived lesson back into search."),
    ]:
        add_command(commands, name, action, about).add_argument("id", metavar="ID", help="the lesson's id")


def add_command(
    commands: _SubParsersAction[Any], name: str, action: Callable[[Namespace], int | None], about: str
) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(name, help=about, description=about)
    parser.set_defaults(run=action)
    parser.add_argument("--url", "--db", metavar="URL", help="a server or a database (default: BHIVED_API_URL)")
    parser.add_argument("--json", action="store_true", help="print JSON, for scripts")
    return parser


def open_client(args: Namespace, *, create_hive: bool = False, **settings: Any) -> bhived.BhivedClient:
    config = bhived.BhivedConfig.resolve(api_url=args.url, **settings)
    return bhived.BhivedClient(config=replace(config, create_hive=create_hive), user_agent="cli")


def _query(args: Namespace) -> None:
    with open_client(args) as client:
        text = _or_standard_input(" ".join(args.query))
        result = client.query(text, context=args.context, top_k=args.top_k, scope=args.scope)
    if args.json:
        kinds = ("lessons", "warnings", "disputed", "failed_approaches", "capabilities")
        found = {kind: [_plain(item) for item in getattr(result, kind)] for kind in kinds}
        return print_json({"query_id": result.query_id, **found})
    hits: list[tuple[float, str, bhived.Lesson | bhived.LessonWarning]]
    hits = [(each.score, each.type + ", disputed" * each.is_contested, each) for each in result.lessons]
    hits += [(each.confidence, "mistake", each) for each in result.warnings]
    for score, kind, hit in sorted(hits, key=lambda row: -row[0]):
        print(one_line(f"{score:.2f} [{kind}, {hit.tier}, {hit.id}]"), one_line(hit.title), sep="\n  ")
        print(textwrap.indent(printable(hit.text), "    "), end="\n\n")
    for failed in result.failed_approaches:
        print(one_line(f"[failed approach] {failed.title}: {failed.text}"), end="\n\n")
    if not (hits or result.failed_approaches):
        print("No lessons matched.")
    return print(one_line(f"query_id: {result.query_id}"))


def _write(args: Namespace) -> None:
    with open_client(args, create_hive=True, private_only=args.private_only) as client:
        write = getattr(client, f"write_{args.type}")
        text = _or_standard_input(args.text)
        result = write(text, args.title, query_id=args.query_id, supersedes_id=args.supersedes, action=args.action)
    if args.json:
        return print_json(_plain(result))
    return print_text(result.to_markdown())


def _list(args: Namespace) -> None:
    with open_client(args) as client:
        page = client.list_lessons(status=args.status, type=args.type, limit=args.limit, offset=args.offset)
    if args.json:
        return print_json({"lessons": [_plain(lesson) for lesson in page.lessons], "total": page.total})
    rows = [(each.id, each.type, each.status, each.created_at[:10], each.title) for each in page.lessons]
    if rows:
        print_table(("ID", "TYPE", "STATUS", "WRITTEN", "TITLE"), rows)
    return print(f"{len(rows)} of {page.total} lessons", file=sys.stderr)


def _show(args: Namespace) -> None:
    with open_client(args) as client:
        lesson = client.get_lesson(args.id)
    if args.json:
        return print_json({**lesson.raw, **_plain(lesson)})
    facts = [(name, value) for name, value in _plain(lesson).items() if value and name not in ("title", "text")]
    print_table(("title", lesson.title), facts)
    return print_text(f"\n{lesson.text}")


def _archive(args: Namespace) -> None:
    with open_client(args) as client:
        _print_status(client.archive(args.id), args)


def _restore(args: Namespace) -> None:
    with open_client(args) as client:
        _print_status(client.restore(args.id), args)


def _print_status(lesson: bhived.StoredLesson, args: Namespace) -> None:
    if args.json:
        return print_json(_plain(lesson))
    return print(one_line(f"{lesson.id} is {lesson.status}: {lesson.title}"))


def _or_standard_input(text: str) -> str:
    if text != "-":
        return text
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").replace("\r\n", "\n").strip()
    except UnicodeDecodeError:
        raise bhived.InvalidArgumentError("standard input is not UTF-8") from None


def _plain(result: Any) -> dict[str, Any]:
    return {name: value for name, value in asdict(result).items() if name != "raw"}
