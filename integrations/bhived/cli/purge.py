"""`bhived purge`."""

from __future__ import annotations

from argparse import Namespace, _SubParsersAction
from typing import Any

from bhived.cli.hive_options import add_command, add_json_option, add_team_options, chosen_team, open_database, report


def register(commands: _SubParsersAction[Any]) -> None:
    purge = add_command(commands, "purge", _purge, "Erase a lesson with its earlier versions, or a draft, for good.")
    purge.add_argument("id", metavar="ID", help="the id of the lesson or the draft")
    add_team_options(purge, "the lesson's team, if several have this id")
    add_json_option(purge)


def _purge(args: Namespace) -> None:
    from bhived.coding_agents.conversations import forget_lesson
    from bhived_server.lessons.removal import purge

    forget_lesson(args.id)
    with open_database(args) as database:
        purge(database, args.id, chosen_team(args) if args.team or args.public else None)
    is_postgres = database.name.startswith("postgresql:")
    copies = "backups, exports and write-ahead logs" if is_postgres else "backups and exports"
    report(args, {"purged": args.id}, f"Purged {args.id}. It stays in earlier {copies}.")
