"""`bhived share`."""

from __future__ import annotations

from argparse import Namespace, _SubParsersAction
from typing import Any

from bhived_results.text import one_line

from .client_options import add_command, add_id, open_client, plain
from .output import print_done


def register(commands: _SubParsersAction[Any]) -> None:
    share = add_id(add_command(commands, "share", _share, "Pass a lesson on, to this repository or to your team."))
    share.add_argument(
        "--to",
        choices=("repository", "team"),
        default="repository",
        help="a file in .bhived/lessons/ for you to commit, or your team's hive (default: %(default)s)",
    )


def _share(args: Namespace) -> None:
    from pathlib import Path

    from bhived.coding_agents.sharing import share_in_repository, share_with_team
    from bhived_project import Project

    with open_client(args) as client:
        # Without the repository, whose copy of a lesson that was shared before may be out of date.
        lesson = client.around(client.operations.without("repository")).get_lesson(args.id)
        if args.to == "team":
            result = share_with_team(client, lesson)
            return print_done(result.to_markdown(), plain(result), args.json)
        path, replaced = share_in_repository(lesson, Project(Path.cwd()), client.config)
    sentence = one_line(f"Wrote {path}. Commit it, and everyone who has the repository gets this lesson.")
    sentence += f"\nReplaced with placeholders: {', '.join(replaced)}." if replaced else ""
    return print_done(sentence, {"path": str(path), "replaced": replaced}, args.json)
