"""`bhived setup`: connects coding agents, and says what changed and what will be sent where."""

from __future__ import annotations

import os
from argparse import BooleanOptionalAction, Namespace, _SubParsersAction
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bhived
from bhived.coding_agents import settings
from bhived_spec.hosts import HOSTS

from .output import print_error, print_text

if TYPE_CHECKING:
    from bhived.coding_agents.setup.edits import Edits
    from bhived.coding_agents.setup.installation import Installation


def register(commands: _SubParsersAction[Any]) -> None:
    about = "Connect a coding agent, so that known fixes appear when a command fails."
    parser = commands.add_parser("setup", help=about, description=about)
    parser.set_defaults(run=_run)
    hosts = f"{', '.join(HOSTS)} (default: those that are installed)"
    parser.add_argument("host", nargs="?", type=str.lower, choices=list(HOSTS), metavar="HOST", help=hosts)
    parser.add_argument("--project", action="store_true", help="for the project in this folder, not for the user")
    parser.add_argument("--url", "--db", metavar="URL", help="a server or a database (default: BHIVED_API_URL)")
    parser.add_argument(
        "--on-failure",
        action=BooleanOptionalAction,
        help="search with a failed command's error lines (default: only in a hive of your own)",
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")
    parser.add_argument("--remove", action="store_true", help="take out what setup added; lessons stay")


def _run(args: Namespace) -> int:
    from bhived.coding_agents.setup.installation import Installation

    project = Path.cwd() if args.project else None
    everyone = [Installation(name, project) for name in HOSTS]
    if args.host:
        chosen = [each for each in everyone if each.host["name"] == args.host]
    else:
        chosen = [each for each in everyone if (each.is_connected if args.remove else each.host_is_installed)]
    others = [each for each in everyone if each.is_connected and each not in chosen]
    try:
        return (_remove if args.remove else _add)(args, project, chosen, others)
    except OSError as error:
        raise bhived.ConfigurationError(str(error)) from None


def _add(args: Namespace, project: Path | None, chosen: list[Installation], others: list[Installation]) -> int:
    from bhived.coding_agents.destination import what_is_sent
    from bhived.coding_agents.setup import checks, hive_choice

    if not chosen:
        raise bhived.ConfigurationError(f"found no coding agent; name one of {', '.join(HOSTS)}")
    if args.url:
        os.environ[settings.URL] = args.url
    if args.on_failure is not None:
        os.environ[settings.ON_FAILURE] = str(int(args.on_failure))
    choice = hive_choice.choose(project)
    config = bhived.BhivedConfig.resolve()
    sent = what_is_sent(config)
    if not config.is_embedded:
        config.key_to_send()
    elif not args.dry_run:
        Path(settings.own_path()).mkdir(mode=0o700, exist_ok=True)
        with bhived.BhivedClient(config=config) as client:
            client.get_plan()  # Creates the hive, or says why it cannot.

    done = [each for each in chosen if _edit(args, each, each.add)]
    if not done:
        return 1
    if not args.dry_run and hive_choice.save(project, choice):
        what = "settings and key" if any(name.endswith("_KEY") for name in choice) else "settings"
        print_text(f"Saved your {what} in {_short(settings.saved_path())}, which only you can read.")
        if others:
            print_text(f"They also apply to {', '.join(each.title for each in others)}.")
    print_text("\n".join(["", *sent]))
    faults = [] if args.dry_run else [fault for each in done for fault in each.faults()]
    faults += [] if find_spec("mcp") else [checks.NO_MCP]
    steps = [f"{fault[0].upper()}{fault[1:]}." for fault in faults] + [step for each in done for step in each.steps]
    print_text("\n  ".join(["\nStill to do:", *steps, "Start a new session. `bhived doctor` checks the result."]))
    return int(done != chosen)


def _remove(args: Namespace, project: Path | None, chosen: list[Installation], staying: list[Installation]) -> int:
    from bhived.coding_agents.setup import hive_choice

    if not chosen:
        print_text("No coding agent is connected.")
    done = [each for each in chosen if _edit(args, each, partial(each.remove, staying=staying))]
    if done == chosen and not (staying or args.dry_run) and hive_choice.save(project, None):
        print_text("Forgot the settings that setup had saved. Your lessons stay where they are.")
    return int(done != chosen)


def _edit(args: Namespace, installation: Installation, change: Callable[[Edits], list[str] | None]) -> bool:
    """Changes all of one host's files or none. `change` may return remarks for the user."""
    from bhived.coding_agents.setup.edits import Edits

    edits = Edits()
    try:
        remarks = change(edits) or []
        changed = edits.changed()
        if not args.dry_run:
            edits.save(new_file_mode=0o666 if args.project else 0o600)
    except bhived.ConfigurationError as error:
        print_error(bhived.ConfigurationError(f"{installation.title} was left alone: {error}"))
        return False
    parts = {"hooks": installation.hooks_path, "MCP server": installation.server_path, "skill": installation.skill_path}
    lines = []
    for file in changed:
        verb = "create" if file.before is None else "delete" if file.after is None else "change"
        names = ", ".join(name for name, path in parts.items() if path == file.path)
        lines.append(f"{f'would {verb}' if args.dry_run else f'{verb}d'} {_short(file.path)} ({names})")
    print_text("\n  ".join([installation.title, *(lines or ["nothing to change"]), *remarks]))
    return True


def _short(path: Path | str) -> str:
    return f"~/{Path(path).relative_to(Path.home())}" if Path(path).is_relative_to(Path.home()) else str(path)
