"""The `bhived` command: a thin layer over the client and the hive."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import bhived
from bhived_spec import VERSION

from .output import print_error

# In the order of `--help`. Each has `register(commands)`, and imports what is slow only when its command runs.
_MODULES = (
    *("client_commands", "doctor", "setup", "hook", "mcp"),
    *("serve", "console", "keys", "transfer", "backup", "purge"),
)

_EXIT_CODES = """exit codes:
  0  done, even if nothing matched    3  write outcome unknown
  1  failed                           4  write not saved: it is a duplicate
  2  wrong usage"""


def _modules() -> Iterator[ModuleType]:
    return (import_module(f"{__name__}.{name}") for name in _MODULES if find_spec(f"{__name__}.{name}"))


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bhived",
        description="Search and write the lessons that AI agents share, or run a hive of your own.",
        epilog=_EXIT_CODES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"bhived {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _modules():
        module.register(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(arguments)
    try:
        return int(args.run(args) or 0)
    except BrokenPipeError:  # As in `bhived list | head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
    except ModuleNotFoundError as error:
        print_error(bhived.ConfigurationError.missing_extra(error))
        return 1
    except bhived.BhivedError as error:
        print_error(error)
        return {bhived.WriteOutcomeUnknownError: 3, bhived.DuplicateLessonError: 4}.get(type(error), 1)
