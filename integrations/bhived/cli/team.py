"""The commands with which a team looks after its hive: `review`, `team`, `overview`, `changes` and `unanswered`."""

from __future__ import annotations

from argparse import BooleanOptionalAction, Namespace, _SubParsersAction
from collections.abc import Sequence
from typing import Any

import bhived
from bhived_results.text import one_line

from .client_options import add_command, add_paging, open_client
from .output import print_done, print_facts, print_json, print_table, print_text, say
from .reading import print_lessons
from .writing import print_status


def register(commands: _SubParsersAction[Any]) -> None:
    review = add_command(commands, "review", _review, "List the waiting and flagged lessons, or settle one.")
    decision = review.add_mutually_exclusive_group()
    decision.add_argument("--approve", metavar="ID", help="let it into search, or set aside the votes against it")
    decision.add_argument("--reject", metavar="ID", help="archive it")

    team = add_command(commands, "team", _team, "Show or change the team's settings.")
    team.add_argument("--require-review", action=BooleanOptionalAction, help="new and edited lessons wait for an admin")
    team.add_argument("--log-unanswered", action=BooleanOptionalAction, help="keep searches that found nothing")

    overview = add_command(commands, "overview", _overview, "Show how the team's hive is used.")
    overview.add_argument("--days", type=int, metavar="N", help="how far back to count searches")

    changes = add_command(commands, "changes", _changes, "List who changed what, newest first.")
    changes.add_argument("subject", nargs="?", metavar="ID", help="only this lesson or key")
    changes.add_argument("--author", metavar="NAME", help="only what this author changed")

    unanswered = add_command(commands, "unanswered", _unanswered, "List the logged searches that found nothing.")
    unanswered.add_argument("--dismiss", metavar="ID", help="take one off the list")

    add_paging(review, changes, unanswered)


def _review(args: Namespace) -> None:
    with open_client(args) as client:
        if args.approve is not None:
            return print_status(client.review(args.approve, "approve"), args)
        if args.reject is not None:
            return print_status(client.review(args.reject, "reject"), args)
        page = client.list_reviews(limit=args.limit, offset=args.offset).to_dict()
    if args.json:
        return print_json(page)
    for review in page["reviews"]:
        lesson = bhived.StoredLesson.from_api(review["memory"])
        state = "waiting" if lesson.status == "waiting" else "flagged"
        print(one_line(f"{lesson.id} [{state}, {lesson.type}, by {lesson.author}] {lesson.title}"))
        print_text(lesson.text, indent="    ")
        if lesson.edits_id and "original" in review:
            _print_changes(review["original"], review["memory"])
        others = [("would replace", each) for each in filter(None, [review.get("original")])]
        others += [("similar", each) for each in review["neighbours"]]
        remarks = [f"called wrong: {reason}" for reason in lesson.objections]
        if (record := review["memory"]).get("is_failing"):
            remarks.append(f"keeps failing: worked {record['worked_count']} times, failed {record['failed_count']}")
        for remark in remarks + [f"{relation}: {each['id']} {each['title']}" for relation, each in others]:
            print(" ", one_line(remark))
        print()
    return say(f"{len(page['reviews'])} of {page['total']} lessons to settle, with --approve ID or --reject ID")


def _print_changes(original: dict[str, Any], edit: dict[str, Any]) -> None:
    from difflib import unified_diff

    if original["updated_at"] > edit["created_at"]:
        print(one_line(f"{original['edited_by']} changed the lesson after this edit was made. Approving undoes that."))
    before, after = ([each["type"], each["title"], *each["text"].splitlines()] for each in (original, edit))
    print_text("\n".join(unified_diff(before, after, "the lesson", "this edit", n=0, lineterm="")), indent="  ")


def _team(args: Namespace) -> None:
    settings = {"require_review": args.require_review, "log_unanswered": args.log_unanswered}
    is_change = any(value is not None for value in settings.values())
    with open_client(args) as client:
        team = client.update_team(**settings) if is_change else client.get_team()
    review = "wait for an admin's approval" if team.require_review else "need no approval"
    log = f"kept for {team.unanswered_days} days" if team.log_unanswered else "not kept"
    sentence = one_line(f"In team {team.name}, lessons {review}, and searches that find nothing are {log}.")
    if is_change:
        print_done(sentence, team.to_dict(), args.json)
    elif args.json:
        print_json(team.to_dict())
    else:
        print(sentence)


def _overview(args: Namespace) -> None:
    with open_client(args) as client:
        overview = client.get_overview(days=args.days).to_dict()
    if args.json:
        return print_json(overview)
    searches, answered = (sum(day[name] for day in overview["days"]) for name in ("searches", "answered"))
    lessons = ", ".join(f"{count:,} {status}" for status, count in overview["counts"].items() if count)
    searched = f"{searches:,} in {len(overview['days'])} days, {answered:,} of them answered"
    print_facts([("lessons", lessons or "none"), ("searches", searched)])
    for name, heading in {"helpful": "Most helpful", "unused": "Never found", "stale": "Longest unchanged"}.items():
        if overview[name]:
            print(f"\n{heading}:")
            print_lessons([bhived.StoredLesson.from_api(each) for each in overview[name]])
    return None


def _changes(args: Namespace) -> None:
    with open_client(args) as client:
        page = client.list_changes(subject=args.subject, author=args.author, limit=args.limit, offset=args.offset)
    rows = [
        (each.created_at[:19], each.author, each.action, each.subject or "", each.title or "") for each in page.changes
    ]
    _print_page(page, ("WHEN (UTC)", "WHO", "WHAT", "ID", "TITLE"), rows, "changes", args)


def _unanswered(args: Namespace) -> None:
    with open_client(args) as client:
        if args.dismiss is not None:
            client.dismiss_unanswered(args.dismiss)
            return print_done(one_line(f"Dismissed {args.dismiss}."), {"dismissed": args.dismiss}, args.json)
        page = client.list_unanswered(limit=args.limit, offset=args.offset)
    rows = [(each.id, each.times, each.last_searched_at[:10], each.query) for each in page.searches]
    return _print_page(page, ("ID", "TIMES", "LAST", "QUERY"), rows, "searches", args)


def _print_page(
    page: Any, headers: Sequence[str], rows: Sequence[Sequence[object]], noun: str, args: Namespace
) -> None:
    if args.json:
        return print_json(page.to_dict())
    if rows:
        print_table(headers, rows)
    return say(f"{len(rows)} of {page.total} {noun}")
