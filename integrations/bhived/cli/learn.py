"""`bhived learn`."""

from __future__ import annotations

from argparse import Namespace, _SubParsersAction
from collections import Counter
from typing import TYPE_CHECKING, Any

import bhived
from bhived_results.text import one_line

from .hive_options import add_json_option
from .output import print_json, say

if TYPE_CHECKING:
    from bhived.coding_agents.history.lessons import History

_ABOUT = "Learn from the transcripts that Claude Code, Codex, Gemini CLI and Copilot keep. They are only read."


def register(commands: _SubParsersAction[Any]) -> None:
    learn = commands.add_parser("learn", help=_ABOUT, description=_ABOUT)
    learn.set_defaults(run=_learn)
    learn.add_argument("paths", nargs="*", metavar="PATH", help="transcripts or folders (default: each host's own)")
    learn.add_argument("--dry-run", action="store_true", help="say what they would teach, and store nothing")
    add_json_option(learn)


def _learn(args: Namespace) -> None:
    import logging
    from pathlib import Path
    from tempfile import TemporaryDirectory

    try:
        from bhived.coding_agents.history.lessons import History
    except ModuleNotFoundError as error:
        raise bhived.ConfigurationError.missing_extra(error) from None

    if missing := [path for path in args.paths if not Path(path).expanduser().exists()]:
        raise bhived.InvalidArgumentError(f"there is no file or folder {missing[0]}")
    logging.getLogger("bhived_server").setLevel(logging.ERROR)
    with TemporaryDirectory() as trial, History(f"sqlite:///{trial}/trial.db" if args.dry_run else None) as history:
        problems, skipped = _read_all(history, args.paths)
    projects = {
        name: {"conversations": counts["conversations"], "fixes": counts["fixes"]}
        | {"lessons": [{"id": each.id, "title": each.title} for each in history.lessons[name]]}
        for name, counts in sorted(history.counts.items())
    }
    if args.json:
        return print_json({"projects": projects, "skipped": skipped, "problems": problems})
    for name, counts in sorted(history.counts.items()):
        lessons = history.lessons[name]
        found = f"{counts['conversations']} conversations, {counts['fixes']} fixes, {len(lessons)} new lessons"
        print(one_line(f"{name}: {found}"), *(one_line(each.title) for each in lessons), sep="\n  ")
    for reason, count in skipped.items():
        print(f"Skipped {count} conversations: {reason}.")
    for problem in problems:
        say(one_line(problem))
    if not (projects or skipped):
        return print("There are no transcripts to read.")
    return print("Nothing was stored." if args.dry_run else "A fix that was seen only once is in `bhived drafts`.")


def _read_all(history: History, paths: list[str]) -> tuple[list[str], Counter[str]]:
    from rich.console import Console
    from rich.progress import Progress

    from bhived.coding_agents.history import conversations
    from bhived.coding_agents.history.moments import moments_of_each

    problems, skipped, unread = list[str](), Counter[str](), []
    for transcript in conversations(paths, problems.append):
        if history.has_read(transcript):
            skipped["they were read before"] += 1
        elif not transcript.folder:
            problems.append(f"{transcript.path}: it does not say in which folder it ran")
        elif history.learns_from(transcript):
            unread.append(transcript)
        else:
            skipped["learning is off for their project"] += 1
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Reading transcripts", total=sum(each.size for each in unread))
        for transcript, moments in zip(unread, moments_of_each(unread, problems.append), strict=True):
            history.learn(transcript, moments)
            progress.advance(task, transcript.size)
    return problems, skipped
