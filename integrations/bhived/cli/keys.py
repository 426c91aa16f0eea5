"""`bhived keys`: the API keys of a hive, managed by whoever holds its database."""

from __future__ import annotations

from argparse import Namespace, _SubParsersAction
from collections.abc import Callable
from typing import Any, get_args

from bhived.cli.hive_options import add_command, add_json_option, add_team_options, chosen_team, open_database, report
from bhived.cli.output import print_json, print_table, say
from bhived_spec import Role


def register(commands: _SubParsersAction[Any]) -> None:
    about_keys = "Create, list, rotate and revoke a hive's API keys."
    keys = commands.add_parser("keys", help=about_keys, description=about_keys)
    key_commands = keys.add_subparsers(title="commands", metavar="COMMAND", required=True)
    create = add_command(key_commands, "create", _create, "Print a new key. It is shown only this once.")
    add_team_options(create, "the team whose lessons the key reads and writes (default: local)")
    create.add_argument(
        "--name", default="", help="the author of its lessons; a team's keys with one name are one author"
    )
    create.add_argument("--role", type=str.lower, choices=get_args(Role), default="writer", help="(default: writer)")
    listing = add_command(key_commands, "list", _list, "List the keys, without their secrets.")
    rotate = add_command(
        key_commands, "rotate", _rotate, "Revoke a key, and print one that keeps its lessons and role."
    )
    revoke = add_command(key_commands, "revoke", _revoke, "Stop a key from working, at once.")
    update = add_command(key_commands, "update", _update, "Change a key's role, or the other teams that it reads.")
    update.add_argument("--role", type=str.lower, choices=get_args(Role), help="(default: as it is)")
    for command in (create, update):
        about_reads = "other teams whose lessons the key reads too"
        command.add_argument("--reads", metavar="TEAM", nargs="*", action="extend", help=about_reads)
    for command in (rotate, revoke, update):
        command.add_argument(
            "key", metavar="ID", type=str.strip, help="an id from `bhived keys list`, or the key itself"
        )
    add_json_option(create, listing, rotate, revoke, update)


def _create(args: Namespace) -> None:
    from bhived_server.keys import checked_team, management, operator
    from bhived_server.lessons.reading import teams_with_lessons

    caller, reads = operator(chosen_team(args)), [checked_team(team) for team in args.reads or ()]
    with open_database(args, create=True) as database:
        known_teams = set(teams_with_lessons(database))
        with database.write() as transaction:
            earlier = management.list_keys(transaction.connection)
            key = management.create(transaction.connection, caller, args.name, args.role, reads)
    lessons = "This key cannot write. Its team's lessons" if args.role == "reader" else "Lessons written with this key"
    say(f"{lessons} can be read by {'anyone with a key to this hive' if args.public else _readers(key, earlier)}.")
    if any((each["team"], each["author"]) == (key["team"], key["author"]) for each in earlier):
        say("An earlier key of the team has this name, so the two share their lessons and their vote.")
    known_teams |= {each["team"] for each in earlier}
    for team in key["reads"] if args.public else (key["team"], *key["reads"]):
        if known_teams and team not in known_teams:
            say(f"Team {team} had no keys or lessons so far. If that is a surprise, check its spelling.")
    _print_secret(args, key)


def _readers(key: dict[str, Any], others: list[dict[str, Any]]) -> str:
    guests = sorted({each["team"] for each in others if key["team"] in each["reads"] and not each["revoked_at"]})
    return f"keys of team {key['team']}" + (f", and some keys of {', '.join(guests)}" if guests else " only")


def _list(args: Namespace) -> None:
    from bhived_server.keys import management

    with open_database(args) as database, database.read() as connection:
        keys = management.list_keys(connection)
    if args.json:
        print_json(keys)
        return
    rows = [
        (
            key["id"],
            key["team"],
            key["role"],
            ", ".join(key["reads"]) or "-",
            key["created_at"][:10],
            (key["last_used_at"] or "-")[:10],
            "revoked" if key["revoked_at"] else "active",
            key["name"],
        )
        for key in keys
    ]
    print_table(("ID", "TEAM", "ROLE", "ALSO READS", "CREATED", "LAST USED", "STATUS", "NAME"), rows)


def _rotate(args: Namespace) -> None:
    from bhived_server.keys import management

    key = _change(args, management.rotate)
    say(f"The old key is revoked. This one has the id {key['id']}.")
    _print_secret(args, key)


def _revoke(args: Namespace) -> None:
    from bhived_server.keys import management

    key = _change(args, management.revoke)
    report(args, {"revoked": key["id"]}, f"Revoked key {key['id']}.")


def _update(args: Namespace) -> None:
    from bhived_server.keys import checked_team, management

    reads = None if args.reads is None else [checked_team(team) for team in args.reads]
    key = _change(args, management.update, role=args.role, reads=reads)
    teams = ", ".join([key["team"], *key["reads"]])
    report(args, key, f"Key {key['id']} has the role {key['role']}, and reads {teams}.")


def _change(args: Namespace, change: Callable[..., dict[str, Any]], **details: object) -> dict[str, Any]:
    from bhived_server.keys import management, operator

    with open_database(args) as database, database.write() as transaction:
        key = management.find(transaction.connection, args.key)
        return change(transaction.connection, operator(key["team"]), key["id"], **details)


def _print_secret(args: Namespace, key: dict[str, Any]) -> None:
    """Not through `report`, which repeats on stderr what it could not print."""
    secret = key.pop("secret")
    if args.json:
        print_json({"key": secret, **key})
    else:
        print(secret)
