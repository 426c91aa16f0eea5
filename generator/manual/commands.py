"""The reference of the commands. It reads the parsers, as `--help` varies with Python and the terminal's width."""

import os
import re
from argparse import Action, ArgumentParser, _HelpAction, _SubParsersAction
from collections.abc import Iterator
from unittest import mock

from bhived.cli import build_parser

_START = """\
<!-- Written by `make reference` from integrations/bhived/cli/. Do not edit. -->
# Reference: commands

This page has what each command's `--help` says. [Commands](commands.md) shows the everyday ones in use.
"""


def page() -> str:
    with mock.patch.dict(os.environ, clear=True):  # Some options take their defaults from the environment.
        return "\n\n".join(filter(None, [_START.strip(), *_paragraphs(build_parser())])) + "\n"


def _paragraphs(parser: ArgumentParser) -> Iterator[str]:
    positional, optional, *groups = parser._action_groups
    arguments = _listed(positional._group_actions)
    yield f"## `{' '.join([parser.prog, *map(_spelled, arguments)])}`"
    yield _plain(parser.description or "")
    yield _items([*(each for each in arguments if each.help), *_listed(optional._group_actions)])
    for group in groups:
        if options := _listed(group._group_actions):
            yield f"Options for {str(group.title).removeprefix('for ')}:\n\n{_items(options)}"
    if parser.epilog:
        yield f"```text\n{parser.epilog.strip()}\n```" if "\n" in parser.epilog else _plain(parser.epilog)
    for commands in (each.choices for each in parser._actions if isinstance(each, _SubParsersAction)):
        yield f"Its commands are {', '.join(f'`{name}`' for name in commands)}."
        for command in commands.values():
            yield from _paragraphs(command)


def _listed(actions: list[Action]) -> list[Action]:
    return [each for each in actions if not isinstance(each, _HelpAction | _SubParsersAction)]


def _items(actions: list[Action]) -> str:
    return "\n".join(f"- `{_spelled(each)}` {_plain((each.help or '') % vars(each))}".rstrip() for each in actions)


def _spelled(action: Action) -> str:
    """Such as `--role {reader,admin}` or `[PATH ...]`."""
    choices = action.choices and "{" + ",".join(map(str, action.choices)) + "}"
    value = action.metavar or choices or action.dest.upper()
    forms: dict[int | str | None, str] = {0: "", "?": f"[{value}]", "*": f"[{value} ...]", "+": f"{value} ..."}
    return f"{', '.join(action.option_strings)} {forms.get(action.nargs, value)}".strip()


def _plain(text: str) -> str:
    """Keeps Markdown from reading markup into a text that was written for a terminal."""
    return re.sub(r"(`[^`]*`)|[<*]", lambda found: found[1] or f"\\{found[0]}", text)
