"""`bhived keys`: the API keys of a hive, managed on its database, or over its API with an admin's key."""

from __future__ import annotations

import hashlib
import math
import re
from argparse import ArgumentTypeError, Namespace, _SubParsersAction
from datetime import UTC, datetime
from functools import partial
from typing import Any, get_args

from bhived_spec import HIVE_KEY_PREFIX, INPUTS, Role

from . import hive_options
from .hive_options import add_json_option, add_team_options, admin_client, chosen_team, is_served, open_database, report
from .output import print_json, print_table, say

Key = dict[str, Any]

_SECONDS = {"s": 1, "h": 3600, "d": 86400, "": 86400, "w": 7 * 86400, "y": 365 * 86400}


def register(commands: _SubParsersAction[Any]) -> None:
    about_keys = "Create, list, rotate and revoke a hive's API keys."
    keys = commands.add_parser("keys", help=about_keys, description=about_keys)
    key_commands = keys.add_subparsers(title="commands", metavar="COMMAND", required=True)
    add_command = partial(hive_options.add_command, key_commands, may_be_served=True)
    create = add_command("create", _create, "Print a new key. It is shown only this once.")
    add_team_options(create, "the team whose lessons the key reads and writes (default: local)")
    create.add_argument(
        "--name", default="", help="the author of its lessons; a team's keys with one name are one author"
    )
    create.add_argument("--role", type=str.lower, choices=get_args(Role), default="writer", help="(default: writer)")
    listing = add_command("list", _list, "List the keys, without their secrets.")
    rotate = add_command("rotate", _rotate, "Revoke a key, and print one that keeps its lessons and role.")
    revoke = add_command("revoke", _revoke, "Stop a key from working, at once.")
    update = add_command("update", _update, "Change a key's role, its expiry, or the other teams that it reads.")
    update.add_argument("--role", type=str.lower, choices=get_args(Role), help="(default: as it is)")
    for command in (create, update):
        about_reads = "other teams whose lessons the key reads too"
        command.add_argument("--reads", metavar="TEAM", nargs="*", action="extend", help=about_reads)
        command.add_argument(
            "--expires", metavar="WHEN", type=lifetime, help="12h, 90d, a date like 2030-12-31, or never"
        )
    for command in (rotate, revoke, update):
        command.add_argument("key", metavar="ID", type=_key_id, help="an id from `bhived keys list`, or the key itself")
    remove = add_command("remove", _remove, "Remove a person: revoke all their keys, and refuse their sign-in.")
    readmit = add_command("readmit", _readmit, "Let a person who was removed sign in again.")
    for command in (remove, readmit):
        command.add_argument("author", metavar="NAME", help="as `bhived keys list` shows it")
        add_team_options(command, "their team (default: local)")
    add_json_option(create, listing, rotate, revoke, update, remove, readmit)


def lifetime(text: str) -> int:
    """In seconds from now. 0 is for ever."""
    if (text := text.strip()).lower() == "never":
        return 0
    try:
        if span := re.fullmatch(r"(\d+)([shdwy]?)", text.lower()):
            seconds = int(span[1]) * _SECONDS[span[2]]
        else:
            end = datetime.fromisoformat(text)
            seconds = math.ceil((end.replace(tzinfo=end.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
    except ValueError:
        raise ArgumentTypeError("give a time such as 12h or 90d, a date such as 2030-12-31, or never") from None
    if not 0 < seconds <= INPUTS["create_key"]["properties"]["expires_in"]["maximum"]:
        raise ArgumentTypeError("give a time that lies ahead, within 95 years")
    return seconds


def _key_id(text: str) -> str:
    """A key itself is named by its digest, which may travel in an address."""
    text = text.strip()
    return hashlib.sha256(text.encode()).hexdigest() if text.startswith(HIVE_KEY_PREFIX) else text


def _create(args: Namespace) -> None:
    key = _change(args, "create_key", name=args.name, role=args.role, reads=args.reads, expires_in=args.expires)
    _print_secret(args, key)
    earlier = [each for each in _listed(args) if each["id"] != key["id"]]
    lessons = "This key cannot write. Its team's lessons" if args.role == "reader" else "Lessons written with this key"
    say(f"{lessons} can be read by {_readers(args, key, earlier)}.{_end(key)}")
    if any((each["team"], each["author"]) == (key["team"], key["author"]) for each in earlier):
        say("An earlier key of the team has this name, so the two share their lessons and their vote.")
    if not is_served(args):
        from bhived_server.lessons.reading import teams_with_lessons

        with open_database(args) as database:
            known_teams = {*teams_with_lessons(database), *(each["team"] for each in earlier)}
        for team in key["reads"] if args.public else (key["team"], *key["reads"]):
            if known_teams and team not in known_teams:
                say(f"Team {team} had no keys or lessons so far. If that is a surprise, check its spelling.")


def _readers(args: Namespace, key: Key, others: list[Key]) -> str:
    if key["team"] == "(public)":
        return "anyone with a key to this hive"
    if is_served(args):  # An admin does not see the keys of other teams.
        return f"keys of team {key['team']}, and any that the hive's operator lets read it"
    guests = sorted({each["team"] for each in others if key["team"] in each["reads"] and _status(each) == "active"})
    return f"keys of team {key['team']}" + (f", and some keys of {', '.join(guests)}" if guests else " only")


def _list(args: Namespace) -> None:
    keys = _listed(args)
    if args.json:
        return print_json(keys)
    rows = [
        (
            *(key["id"], key["team"], key["role"], ", ".join(key["reads"]) or "-"),
            *((key[name] or "-")[:10] for name in ("created_at", "last_used_at", "expires_at")),
            _status(key),
            key["name"] if key["author"] in (key["name"], key["id"]) else f"{key['author']} ({key['name']})",
        )
        for key in keys
    ]
    return print_table(("ID", "TEAM", "ROLE", "ALSO READS", "CREATED", "LAST USED", "EXPIRES", "STATUS", "NAME"), rows)


def _status(key: Key) -> str:
    has_expired = key["expires_at"] and datetime.fromisoformat(key["expires_at"]) <= datetime.now(UTC)
    return "revoked" if key["revoked_at"] else "expired" if has_expired else "active"


def _end(key: Key) -> str:
    return f" The key expires on {key['expires_at'][:10]}." if key["expires_at"] else ""


def _rotate(args: Namespace) -> None:
    key = _change(args, "rotate_key", key_id=args.key)
    say(f"The old key is revoked. This one has the id {key['id']}.{_end(key)}")
    _print_secret(args, key)


def _revoke(args: Namespace) -> None:
    key = _change(args, "revoke_key", key_id=args.key)
    report(args, {"revoked": key["id"]}, f"Revoked key {key['id']}.")


def _update(args: Namespace) -> None:
    key = _change(args, "update_key", key_id=args.key, role=args.role, reads=args.reads, expires_in=args.expires)
    teams = ", ".join([key["team"], *key["reads"]])
    report(args, key, f"Key {key['id']} has the role {key['role']}, and reads {teams}.{_end(key)}")


def _remove(args: Namespace) -> None:
    revoked = [key["id"] for key in _change(args, "remove_person", author=args.author)["keys"]]
    report(args, {"revoked": revoked}, f"Removed {args.author}. These keys no longer work: {', '.join(revoked)}.")


def _readmit(args: Namespace) -> None:
    _change(args, "readmit_person", author=args.author)
    report(args, {"readmitted": args.author}, f"{args.author} may sign in again. Their old keys stay revoked.")


def _listed(args: Namespace) -> list[Key]:
    """On a database, those of all teams."""
    if is_served(args):
        with admin_client(args) as client:
            return [key.to_dict() for key in client.list_keys().keys]
    from bhived_server.keys import management

    with open_database(args) as database, database.read() as connection:
        return management.list_keys(connection)


def _change(args: Namespace, operation: str, **given: Any) -> dict[str, Any]:
    fields = {name: value for name, value in given.items() if value is not None}
    if is_served(args):
        with admin_client(args) as client:
            return dict(getattr(client, operation)(**fields).to_dict())
    from bhived_server.keys import CHANGES, checked_team, management, operator

    team = None if "key_id" in fields else chosen_team(args)
    for other in fields.get("reads", ()):
        checked_team(other)
    with open_database(args, create=operation == "create_key") as database, database.write() as transaction:
        caller = operator(team or management.find(transaction.connection, fields["key_id"])["team"])
        return CHANGES[operation](transaction.connection, caller, **fields)


def _print_secret(args: Namespace, key: Key) -> None:
    """Not through `report`, which repeats on stderr what it could not print."""
    secret = key.pop("secret")
    if args.json:
        print_json({"key": secret, **key})
    else:
        print(secret)
