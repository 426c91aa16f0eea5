"""What the commands that go through the client share. They work on any hive, hosted or not."""

from __future__ import annotations

import os
import sys
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import bhived
from bhived.coding_agents import settings
from bhived.coding_agents.choice import DEFAULT, Choice, choice_for

from .hive_options import add_json_option, add_team_options, chosen_team, open_database
from .output import say

_MOST_INPUT_MIB = 256
_URL_OPTIONS = "--url", "--db", "--u", "--ur", "--d"  # argparse accepts an option's beginning.
_CHOOSE_FOR_THEMSELVES = "setup", "mcp", "login", "learn", "--help", "-h", "--version"
_RUN_A_HIVE = "serve", "keys", "backup", "purge"


def follow_choice(arguments: list[str]) -> Choice | None:
    """Gives a command the hive that a coding agent would use in this folder, unless it was told to use another."""
    if not arguments or arguments[0] in _CHOOSE_FOR_THEMSELVES:
        return None
    environment = settings.from_environment()
    try:
        choice = choice_for(os.curdir)
    except OSError as error:
        raise bhived.ConfigurationError(str(error)) from None
    has_url = any(argument.partition("=")[0] in _URL_OPTIONS for argument in arguments)
    has_no_hive = choice.source_of(settings.URL, settings.KEY) == DEFAULT and not choice.is_private
    if has_url or (arguments[0] in _RUN_A_HIVE and settings.URL in environment):
        settings.apply(environment | settings.held_in(choice.settings))  # A saved key is not for that URL.
    elif has_no_hive and not Path(settings.own_path("lessons.db")).exists():
        settings.apply(settings.without(choice.settings, settings.URL))  # The command then asks for a key or a URL.
    else:
        settings.apply(choice.settings)
        if {settings.URL, settings.KEY} & set(choice.ignored_variables) and arguments[0] != "doctor":
            say("bhived: a choice for privacy holds here, so the environment's hive is not used. See `bhived doctor`.")
    return choice


def add_command(
    commands: _SubParsersAction[Any], name: str, action: Callable[[Namespace], int | None], about: str
) -> ArgumentParser:
    parser: ArgumentParser = commands.add_parser(name, help=about, description=about)
    parser.set_defaults(run=action)
    parser.add_argument("--url", "--db", metavar="URL", help="a server or a database (default: BHIVED_API_URL)")
    add_team_options(parser, "with a database, the team to act for (default: local)")
    add_json_option(parser)
    return parser


def add_id(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument("id", metavar="ID", help="the lesson's id")
    return parser


def add_project_filter(parser: ArgumentParser) -> None:
    parser.add_argument("--project", metavar="NAME", help="only this project; . is that of the current folder")


def project_filter(args: Namespace) -> str | None:
    from bhived._client.projects import Place, is_path

    return Place.of(args.project).ids[0] if args.project and is_path(args.project) else args.project


def add_paging(*parsers: ArgumentParser) -> None:
    for parser in parsers:
        parser.add_argument("--limit", type=int, metavar="N", help="the size of the page")
        parser.add_argument("--offset", type=int, metavar="N", help="how many to pass over")


@contextmanager
def open_client(
    args: Namespace, *, create_hive: bool = False, private: bool = False, **options: Any
) -> Iterator[bhived.BhivedClient]:
    """In this folder's project, with all that a coding agent would read here, unless `--url` names one hive.

    `private` asks for the hive that coding agents learn in.
    """
    from dataclasses import replace

    from bhived._client.projects import Place
    from bhived.coding_agents.sources import with_every_source

    choice: Choice | None = None if args.url else vars(args).get("choice")
    if private and choice and (Path(choice.private_url.removeprefix("sqlite:///")).exists() or not choice.url):
        args.url, choice = choice.private_url, None
    config = replace(bhived.BhivedConfig.resolve(api_url=args.url, **options), create_hive=create_hive)
    if args.team is not None or args.public:
        if not config.is_embedded:
            raise bhived.InvalidArgumentError("--team and --public need a database; on a server the key picks the team")
        config = replace(config, team=_chosen_team(args))
    client = bhived.BhivedClient(config=config, user_agent="cli")
    if choice:
        client = with_every_source(client, choice)
    else:  # Without its root, so that the repository's lessons are not read.
        client = client.around(client.operations.within(Place(Place.of(Path.cwd()).fields)))
    with client:
        try:
            yield client
        except bhived.APIError as error:
            if error.status_code == 404 and (hint := other_teams_hint(client.config)):
                error.add_note(hint)
            raise


def _chosen_team(args: Namespace) -> str:
    from bhived_server.errors import HiveError

    try:
        return chosen_team(args)
    except HiveError as error:
        raise bhived.InvalidArgumentError(str(error)) from None


def other_teams_hint(config: bhived.BhivedConfig) -> str:
    """For when nothing was found in a database: it may be a served hive's, whose lessons belong to named teams."""
    if not config.is_embedded:
        return ""
    from bhived_server.errors import HiveError
    from bhived_server.keys import LOCAL
    from bhived_server.lessons.reading import teams_with_lessons
    from bhived_server.storage.tables import PUBLIC

    own = config.team or LOCAL.team
    others = []
    with suppress(HiveError), open_database(Namespace(db=config.api_url)) as database:
        others = [team for team in teams_with_lessons(database) if team not in (own, PUBLIC)]
    listed = ", ".join(others[:10]) + ", …" * (len(others) > 10)
    return f"This was team {own}. The hive also has lessons of {listed}: add --team NAME." if others else ""


def hint_at_other_teams(config: bhived.BhivedConfig) -> None:
    if hint := other_teams_hint(config):
        say(hint)


def or_standard_input(text: str, errors: str = "strict") -> str:
    if text != "-":
        return text
    content = sys.stdin.buffer.read(_MOST_INPUT_MIB * 2**20 + 1)
    if len(content) > _MOST_INPUT_MIB * 2**20:
        raise bhived.InvalidArgumentError(f"standard input is larger than {_MOST_INPUT_MIB} MiB")
    try:
        # The first line keeps its indentation, without which YAML or Python would mean something else.
        return content.decode("utf-8-sig", errors).replace("\r\n", "\n").lstrip("\n").rstrip()
    except UnicodeDecodeError:
        raise bhived.InvalidArgumentError("standard input is not UTF-8") from None


def plain(result: Any) -> dict[str, Any]:
    """A result as `--json` prints it."""
    from dataclasses import asdict

    return asdict(result, dict_factory=lambda fields: {name: value for name, value in fields if name != "raw"})
