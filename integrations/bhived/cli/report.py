"""`bhived report`."""

from __future__ import annotations

from argparse import Namespace, _SubParsersAction
from collections.abc import Sequence
from datetime import date
from typing import Any

import bhived
from bhived_results.text import one_line

from .client_options import add_command, add_project_filter, open_client, project_filter
from .output import print_json, print_table, say

_HEADINGS = {"own": "Your hive", "private": "Your private hive", "repository": "This repository's lessons"}
_BARS = "·▁▂▃▄▅▆▇█"
_WIDEST_PLOT = 60


def register(commands: _SubParsersAction[Any]) -> None:
    report = add_command(commands, "report", _report, "Show what the lessons have done, for each project.")
    report.add_argument("--days", type=int, default=30, metavar="N", help="how far back to count (default: 30)")
    add_project_filter(report)


def _report(args: Namespace) -> None:
    reports = {}
    with open_client(args) as client:
        sources = [each for each in client.operations.sources() if each.config.may_be_own and each.origin != "upstream"]
        if not sources:
            raise bhived.InvalidArgumentError("a report needs a hive of your own")
        for source in sources:
            try:
                report = bhived.BhivedClient.around(source).get_report(days=args.days, project=project_filter(args))
                reports[source.origin] = report.to_dict()
            except bhived.BhivedError as error:
                if not reports and source is sources[-1]:
                    raise
                say(one_line(f"{_HEADINGS[source.origin]}: {error}"))
    if args.json:
        return print_json(reports)
    for number, (origin, each) in enumerate(reports.items()):
        print("\n" * bool(number) + f"{_HEADINGS[origin]}, since {each['since']}\n")
        _print_counts(each["projects"])
        _print_lists(each)
    return None


def _print_counts(projects: Sequence[dict[str, Any]]) -> None:
    if not projects:
        return print("No agent has searched it.")
    names = ("failures", "failures_answered", "worked", "failed", "learned", "prompts", "prompts_answered")
    headers = ("FAILURES", "GOT A LESSON", "WORKED", "DID NOT", "LEARNED", "PROMPTS", "GOT A LESSON", "PROJECT")
    return print_table(headers, [[*(each[name] for name in names), each["name"] or "(none)"] for each in projects])


def _print_lists(report: dict[str, Any]) -> None:
    lists = {
        "Learned": [f"{each['id']}  {each['title']} (seen {each['times_seen']} times)" for each in report["learned"]],
        "Gone stale, for `bhived review`": [
            f"{each['id']}  {each['title']} (worked {each['worked_count']} times, failed {each['failed_count']})"
            for each in report["failing"]
        ],
        "Failures that recur without a lesson": [
            f"{each['times']} times  {each['line']}" + " (see `bhived drafts`)" * bool(each.get("draft_id"))
            for each in report["recurring"]
        ],
        "Failures a day, before and after | their lesson": [_plot(each, report["since"]) for each in report["trends"]],
    }
    for heading, lines in lists.items():
        if lines:
            print(f"\n{heading}:", *map(one_line, lines), sep="\n  ")


def _plot(trend: dict[str, Any], since: str) -> str:
    """Over a long period, one bar stands for several days."""
    times, lesson = trend["times"], trend["memory"]
    born = max((date.fromisoformat(lesson["created_at"][:10]) - date.fromisoformat(since)).days, 0)
    step = -(-len(times) // _WIDEST_PLOT)
    sides = [[sum(side[at : at + step]) for at in range(0, len(side), step)] for side in (times[:born], times[born:])]
    highest = max(sides[0] + sides[1]) or 1
    before, after = ("".join(_BARS[-(-count * (len(_BARS) - 1) // highest)] for count in side) for side in sides)
    return f"{before}|{after} {sum(times[:born])} before that day, {sum(times[born:])} since: {lesson['title']}"
