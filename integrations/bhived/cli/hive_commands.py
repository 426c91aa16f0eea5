"""The commands that run a hive or work on its database. Each imports the server only when it runs."""

from __future__ import annotations

import json
import logging
import os
import sys
from argparse import ArgumentParser, Namespace, _SubParsersAction
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bhived.cli.output import print_json, print_table

if TYPE_CHECKING:
    from bhived_server.storage.database import Database


def register(commands: _SubParsersAction[Any]) -> None:
    serve = _command(commands, "serve", _serve, "Serve a hive over HTTP.", loads_model=True)
    serve.add_argument("--host", default="127.0.0.1", help="address to listen on (default: %(default)s)")
    serve.add_argument("--port", type=int, default=8710, help="0 picks a free one (default: %(default)s)")
    serve.add_argument("--tls-cert", metavar="FILE", help="serve HTTPS with this PEM certificate chain")
    serve.add_argument("--tls-key", metavar="FILE", help="its private key, unless that is in the same file")

    about_keys = "Create, list and revoke a hive's API keys."
    keys = commands.add_parser("keys", help=about_keys, description=about_keys)
    key_commands = keys.add_subparsers(title="commands", metavar="COMMAND", required=True)
    create = _command(key_commands, "create", _create_key, "Print a new key. It is shown only this once.")
    _team_options(create, "the team whose lessons the key reads and writes (default: local)")
    create.add_argument("--name", default="", help="who or what the key is for")
    listing = _command(key_commands, "list", _list_keys, "List the keys, without their secrets.")
    revoke = _command(key_commands, "revoke", _revoke_key, "Stop a key from working, at once.")
    revoke.add_argument("key", metavar="ID", help="an id from `bhived keys list`, or the key itself")

    about_import = "Import JSON Lines or Markdown notes. All or nothing, and safe to repeat."
    load = _command(commands, "import", _import, about_import, loads_model=True)
    load.add_argument("path", type=Path, metavar="PATH", help="a JSON Lines file, a note or a folder of notes")
    _team_options(load, "the team that gets the lessons (default: local)")

    export = _command(commands, "export", _export, "Print a team's lessons as JSON Lines.")
    _team_options(export, "the team to export (default: local)")

    purge = _command(commands, "purge", _purge, "Erase a lesson and its earlier versions for good.")
    purge.add_argument("id", metavar="ID", help="the lesson's id")
    _team_options(purge, "the lesson's team, if several have this id")

    for parser in (create, listing, revoke, load, purge):
        parser.add_argument("--json", action="store_true", help="print JSON, for scripts")


def _command(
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


def _team_options(parser: ArgumentParser, about: str) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--team", metavar="NAME", help=about)
    group.add_argument("--public", action="store_true", help="the hive's public lessons in place of a team's")


def _run(action: Callable[[Namespace], None], args: Namespace) -> int:
    from bhived_server.errors import HiveError

    try:
        action(args)
    except BrokenPipeError:
        raise  # The reader has had enough, which is no failure to report.
    except (HiveError, OSError) as error:
        _say(f"bhived: {error}")
        return 1
    return 0


def _serve(args: Namespace) -> None:
    from bhived_server.errors import HiveError
    from bhived_server.hive import Hive
    from bhived_server.http.serving import serve

    def announce(url: str) -> None:
        _say(f"Serving {hive.database.name} at {url}")
        if not args.tls_cert and args.host not in ("127.0.0.1", "::1", "localhost"):
            _say("Without --tls-cert, clients on other machines send their keys only with BHIVED_ALLOW_HTTP=1.")

    if args.tls_key and not args.tls_cert:
        raise HiveError("--tls-key needs --tls-cert")
    logging.basicConfig(format="%(asctime)s %(message)s")
    with Hive(args.db, keywords_only=args.keywords_only) as hive, suppress(KeyboardInterrupt):
        serve(hive, args.host, args.port, args.tls_cert, args.tls_key, announce)


def _create_key(args: Namespace) -> None:
    from bhived_server.keys import create_key

    team = _team(args)
    with _database(args, create=True) as database:
        key = create_key(database, team, name=args.name)
    readers = "anyone with a key to this hive" if args.public else f"keys of team {team} only"
    _say(f"Lessons written with this key can be read by {readers}.")
    if args.json:
        print_json({"key": key, "team": team})
    else:
        print(key)


def _list_keys(args: Namespace) -> None:
    from bhived_server.keys import list_keys

    with _database(args) as database:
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

    with _database(args) as database:
        key_id = revoke_key(database, args.key.strip())
    _report(args, {"revoked": key_id}, f"Revoked key {key_id}.")


def _import(args: Namespace) -> None:
    from bhived_server.hive import Hive
    from bhived_server.lessons.records import read_records
    from bhived_server.lessons.transfer import import_records

    team, records = _team(args), read_records(args.path)
    with Hive(args.db, keywords_only=args.keywords_only) as hive:
        counts = import_records(hive, records, team, _progress)
    summary = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items())
    _report(args, counts, f"Imported into team {team}: {summary}.")


def _export(args: Namespace) -> None:
    from bhived_server.lessons.transfer import export_lessons

    team, count = _team(args), 0
    with _database(args) as database:
        for lesson in export_lessons(database, team):
            print(json.dumps(lesson))
            count += 1
    sys.stdout.flush()  # A full disk must fail before the count is announced.
    _say(f"Exported from team {team}: {count:,}.")


def _purge(args: Namespace) -> None:
    from bhived_server.lessons.removal import purge

    with _database(args) as database:
        purge(database, args.id, _team(args) if args.team or args.public else None)
    is_postgres = database.name.startswith("postgresql:")
    copies = "backups, exports and write-ahead logs" if is_postgres else "backups and exports"
    _report(args, {"purged": args.id}, f"Purged {args.id}. It stays in earlier {copies}.")


def _database(args: Namespace, *, create: bool = False) -> closing[Database]:
    from bhived_server.storage.database import Database

    return closing(Database(args.db, create=create))


def _team(args: Namespace) -> str:
    from bhived_server.keys import LOCAL, checked_team
    from bhived_server.storage.tables import PUBLIC

    return PUBLIC if args.public else checked_team(LOCAL.team if args.team is None else args.team)


def _progress(items: Sequence[Any], step: str) -> Iterable[Any]:
    from rich.console import Console
    from rich.progress import track

    return track(items, step, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())


def _report(args: Namespace, result: object, sentence: str) -> None:
    if args.json:
        print_json(result)
    else:
        print(sentence)


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
