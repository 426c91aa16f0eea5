"""What the commands that work on a hive's database share. They import the server only when they run."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

import bhived
from bhived_spec import HIVE_KEY_PREFIX

from .output import print_done, print_error

if TYPE_CHECKING:
    from bhived_server.storage.database import Database

_DATABASE_SCHEMES = ("sqlite:", "postgres")


def add_command(
    commands: _SubParsersAction[Any],
    name: str,
    action: Callable[[Namespace], None],
    about: str,
    *,
    loads_model: bool = False,
    may_be_served: bool = False,
) -> ArgumentParser:
    """A command that `may_be_served` also takes a server's URL, and asks `is_served` which kind it got."""
    parser: ArgumentParser = commands.add_parser(name, help=about, description=about)
    parser.set_defaults(run=partial(_run, action))
    configured = os.environ.get("BHIVED_API_URL", "").strip()
    default = configured if configured.lower().startswith(_DATABASE_SCHEMES) else None
    databases = "sqlite:///relative.db, sqlite:////absolute.db or postgresql://..."
    if may_be_served:
        parser.set_defaults(may_be_served=True)
        about_url = f"a server, with an admin's key, or a database: {databases} (default: BHIVED_API_URL)"
        parser.add_argument("--db", "--url", metavar="URL", default=default, help=about_url)
    else:
        about_url = f"{databases} (default: BHIVED_API_URL, if it is one of these)"
        parser.add_argument("--db", metavar="URL", default=default, required=default is None, help=about_url)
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


def is_served(args: Namespace) -> bool:
    return "may_be_served" in args and (args.db or "http:").strip().lower().startswith(("http:", "https:"))


@contextmanager
def admin_client(args: Namespace) -> Iterator[bhived.BhivedClient]:
    """For a served hive, where the key picks the team."""
    config = bhived.BhivedConfig.resolve(api_url=args.db)
    if not config.is_embedded and not (config.api_key or "").startswith(HIVE_KEY_PREFIX):
        raise bhived.ConfigurationError(
            "name a database with --db, or put an admin's key of your hive in BHIVED_API_KEY"
        )
    with bhived.BhivedClient(config=config, user_agent="cli") as client:
        wanted = "(public)" if vars(args).get("public") else vars(args).get("team")
        if wanted is not None and wanted != (team := client.get_identity().team):
            raise bhived.InvalidArgumentError(f"this key is of team {team}; for another, use its key or the database")
        yield client


def _run(action: Callable[[Namespace], None], args: Namespace) -> int:
    if is_served(args):  # This needs none of the server's libraries.
        action(args)
        return 0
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
