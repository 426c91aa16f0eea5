"""Splits a line of shell into its simple commands. It is never run, so a rough reading of a rare form does no harm."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_LONGEST_LINE = 100_000
_MOST_COMMANDS = 50
_TOKEN = re.compile(
    r"""
      (?P<gap> [ \t]+ | \\\n | \#[^\n]* | \d?>&[\d-] | [()] )
    | <<-?[ ]?['"]? (?P<marker>\w+) ['"]?
    | (?P<redirect> [\d&]?>>? | <+ )
    | (?P<end> \|\| | \|&? | && | [;&\n] )
    | (?P<word> (?: '[^']*'? | "(?:\\.|[^"\\])*+"? | \$\([^()]*\) | \\. | [^\s;&|<>()'"\\] )+ )
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTES = re.compile(r"""'([^']*)'?|"((?:\\.|[^"\\])*+)"?""", re.DOTALL)
_INNER_SHELL = re.compile(r"(?:\S*/)?(?:ba|da|z)?sh")


@dataclass
class Command:
    typed: list[str] = field(default_factory=list)
    """Its words with their quotes, and without redirections."""
    input: str = ""
    """Its here-document."""
    output_file: str = ""
    appends: bool = False
    is_piped_to: bool = False

    @property
    def words(self) -> list[str]:
        return [_QUOTES.sub(lambda quote: quote[1] or quote[2] or "", word) for word in self.typed]


def commands_in(line: str) -> list[Command]:
    commands: list[Command] = []
    for command in _split(line[:_LONGEST_LINE]):
        match command.words:
            case [shell, option, script] if _INNER_SHELL.fullmatch(shell) and re.fullmatch(r"-\w*c", option):
                commands += _split(script)
            case [_, *_]:
                commands.append(command)
    return [command for command in commands if command.typed][:_MOST_COMMANDS]


def _split(line: str) -> Iterator[Command]:
    commands, position, redirect = [Command()], 0, ""
    awaiting_input: list[tuple[Command, str]] = []
    while token := _TOKEN.search(line, position):
        command, position = commands[-1], token.end()
        if token["marker"]:
            awaiting_input.append((command, token["marker"]))
        elif token["word"] and redirect:
            if redirect in (">", ">>") and token["word"] != "/dev/null":
                command.output_file, command.appends = token["word"].strip("'\""), redirect == ">>"
            redirect = ""
        elif token["word"]:
            command.typed.append(token["word"])
        elif token["end"]:
            commands.append(Command(is_piped_to=token["end"] in ("|", "|&")))
            while token["end"] == "\n" and awaiting_input:
                reader, marker = awaiting_input.pop(0)
                end = re.compile(rf"^[ \t]*{marker}[ \t]*$|\Z", re.MULTILINE).search(line, position)
                assert end
                reader.input, position = line[position : end.start()], end.end()
        else:
            redirect = token["redirect"] or redirect
    return iter(commands)
