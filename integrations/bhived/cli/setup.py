"""`bhived setup`: connects coding agents, and says what changed and what will be sent where."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace, _SubParsersAction
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bhived
from bhived.coding_agents import settings
from bhived.coding_agents.choice import Choice, choice_for
from bhived.coding_agents.saved import Saved, saved_path
from bhived_spec.hosts import HOSTS

from .output import print_error, print_text

if TYPE_CHECKING:
    from bhived.coding_agents.setup.edits import Edits
    from bhived.coding_agents.setup.installation import Installation

_PATIENCE_SECONDS = 3
_SWITCHES = {
    "--private": (settings.LOCAL_ONLY, "use only the private hive on this machine and the repository's lessons"),
    "--off": (settings.OFF, "search, send and learn nothing"),
    "--on-failure": (settings.ON_FAILURE, "search with a failed command's error lines (default: in your own hive)"),
    "--learn": (settings.LEARN, "learn from the agent's own fixes (default: yes)"),
    "--share-learned": (settings.SHARE_LEARNED, "send what was learned to your team's hive (default: no)"),
    "--notices": (settings.NOTICES, "tell you when a lesson is shown or learned (default: yes)"),
}


def register(commands: _SubParsersAction[Any]) -> None:
    about = "Connect a coding agent, so that known fixes appear when a command fails."
    _add_options(commands.add_parser("setup", help=about, description=about)).set_defaults(run=_run)


def join_hive(url: str, key: str) -> None:
    """Saves a hive and its key for the user, and connects the coding agents that are installed, if any are.

    The key is saved even if an agent's files cannot be changed. Raises `BhivedError` if it could not be saved.
    """
    args, options = _add_options(ArgumentParser()).parse_args([]), {settings.URL: url, settings.KEY: key}
    environment = settings.from_environment()
    installed = [each for each in _installations(None) if each.host_is_installed]
    try:
        _add(args, None, installed, environment, options)
    except bhived.ConfigurationError as error:
        if not installed:
            raise
        _add(args, None, [], environment, options)
        print_error(bhived.ConfigurationError(f"no coding agent was connected: {error}. Then run `bhived setup`."))


def _add_options(parser: ArgumentParser) -> ArgumentParser:
    hosts = f"{', '.join(HOSTS)} (default: those that are installed)"
    parser.add_argument("host", nargs="?", type=str.lower, choices=list(HOSTS), metavar="HOST", help=hosts)
    parser.add_argument("--project", action="store_true", help="for the project in this folder, not for the user")
    parser.add_argument("--url", "--db", metavar="URL", help="a server or a database (default: BHIVED_API_URL)")
    for option, (name, about) in _SWITCHES.items():
        parser.add_argument(option, dest=name, action=BooleanOptionalAction, help=about)
    parser.add_argument("--allow-tools", action="store_true", help="let the agent use our tools without asking")
    parser.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")
    parser.add_argument("--remove", action="store_true", help="take out what setup added; lessons stay")
    parser.add_argument("--forget", action="store_true", help="as --remove, and forget the saved settings in any case")
    return parser


def _installations(project: Path | None) -> list[Installation]:
    from bhived.coding_agents.setup.installation import Installation

    return [Installation(name, project) for name in HOSTS]


def _run(args: Namespace) -> None:
    project = Path.cwd().resolve() if args.project else None
    everyone = _installations(project)
    named = [each for each in everyone if each.host["name"] == args.host]
    if args.remove or args.forget:
        return _remove(args, project, named or [each for each in everyone if each.is_connected], everyone)
    options = {name: str(int(value)) for name, _ in _SWITCHES.values() if (value := vars(args)[name]) is not None}
    only_switches = options and any(each.is_connected for each in everyone + _installations(None))
    chosen = named or [each for each in everyone if each.host_is_installed and not only_switches]
    if not (chosen or options):
        raise bhived.ConfigurationError(f"found no coding agent; name one of {', '.join(HOSTS)}")
    return _add(
        args, project, chosen, settings.from_environment(), options | ({settings.URL: args.url} if args.url else {})
    )


def _add(
    args: Namespace,
    project: Path | None,
    chosen: list[Installation],
    environment: settings.Settings,
    options: settings.Settings,
) -> None:
    from bhived.coding_agents.setup import checks, hive_choice
    from bhived.coding_agents.setup.edits import Edits

    with _all_or_nothing():
        before, saved, edits = Saved(), Saved(is_draft=True), Edits()
        if chosen or settings.URL in options:
            hive_choice.choose(saved, project, environment, options)
        else:
            hive_choice.switch(saved, project, options)
        remarks = [each.add(edits, args.allow_tools) for each in chosen]
        if project:
            hive_choice.mark(edits, project, options)
        edits.check()
        choice = hive_choice.holding_for(saved, project)
        sent = _checked(choice, options, args.dry_run)
        if not args.dry_run:
            saved.write()  # First, so that no hook ever runs without it.
            try:
                edits.save(new_file_mode=0o666 if project else 0o600)
            except BaseException:
                before.write()
                raise
            if project:
                Saved().places_for(str(project))  # Notes the project's identity, which may rest on a file just written.
    _report(args, edits, chosen, remarks)
    if not args.dry_run and saved.settings != before.settings:
        what = "settings and key" if any(name.endswith("_KEY") for name in choice.settings) else "settings"
        print_text(f"Saved your {what} in {_short(saved_path())}, which only you can read.")
        titles = {each.title for each in chosen}
        if others := [each.title for each in _installations(project) if each.is_connected and each.title not in titles]:
            print_text(f"They {'also ' * bool(chosen)}apply to {', '.join(others)}.")
    if environment.get(settings.KEY) not in (None, choice.settings.get(settings.KEY)) and settings.URL not in options:
        sent.append("The key in your environment is not used, since it is for another hive. To move there, add --url.")
    here = choice_for(environment={}, saved=saved)
    if (here.url, here.is_off, here.learns) != (choice.url, choice.is_off, choice.learns):
        sent.append("But in this folder another choice holds. `bhived doctor` shows it.")
    print_text("\n".join(["", *sent]))
    if chosen:
        faults = [] if args.dry_run else [fault for each in chosen for fault in each.faults()]
        faults += [] if find_spec("mcp") else [checks.NO_MCP]
        steps = [f"{each[0].upper()}{each[1:]}." for each in faults] + [step for each in chosen for step in each.steps]
        print_text("\n  ".join(["\nStill to do:", *steps, "Start a new session. `bhived doctor` checks the result."]))
        if choice.learns and find_spec("mcp") and not args.dry_run:
            _offer_history()


def _offer_history() -> None:
    import subprocess

    from bhived.coding_agents.history import conversations

    if not next(conversations(warn=lambda _: None), None):
        return
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        print_text("  Run `bhived learn` to learn from your past conversations.")
        return
    print("\nLearn from your past conversations now? [y/N] ", end="", flush=True)
    if sys.stdin.readline().strip().lower() in ("y", "yes"):
        subprocess.run([sys.executable, "-P", "-m", "bhived.cli", "learn"], check=False)


def _checked(choice: Choice, options: settings.Settings, dry_run: bool) -> list[str]:
    """Says what will be sent where, once it is clear that the choice can be applied."""
    from bhived.coding_agents.destination import is_own, what_is_sent

    settings.apply(choice.settings)
    config = bhived.BhivedConfig.resolve()
    patient = config if config.is_embedded else bhived.BhivedConfig.resolve(timeout=_PATIENCE_SECONDS, warmup_retries=0)
    with bhived.BhivedClient(config=patient) as client:
        if not config.is_embedded:
            config.key_to_send()
        elif not (dry_run or choice.is_off):
            Path(settings.own_path()).mkdir(mode=0o700, exist_ok=True)
            client.get_plan()  # Creates the hive, or says why it cannot.
        own = is_own(client)
    if settings.is_on(options, settings.SHARE_LEARNED) and not (choice.shares_learned and own):
        raise bhived.ConfigurationError("--share-learned needs learning, and a team's key that your own hive confirms")
    return what_is_sent(choice, config, own)


def _remove(args: Namespace, project: Path | None, chosen: list[Installation], everyone: list[Installation]) -> None:
    from bhived.coding_agents.setup import hive_choice
    from bhived.coding_agents.setup.edits import Edits

    staying = [each for each in everyone if each.is_connected and each not in chosen]
    # The user's own hooks run in this project too, and would send its prompts elsewhere.
    is_needed = staying or (project and any(each.is_connected for each in _installations(None)))
    with _all_or_nothing():
        saved, edits = Saved(is_draft=True), Edits()
        for each in chosen:
            each.remove(edits, staying)
        is_forgotten = (args.forget or not is_needed) and hive_choice.forget(saved, edits, project)
        edits.check()
        if not args.dry_run:
            edits.save(new_file_mode=0o600)
            saved.write()
    _report(args, edits, chosen, [[] for _ in chosen])
    if is_forgotten and not args.dry_run:
        print_text("Forgot the settings that setup had saved. Your lessons stay where they are.")
        if not saved.settings:
            hive_choice.clear_away()
    elif is_needed and not args.forget:
        print_text("Kept the saved settings, since other agents still use them. --forget drops them too.")
    elif not chosen:
        print_text("No coding agent is connected.")


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    try:
        yield
    except (bhived.ConfigurationError, OSError) as error:
        raise bhived.ConfigurationError(f"nothing was changed: {error}") from None


def _report(args: Namespace, edits: Edits, chosen: list[Installation], remarks: list[list[str]]) -> None:
    lines = {}
    for file in edits.changed:
        verb = "create" if file.before is None else "delete" if file.after is None else "change"
        lines[file.path] = f"{f'would {verb}' if args.dry_run else f'{verb}d'} {_short(file.path)}"
    for each, own_remarks in zip(chosen, remarks, strict=True):
        parts = {"hooks": each.hooks_path, "MCP server": each.server_path, "skill": each.skill_path}
        names = {path: ", ".join(name for name in parts if parts[name] == path) for path in parts.values()}
        own = [f"{lines.pop(path)} ({names[path]})" for path in names if path in lines]
        print_text("\n  ".join([each.title, *(own or ["nothing to change"]), *own_remarks]))
    if lines:
        print_text("\n  ".join(["This project", *lines.values()]))


def _short(path: Path | str) -> str:
    return f"~/{Path(path).relative_to(Path.home())}" if Path(path).is_relative_to(Path.home()) else str(path)
