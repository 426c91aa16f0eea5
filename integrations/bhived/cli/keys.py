"""`bhived keys`: the API keys of a hive."""

from __future__ import annotations

from argparse import Namespace, _SubParsersAction
from typing import TYPE_CHECKING, Any

from bhived.cli.output import print_json, print_table

from .hive_options import add_command, add_json_option, add_team_options, chosen_team, open_database, report, say

if TYPE_CHECKING:
    pass


def register(commands: _SubParsersAction[Any]) -> None:
    about_keys = "Create, list and revoke a hive's API keys."
    keys = commands.add_parser("keys", help=about_keys, description=about_keys)
    key_commands = keys.add_subparsers(title="commands", metavar="COMMAND", required=True)
    create = add_command(key_commands, "create", _create_key, "Print a new key. It is shown only this once.")
    add_team_options(create, "the team whose lessons the key reads and writes (default: local)")
    create.add_argument("--name", default="", help="who or what the key is for")
    listing = add_command(key_commands, "list", _list_keys, "List the keys, without their secrets.")
    revoke = add_command(key_commands, "revoke", _revoke_key, "Stop a key from working, at once.")
    revoke.add_argument("key", metavar="ID", help="an id from `bhived keys list`, or the key itself")

    add_json_option(create, listing, revoke)


def _create_key(args: Namespace) -> None:
    from bhived_server.keys import create_key

    team = chosen_team(args)
    with open_database(args, create=True) as database:
        key = create_key(database, team, name=args.name)
    readers = "anyone with a key to this hive" if args.public else f"keys of team {team} only"
    say(f"Lessons written with this key can be read by {readers}.")
    if args.json:
        print_json({"key": key, "team": team})
    else:
        print(key)


def _list_keys(args: Namespace) -> None:
    from bhived_server.keys import list_keys

    with open_database(args) as database:
        keys = list_keys(database)
    if args.json:
        print_json(keys)
        return
    rows = [
        (
            key["id"],
            key["team"],
            key["created_at"][:10],
            "revoked" if key["revoked_at"] else "active",
            key["name"],
        )
        for key in keys
    ]
    print_table(("ID", "TEAM", "CREATED", "STATUS", "NAME"), rows)


def _revoke_key(args: Namespace) -> None:
    from bhived_server.keys import revoke_key

    with open_database(args) as database:
        key_id = revoke_key(database, args.key.strip())
    report(args, {"revoked": key_id}, f"Revoked key {key_id}.")
