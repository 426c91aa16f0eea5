"""Decides whether a tool's result is a failure."""

import re
from typing import Any, NamedTuple

from ._commands import hides_exit_code, only_reads, program_of, runs_a_script
from ._lines import EXCEPTION, SYSTEM_ERROR, error_lines, sameness
from ._output import plain_lines, unwrapped

_ENDING_CHARS, _ENDING_LINES = 20_000, 25

# Each pattern starts at the margin, where quoted source code rarely has such text.
# After these lines, programs print details: stack frames, the offending source line, hints, clean-up.
_HEADLINE = (
    r"Traceback \(most recent call last\):$|  File \".+\", line \d+|Exception in thread |panic: |thread '.*panicked at "
    r"|\S+[:(]\d+[:,\d)]*: (?:fatal )?error\b|(?:error(?:\[\w+\])?|fatal): +\S+[ -]|npm (?:error|ERR!) "
    r"|g?make(?:\[\d+\])?: \*\*\* |FAILED \(\w+=|BUILD FAILED|\[ERROR\] Failed|FAIL\t|Node\.js v\d|ERROR:  \w"
    r"|[= ]*(?:tests finished: |Tests: +)?(?:\d+ [a-z ]+, )*[1-9]\d* (?:failed|errors?|exceptions?)(?:,| in )"
)
# These end the output, or nearly.
_LAST_WORDS = (
    rf"[a-z./][\w./-]*(?: [\w-]+)?: (?:.*[: ])?(?:(?i:{SYSTEM_ERROR})\b|(?:error|ERROR|FATAL|Error [\w ]+): )"
    r"|[a-z][\w.-]*: (?:cannot|can't|unable to|failed to|\(\d+\)) |E: \w|'.+' is not recognized as"
    rf"|(?!Error){EXCEPTION}: +\S|Segmentation fault|Aborted \(core|Killed$|\S+\.go:\d+:\d+: |Cannot connect to "
    r"|\s+at .*(?::\d+\)?|Native Method\))$|\s+\.\.\. \d+ more$|\s+from \S+:\d+:in |\w.*: \[Errno \d+\] \w"
    r"|[✗❌]? ?Failed to \w|\w+: Exiting with failure"
)
_AFTERTHOUGHTS = ("[notice]", "npm notice", "WARNING: ", "hint: ", "note: ")
_PLAIN_ERROR = r"(?:Error|ERROR|FATAL)(?: [\w ()]{1,40})?: +\S"
_ASSERTION = r"(?m)(?i:assert|\bexpect(?:ed)?[(:])|^FAIL(?:ED)?\b(?! to)|DID NOT RAISE|\b\d+ fail(?:ed|ing)\b"


class ToolResult(NamedTuple):
    output: Any
    """Text, an exception, or a mapping or JSON with fields such as `stdout`, `stderr` and `exit_code`."""
    command: str = ""
    exit_code: int | None = None
    failed: bool = False
    """The framework marked it as an error."""
    tool: str = ""
    call_id: str | None = None


class Failure(NamedTuple):
    program: str
    lines: tuple[str, ...]
    """Empty if no line says why, as when `grep` finds nothing."""

    @property
    def query(self) -> str:
        return "\n".join(self.lines)

    @property
    def signature(self) -> str:
        """Equal for two runs that fail in the same way."""
        return sameness(self.query)

    @property
    def is_assertion(self) -> bool:
        """A test found the code wrong, which is the task's own problem and no lesson for others."""
        return re.search(_ASSERTION, self.query) is not None


def find_failure(result: ToolResult) -> Failure | None:
    """None if the tool succeeded, as far as its flag, its exit code and the end of its output tell."""
    output = unwrapped(result.output)
    exit_code = output.exit_code if result.exit_code is None else result.exit_code
    if not (result.failed or exit_code):
        if exit_code == 0 and not hides_exit_code(result.command):
            return None
        if not (output.flagged or _ends_like_a_failure(output.text, result.command)):
            return None
    lines = tuple(error_lines(output.text))
    return Failure(program_of(result.command, "\n".join(lines)) or result.tool, lines)


def _ends_like_a_failure(text: str, command: str) -> bool:
    lines = plain_lines(text[-_ENDING_CHARS:])[-_ENDING_LINES:]
    ending = [line[:500] for line in lines if not line.startswith(_AFTERTHOUGHTS)]
    if only_reads(command):  # A file may hold any text. Only the complaint of the reader or its shell counts.
        return any(re.match(rf"[\w/]+: .*(?i:{SYSTEM_ERROR})$", line) for line in ending[-1:])
    if any(line.startswith("```") for line in ending):  # A document that quotes an error.
        return False
    # A script that catches an error often prints it like this, and goes on.
    last_words = _LAST_WORDS if runs_a_script(command) else f"{_LAST_WORDS}|{_PLAIN_ERROR}"
    return any(re.match(last_words, line) for line in ending[-2:]) or any(re.match(_HEADLINE, line) for line in ending)
