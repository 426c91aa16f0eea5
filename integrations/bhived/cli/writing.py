"""`bhived write`, `edit`, `attach`, `feedback`, `archive` and `restore`."""

from __future__ import annotations

from argparse import Namespace, _SubParsersAction
from pathlib import Path
from typing import Any, get_args

import bhived
from bhived_results.text import one_line
from bhived_spec import LIMITS, LessonType, Verdict, WriteAction

from .client_options import add_command, add_id, open_client, or_standard_input, plain
from .output import print_done


def register(commands: _SubParsersAction[Any]) -> None:
    write = add_command(commands, "write", _write, "Save a lesson. With a personal key it is public for good.")
    write.add_argument("text", metavar="TEXT", help="the lesson; - reads standard input")
    write.add_argument("--title", required=True, help="a one-line summary")
    write.add_argument("--type", choices=get_args(LessonType), help="default: instruction")
    write.add_argument("--query-id", metavar="ID", help="the search that this lesson answers")
    write.add_argument("--supersedes", metavar="ID", help="your own earlier lesson that this one replaces")
    write.add_argument("--action", choices=get_args(WriteAction), help="update edits that lesson in place")
    write.add_argument("--private-only", action="store_true", help="refuse unless the lesson stays private")
    write.add_argument(
        "--failure", metavar="FILE", help="the output of the failure that it fixes; - reads standard input"
    )
    write.add_argument("--only-here", action="store_true", help="it holds only in the project of this folder")

    edit = add_id(add_command(commands, "edit", _edit, "Change a lesson in place. Its earlier version is kept."))
    edit.add_argument("--title", help="the new title")
    edit.add_argument("--text", help="the new text; - reads standard input")
    edit.add_argument("--type", choices=get_args(LessonType), help="the new type")
    edit.add_argument("--keep-votes", action="store_true", help="for an admin who only mends a typo")

    about_attach = "Keep a failure with the lesson that fixes it, so that it finds that lesson next time."
    attach = add_id(add_command(commands, "attach", _attach, about_attach))
    what = attach.add_mutually_exclusive_group()
    what.add_argument("failure", nargs="?", default="-", metavar="FILE", help="its output (default: standard input)")
    what.add_argument("--clear", action="store_true", help="delete the failures that the lesson keeps")

    feedback = add_id(add_command(commands, "feedback", _feedback, "Say that a lesson worked, or is wrong."))
    feedback.add_argument("verdict", choices=get_args(Verdict), help="it replaces your earlier vote")
    feedback.add_argument("reason", nargs="*", metavar="REASON", help="why, or where; - reads standard input")

    add_id(add_command(commands, "archive", _archive, "Take a lesson out of search."))
    add_id(add_command(commands, "restore", _restore, "Put an archived lesson back into search."))


def _write(args: Namespace) -> None:
    if args.text == args.failure == "-":
        raise bhived.InvalidArgumentError("standard input can hold the text or the failure, not both")
    with open_client(args, create_hive=True, private_only=args.private_only) as client:
        write = getattr(client, f"write_{args.type or 'instruction'}")
        text = or_standard_input(args.text)
        links = {"query_id": args.query_id, "supersedes_id": args.supersedes, "action": args.action}
        failures = None if args.failure is None else [_failure(args.failure, client)]
        result = write(text, args.title, failures=failures, only_here=args.only_here or None, **links)
    print_done(result.to_markdown(), plain(result), args.json)


def _attach(args: Namespace) -> None:
    with open_client(args) as client:
        if args.clear:
            return print_status(client.detach_failures(args.id), args, ", and keeps no failures")
        lesson = client.attach_failure(args.id, _failure(args.failure, client))
    return print_status(lesson, args, f", and keeps the failure “{lesson.failures[-1]}”")


def _failure(file: str, client: bhived.BhivedClient) -> dict[str, Any]:
    from bhived.failures import pasted_failure

    if not client.config.may_be_own:
        raise bhived.InvalidArgumentError("a failure is kept only in a hive of your own")
    output = or_standard_input(file, "replace") if file == "-" else Path(file).read_text("utf-8-sig", "replace")
    if failure := pasted_failure(output):
        return failure.fields(LIMITS["served_failure_lines"])
    raise bhived.InvalidArgumentError("the failure has no line to search with; give what the command printed")


def _edit(args: Namespace) -> None:
    if args.title is args.text is args.type is None:
        raise bhived.InvalidArgumentError("say what to change, with --title, --text or --type")
    with open_client(args) as client:
        text = args.text and or_standard_input(args.text)
        lesson = client.edit(args.id, title=args.title, text=text, type=args.type, keep_votes=args.keep_votes)
    if lesson.edits_id:
        sentence = f"The edit waits for review as {lesson.id}. Until then, {lesson.edits_id} stays as it was."
        print_done(one_line(sentence), plain(lesson), args.json)
    else:
        print_status(lesson, args, f", at version {lesson.version_count}")


def _feedback(args: Namespace) -> None:
    with open_client(args) as client:
        lesson = client.give_feedback(args.id, args.verdict, reason=or_standard_input(" ".join(args.reason)))
    print_status(lesson, args, f" ({lesson.corroboration_count} say worked, {lesson.contradiction_count} say wrong)")


def _archive(args: Namespace) -> None:
    with open_client(args) as client:
        print_status(client.archive(args.id), args)


def _restore(args: Namespace) -> None:
    with open_client(args) as client:
        print_status(client.restore(args.id), args)


def print_status(lesson: bhived.StoredLesson, args: Namespace, detail: str = "") -> None:
    status = "waiting for review" if lesson.status == "waiting" else lesson.status
    print_done(one_line(f"{lesson.id} is {status}{detail}: {lesson.title}"), plain(lesson), args.json)
