"""`bhived drafts`."""

from __future__ import annotations

from argparse import Namespace, _SubParsersAction
from typing import Any

import bhived
from bhived_results.text import one_line

from .client_options import add_command, add_paging, add_project_filter, open_client, or_standard_input, project_filter
from .output import print_done, print_json, print_text, say


def register(commands: _SubParsersAction[Any]) -> None:
    drafts = add_command(commands, "drafts", _drafts, "List the fixes that are no lessons yet, or decide on one.")
    decision = drafts.add_mutually_exclusive_group()
    decision.add_argument("--approve", metavar="ID", help="make it a lesson now")
    decision.add_argument("--dismiss", metavar="ID", help="drop it, so that it does not come back")
    drafts.add_argument("--title", help="with --approve, a better title")
    drafts.add_argument("--text", help="with --approve, a better text; - reads standard input")
    add_project_filter(drafts)
    add_paging(drafts)


def _drafts(args: Namespace) -> None:
    if args.approve is None and (args.title or args.text):
        raise bhived.InvalidArgumentError("--title and --text go with --approve ID")
    with open_client(args, private=True) as client:
        if args.approve is not None:
            text = args.text and or_standard_input(args.text)
            draft = client.review_draft(args.approve, "approve", title=args.title, text=text)
            return print_done(one_line(f"{draft.lesson_id} is a lesson now: {draft.title}"), draft.to_dict(), args.json)
        if args.dismiss is not None:
            draft = client.review_draft(args.dismiss, "reject")
            return print_done(one_line(f"Dismissed: {draft.title}"), draft.to_dict(), args.json)
        page = client.list_drafts(project=project_filter(args), limit=args.limit, offset=args.offset)
    if args.json:
        return print_json(page.to_dict())
    for draft in page.drafts:
        seen = "once" if draft.times_seen == 1 else f"{draft.times_seen} times"
        print(
            one_line(f"{draft.id} [{draft.project_name}, seen {seen}, last on {draft.last_seen_at[:10]}] {draft.title}")
        )
        print_text(draft.text, indent="    ")
        if draft.risk:
            print(" ", one_line(f"It {draft.risk}, so it is not shown to agents until you approve it."))
        print()
    return say(f"{len(page.drafts)} of {page.total} drafts" + ", for --approve ID or --dismiss ID" * bool(page.total))
