"""`bhived import` and `bhived export`."""

from __future__ import annotations

import json
import sys
from argparse import Namespace, _SubParsersAction
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .hive_options import add_command, add_json_option, add_team_options, chosen_team, open_database, report, say

if TYPE_CHECKING:
    pass


def register(commands: _SubParsersAction[Any]) -> None:
    about_import = "Import JSON Lines or Markdown notes. All or nothing, and safe to repeat."
    load = add_command(commands, "import", _import, about_import, loads_model=True)
    load.add_argument("path", type=Path, metavar="PATH", help="a JSON Lines file, a note or a folder of notes")
    add_team_options(load, "the team that gets the lessons (default: local)")

    export = add_command(commands, "export", _export, "Print a team's lessons as JSON Lines.")
    add_team_options(export, "the team to export (default: local)")

    add_json_option(load)


def _import(args: Namespace) -> None:
    from bhived_server.hive import Hive
    from bhived_server.transfer import import_records
    from bhived_server.transfer.records import read_records

    team, records = chosen_team(args), read_records(args.path)
    with Hive(args.db, keywords_only=args.keywords_only) as hive:
        counts = import_records(hive, records, team, _progress)
    summary = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
    report(args, counts, f"Imported into team {team}: {summary}.")


def _export(args: Namespace) -> None:
    from bhived_server.transfer import export_lessons

    team, count = chosen_team(args), 0
    with open_database(args) as database:
        for lesson in export_lessons(database, team):
            print(json.dumps(lesson))
            count += 1
    sys.stdout.flush()  # A full disk must fail before the count is announced.
    say(f"Exported from team {team}: {count:,}.")


def _progress(items: Sequence[Any], step: str) -> Iterable[Any]:
    from rich.console import Console
    from rich.progress import track

    return track(items, step, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
