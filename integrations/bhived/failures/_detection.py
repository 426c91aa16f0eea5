"""Decides whether a tool's result is a failure."""

import re
from typing import Any, NamedTuple

from ._commands import command_in, hides_exit_code, is_reading_tool, readers_in, runs_a_script
from ._failure import Failure, failure_of
from ._lines import EXCEPTION, SYSTEM_ERROR, TROUBLE, error_lines
from ._output import Output, plain_lines, unwrapped

_ENDING_CHARS, _ENDING_LINES = 20_000, 25

# Each pattern starts at the margin, where quoted source code rarely has such text.
# After these lines, programs print details: stack frames, the offending source line, hints, clean-up.
_HEADLINE = (
    r"Traceback \(most recent call last\):$|  File \".+\", line \d+|Exception in thread |panic: |thread '.*panicked at "
    r"|\S+[:(]\d+[:,\d)]*: (?:fatal )?error\b|(?:error(?:\[\w+\])?|fatal): +\S+[ -]|npm (?:error|ERR!) "
    r"|CONFLICT \(|terminate called |git: '.+' is not a git|\[ERROR\] Re-run Maven|Node\.js v\d|ERROR:  \w"
    r"|(?:g?make(?:\[\d+\])?|\S+:\d+): \*\*\* |FAILED \(\w+=|BUILD FAILED|\[ERROR\] Failed|FAIL\t"
    r"|[= ]*(?:tests finished: |Tests: +)?(?:\d+ [a-z ]+, )*[1-9]\d* (?:failed|errors?|exceptions?)(?:,| in )"
)
# These end the output, or nearly.
_LAST_WORDS = (
    rf"[a-z./][\w./-]*(?: [\w-]+)?: (?:.*[: ])?(?:(?i:{SYSTEM_ERROR})\b|(?:error|ERROR|FATAL|Error [\w ]+): )"
    r"|[a-z][\w.-]*: (?:cannot|can't|unable to|failed to|\(\d+\)) |E: \w|'.+' is not recognized as"
    rf"|(?!Error){EXCEPTION}: +\S|Segmentation fault|Aborted \(core|Killed$|\S+\.go:\d+:\d+: |Cannot connect to "
    r"|\s+at .*(?::\d+\)?|Native Method\))$|\s+\.\.\. \d+ more$|\s+from \S+:\d+:in |\w.*: \[Errno \d+\] \w"
    r"|[✗❌]? ?Failed to \w|\w+: Exiting with failure|tar: Error is not|\S+: No module named |BEGIN failed--"
    r"|\s+\+-{30,}$"  # The end of an exception group.
)
_AFTERTHOUGHTS = ("[notice]", "npm notice", "WARNING: ", "hint: ", "note: ")
_WENT_ON = r"\b(?:INFO|DEBUG)\b|(?i:^\W*(?:done|ok|success|finished|completed|recovered)\b|successfully|\d passed)"
_PASSED = r"(?i:\b[1-9]\d* pass(?:ed|ing)\b|^\W*(?:ok|pass|build success\w*)\b|successfully)"
_PLAIN_ERROR = r"(?:Error|ERROR|FATAL)(?: [\w ()]{1,40})?: +\S"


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
    result = result._replace(command=result.command or command_in(result.arguments))
    output = unwrapped(result.output)
    exit_code = output.exit_code if result.exit_code is None else result.exit_code
    is_marked = result.failed or isinstance(result.output, BaseException)
    if exit_code == 0 and not is_marked and not hides_exit_code(result.command):
        return None

    # If the tool raised before a command could run, the text is the tool's own and no file's.
    if (readers := readers_in(result.command)) and not (is_marked and exit_code is None):
        output = Output(_complaints(readers, output.text))
        has_failed = is_marked or bool(exit_code or output.text)
    elif not result.command and is_reading_tool(result.tool):
        has_failed = is_marked or output.flagged or _is_only_an_error(output.text, exit_code)
    else:
        has_failed = is_marked or bool(exit_code) or output.flagged or _reads_like_a_failure(output, result.command)
    return failure_of(output, result.command, result.tool) if has_failed else None


def has_passed(result: ToolResult) -> bool:
    """True only if it is known to have passed. Where the exit code is unknown or hidden, the output must show it."""
    if find_failure(result):
        return False
    command, output = result.command or command_in(result.arguments), unwrapped(result.output)
    exit_code = output.exit_code if result.exit_code is None else result.exit_code
    is_no_shell = not command and bool(result.tool)
    if is_no_shell or (exit_code == 0 and not hides_exit_code(command)):
        return True
    return any(re.search(_PASSED, line) for line in _ending(output.text)[-5:])


def pasted_failure(text: str) -> Failure | None:
    """What a person pasted, who thereby says that it is a failure. None if it has no line to search with."""
    failure = failure_of(unwrapped(text))
    return failure if failure.lines else None


def _ending(text: str) -> list[str]:
    lines = plain_lines(text[-_ENDING_CHARS:])[-_ENDING_LINES:]
    return [line[:500] for line in lines if not line.startswith(_AFTERTHOUGHTS)]


def _complaints(readers: list[str], text: str) -> str:
    """What the programs or their shell said, without the text that they read. Such a line names its program."""
    ending = _ending(text)
    if {"git", "docker", "kubectl"} & set(readers) and len(ending) <= 3:  # These do not name themselves.
        return text if ending and re.match("fatal: |error: |Error |Cannot connect", ending[0]) else ""
    names = "|".join(map(re.escape, readers))
    own = rf"(?:\S*sh: (?:line )?(?:\d+: )?)?(?:\S*/)?(?:{names}): (?!.*binary file matches)"
    shells = rf"\S*sh: .*(?:syntax error|unexpected|: (?:{names})$)"
    return "\n".join(line for line in ending if re.match(f"{own}|{shells}", line))


def _is_only_an_error(text: str, exit_code: int | None) -> bool:
    """Too short to be a file or a page that quotes one."""
    ending = _ending(text)
    return 0 < len(ending) <= 2 and bool(exit_code or re.match(rf"{_PLAIN_ERROR}|{EXCEPTION}: ", ending[0]))


def _reads_like_a_failure(output: Output, command: str) -> bool:
    ending = _ending(output.text)
    if not ending or any(line.startswith("```") for line in ending):  # A document that quotes an error.
        return False
    if re.search(_WENT_ON, ending[-1]) and not re.search(TROUBLE, ending[-1]):  # The program got over it.
        return False
    if output.stdout == "" and re.search(TROUBLE, "\n".join(error_lines(output.text))):  # All of it is stderr.
        return True
    # A script that catches an error often prints it like this, and goes on.
    last_words = _LAST_WORDS if runs_a_script(command) else f"{_LAST_WORDS}|{_PLAIN_ERROR}"
    return any(re.match(last_words, line) for line in ending[-2:]) or any(re.match(_HEADLINE, line) for line in ending)
