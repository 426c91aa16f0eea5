"""`bhived backup`."""

from __future__ import annotations

from argparse import Namespace, _SubParsersAction
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .hive_options import add_command, add_json_option, report


def register(commands: _SubParsersAction[Any]) -> None:
    about = "Save a whole hive to a file, or bring it back. Both are safe while the hive runs."
    backup = commands.add_parser("backup", help=about, description=about)
    actions = backup.add_subparsers(title="commands", metavar="COMMAND", required=True)
    create = add_command(actions, "create", _create, "Save every team's lessons, keys and history to a private file.")
    restore = add_command(actions, "restore", _restore, "Bring a backup back. Revocations and purges hold.")
    for parser, replaced in ((create, "FILE if it exists"), (restore, "all that the hive holds now")):
        parser.add_argument("file", metavar="FILE", type=Path, help="the backup")
        parser.add_argument("--overwrite", "--force", action="store_true", help=f"replace {replaced}")
    add_json_option(create, restore)


def _create(args: Namespace) -> None:
    from bhived_server.storage.backup import create_backup

    saved = create_backup(args.db, args.file, overwrite=args.overwrite)
    sentence = f"Saved {saved.database} to {args.file} (lessons: {saved.lessons}, keys: {saved.keys})."
    report(args, {"file": str(args.file), **asdict(saved)}, sentence)


def _restore(args: Namespace) -> None:
    from bhived_server.lessons.removal import purge_again
    from bhived_server.storage.backup import restore_backup

    restored = restore_backup(args.db, args.file, purge_again, overwrite=args.overwrite)
    sentence = f"Restored {restored.database} from {args.file} (lessons: {restored.lessons}, keys: {restored.keys})."
    report(args, {"file": str(args.file), **asdict(restored)}, sentence)
