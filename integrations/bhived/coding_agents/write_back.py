"""Notices when the agent has fixed something that the hive did not know, and that others may meet too."""

import hashlib
import re

from bhived.failures import Failure, ToolResult, find_failure, program_of
from bhived.recall import Ledger
from bhived_spec.hosts import WRITE_BACK

from .conversations import Memory

_MOST_UNEXPLAINED = 50
_LONGEST_COMMAND = _END_OF_OUTPUT = 20_000
_STEP = r"""(?s)(?:"[^"]*"|'[^']*'|<<.*|\\.|[^;&|\n()])+"""
_REDIRECTION = r"\d?>+ ?(?:&\d|[^\s;&|]+)"
_ONLY_ASKS = {"--help", "-h", "--version", "-V"}
_FILE_TOOLS = {"cat", "cd", "cmp", "cp", "diff", "find", "grep", "head", "ls", "mv", "rg", "rm", "sed", "tail"}

# Errors of the code that the agent is writing, or of a path that it guessed...
_OWN_MISTAKE = (
    r"(?m)\b(?:Syntax|Indentation|Tab|Name|UnboundLocal|ZeroDivision|Index|Key|Lookup|Type|Value|Validation|Recursion"
    r"|NotImplemented|Attribute|Reference|Range)Error\b|NullPointer|OutOfBounds|panicked at|^panic: runtime"
    r"|syntax error|\.\w+[:(]\d+[:,\d)]*:? (?:error|undefined|[A-Z]+\d+)|\berror(?:\[E\d+\]| TS\d+)|^\d+:\d+ error"
    r"|can't open file|file or directory not found|^Failed: |fixture '\w+' not found|no collectors|\.py: error: "
)
# Any other exception counts too if the project's own code raised it, and not an installed library...
_PYTHON_FRAME = r'File "([^"\n]+)", line \d|(?m:^(\S+\.py):\d+: )'
_LIBRARY = r"(?:site|dist)-packages"
_TROUBLE_AROUND_THE_CODE = (
    r"(?:Import|NotFound|OS|IO|Permission|Connection\w*|Timeout|SSL\w*|HTTP|URL|Operational|Runtime|Memory|Process)Error"
    r"|Errno|Configur|'ascii' codec|(?i:not set|refused|denied|timed out|certificate|unauthorized)"
)
# ...unless they point at a library's version or at the environment.
_OUTSIDE_CAUSE = (
    r"module '[\w.]+' has no attribute|[Cc]annot find module|\.h(?:pp)?: No such file|KeyError: '[A-Z_]{4,}'"
    r"|(?i:\b(?:deprecated|removed|no longer|version|incompatib\w+|environment|(?<!No )installed|api.key|locale)\b)"
)


def reminder_after(result: ToolResult, ledger: Ledger, memory: Memory) -> str | None:
    """Notes a failure that no lesson explains, and reminds the model once when such a command passes."""
    if memory.was_reminded:
        return None
    failure = find_failure(result)
    if failure and ledger.matched(failure) is False and _lies_outside_the_task(failure, str(result.output)):
        failed = [run for run, program in _runs_in(result.command).items() if program == failure.program]
        memory.unexplained = [*memory.unexplained, *failed[-1:]][-_MOST_UNEXPLAINED:]
    elif not failure and memory.unexplained and _runs_in(result.command).keys() & set(memory.unexplained):
        memory.unexplained, memory.was_reminded = [], True
        return WRITE_BACK
    return None


def _lies_outside_the_task(failure: Failure, output: str) -> bool:
    if failure.is_assertion or not failure.lines:
        return False
    if failure.program in _FILE_TOOLS and not re.search(r"\boption\b|not found|denied", failure.query):
        return False
    if re.search(_OUTSIDE_CAUSE, failure.query):
        return True
    is_projects_own = _was_raised_by_the_project(output) and not re.search(_TROUBLE_AROUND_THE_CODE, failure.query)
    return not (is_projects_own or re.search(_OWN_MISTAKE, failure.query))


def _was_raised_by_the_project(output: str) -> bool:
    files = ["".join(groups) for groups in re.findall(_PYTHON_FRAME, output[-_END_OF_OUTPUT:])]
    innermost = next((file for file in reversed(files) if re.search(_LIBRARY, file) or "/lib/python" not in file), None)
    return innermost is not None and not re.search(_LIBRARY, innermost)


def _runs_in(command: str) -> dict[str, str]:
    """The program of each step in a command line, by a digest that is the same when that step runs again.

    A fix often adds an option, a variable or another step, or turns `python` into `python3`. So none of these counts.
    """
    runs = {}
    for step in re.findall(_STEP, re.sub(_REDIRECTION, "", command[:_LONGEST_COMMAND])):
        if program := program_of(step, ""):
            words = step.partition(program)[2].split()
            if _ONLY_ASKS.isdisjoint(words):
                run = [program.rstrip("0123456789."), *(word for word in words if not word.startswith("-"))]
                runs[hashlib.sha256(ascii(run).encode()).hexdigest()[:16]] = program
    return runs
