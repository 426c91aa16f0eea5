"""Decides whether a tool's result is a failure."""

import re
from typing import Any, NamedTuple

from bhived_spec import errors

from . import _commands as commands
from ._failure import Failure, failure_of
from ._output import Output, plain_lines, unwrapped

_ENDING_CHARS, _ENDING_LINES = 20_000, 25
_AFTERTHOUGHTS = ("[notice]", "npm notice", "WARNING: ", "hint: ", "note: ", "info Visit")


class ToolResult(NamedTuple):
    output: Any
    """Text, an exception, or a mapping or JSON with fields such as `stdout`, `stderr` and `exit_code`."""
    command: str = ""
    exit_code: int | None = None
    failed: bool = False
    """The framework marked it as an error."""
    tool: str = ""
    call_id: str | None = None
    arguments: Any = None
    """Those of the call, as a mapping or JSON text."""


def find_failure(result: ToolResult) -> Failure | None:
    """None if the tool succeeded, as far as its flag, its exit code and the end of its output tell."""
    command, output, exit_code = _read(result)
    is_marked = result.failed or isinstance(result.output, BaseException)
    is_known = is_marked or bool(exit_code)
    endpoint = commands.endpoint_of(command, result.arguments)
    if endpoint is not None and (output.flagged or re.match(errors.HTTP_ERROR, output.text)):
        has_failed = True  # Even curl's exit code says only that an answer came.
    elif exit_code == 0 and not is_marked and not commands.hides_exit_code(command):
        has_failed = False
    # If the tool raised before a command could run, the text is the tool's own and no file's.
    elif (readers := commands.readers_in(command)) and not (is_marked and exit_code is None):
        output = Output(_complaints(readers, output.text, is_known))
        has_failed = is_known or bool(output.text)
    elif not command and commands.is_reading_tool(result.tool):
        has_failed = is_marked or output.flagged or _is_only_an_error(output.text, exit_code)
    else:
        has_failed = is_known or output.flagged or _reads_like_a_failure(output, command, endpoint is not None)
    return failure_of(output, command, result.tool, endpoint) if has_failed else None


def has_passed(result: ToolResult) -> bool:
    """True only if it is known to have passed. Where the exit code is unknown or hidden, the output must show it."""
    if find_failure(result):
        return False
    command, output, exit_code = _read(result)
    is_no_shell = not command and bool(result.tool)
    if is_no_shell or (exit_code == 0 and not commands.hides_exit_code(command)):
        return True
    return any(re.search(errors.PASSED, line) for line in _ending(output.text)[-5:])


def pasted_failure(text: str) -> Failure | None:
    """What a person pasted, who thereby says that it is a failure. None if it has no line to search with."""
    failure = failure_of(Output(unwrapped(text).text or text))
    return failure if failure.lines else None


def _read(result: ToolResult) -> tuple[str, Output, int | None]:
    output = unwrapped(result.output)
    exit_code = output.exit_code if result.exit_code is None else result.exit_code
    return result.command or commands.command_in(result.arguments), output, exit_code


def _ending(text: str) -> list[str]:
    lines = plain_lines(text[-_ENDING_CHARS:])[-_ENDING_LINES:]
    return [line[:500] for line in lines if not line.startswith(_AFTERTHOUGHTS)]


def _complaints(readers: list[str], text: str, has_failed: bool) -> str:
    """What the programs or their shell said, without the text that they read. Such a line names its program."""
    ending = _ending(text)
    # Programs with subcommands do not name themselves, but then a complaint is all that they print.
    if set(readers) - commands.READERS and len(ending) <= 3 and (has_failed or re.match("fatal: |Error from ", text)):
        return text
    names = "|".join(map(re.escape, readers))
    own = rf"(?:\S*sh: (?:\w+ )?(?:\d+ ?: )?)?(?:\S*/)?(?:{names}) ?[:：](?!.*binary file matches)"
    shells = rf"\S*sh: .*(?:[Ss]yntax error|unexpected|\b(?:{names})(?:$| ?[:：]))"
    if has_failed:
        shells += r"|\S*sh: .*not found$|parse error: "
    return "\n".join(line for line in ending if re.match(f"{own}|{shells}", line))


def _is_only_an_error(text: str, exit_code: int | None) -> bool:
    """Too short to be a file or a page that quotes one."""
    ending, error = _ending(text), f"{errors.PLAIN_ERROR}|{errors.HTTP_ERROR}|{errors.EXCEPTION}: "
    return 0 < len(ending) <= 2 and bool(exit_code or re.match(error, ending[0]))


def _reads_like_a_failure(output: Output, command: str, is_request: bool) -> bool:
    ending = _ending(output.text)
    if not ending or any(line.startswith("```") for line in ending) or commands.prints_old_text(command):
        return False  # What it shows may quote an error.
    if not command and re.match(f"{errors.PLAIN_ERROR}|{errors.HTTP_ERROR}", output.text):
        return True
    if re.search(errors.WENT_ON, ending[-1]) and not re.search(errors.TROUBLE, ending[-1]):
        return False
    # All of it is stderr, or all that a server answered.
    if (output.stdout == "" or (is_request and len(ending) == 1)) and re.search(
        errors.TROUBLE, failure_of(output).query
    ):
        return True
    last_words = errors.LAST_WORDS if commands.runs_a_script(command) else f"{errors.LAST_WORDS}|{errors.PLAIN_ERROR}"
    return any(re.match(last_words, line) for line in ending[-2:]) or any(
        re.match(errors.HEADLINE, line) for line in ending
    )
