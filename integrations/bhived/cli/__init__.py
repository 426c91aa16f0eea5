"""The `bhived` command: a thin layer over the client and the hive."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from bhived_spec import VERSION

from . import exit_codes
from .client_options import follow_choice

# In the order of `--help`. Each has `register(commands)`, and imports what is slow only when its command runs.
_MODULES = (
    *("reading", "writing", "learn", "drafts", "share", "report", "team", "doctor", "setup", "login", "mcp"),
    *("serve", "console", "keys", "transfer", "backup", "purge"),
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bhived",
        description="Search and write the lessons that AI agents share, or run a hive of your own.",
        epilog=exit_codes.EXPLAINED,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"bhived {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _MODULES:
        import_module(f"{__name__}.{name}").register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else list(arguments)

    def run() -> int | None:
        choice = follow_choice(arguments)  # Before parsing, because options take their defaults from it.
        args = build_parser().parse_args(arguments, argparse.Namespace(choice=choice))
        code: int | None = args.run(args)
        return code

    return exit_codes.exit_code_of(run)
