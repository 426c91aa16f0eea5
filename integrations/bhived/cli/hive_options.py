"""What the commands that work on a hive's database share. They import the server only when they run."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Any

from .output import print_done, print_error

if TYPE_CHECKING:
    from bhived_server.storage.database import Database


def add_command(
    commands: _SubParsersAction[Any],
    name: str,
    action: Callable[[Namespace], None],
    about: str,
    *,
    loads_model: bool = False,
) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(name, help=about, description=about)
    parser.set_defaults(run=partial(_run, action))
    configured = os.environ.get("BHIVED_API_URL", "").strip()
    default = configured if configured.lower().startswith(("sqlite:", "postgres")) else None
    parser.add_argument(
        "--db",
        metavar="URL",
        default=default,
        required=default is None,
        help="sqlite:///relative.db, sqlite:////absolute.db or postgresql://... "
        "(default: BHIVED_API_URL, if it is one of these)",
    )
    if loads_model:
        parser.add_argument("--keywords-only", action="store_true", help="do not load the search model")
    return parser


def add_team_options(parser: ArgumentParser, about: str) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--team", metavar="NAME", help=about)
    group.add_argument("--public", action="store_true", help="the hive's public lessons in place of a team's")


def add_json_option(*parsers: ArgumentParser) -> None:
    for parser in parsers:
        parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def _run(action: Callable[[Namespace], None], args: Namespace) -> int:
    from bhived_server.errors import HiveError

    try:
        action(args)
    except HiveError as error:
        print_error(error)
        return 1
    return 0


def open_database(args: Namespace, *, create: bool = False) -> closing[Database]:
    from bhived_server.storage.database import Database

    return closing(Database(args.db, create=create))


def chosen_team(args: Namespace) -> str:
    from bhived_server.keys import LOCAL, checked_team
    from bhived_server.storage.tables import PUBLIC

    return PUBLIC if args.public else checked_team(LOCAL.team if args.team is None else args.team)


def report(args: Namespace, result: object, sentence: str) -> None:
    print_done(sentence, result, args.json)
