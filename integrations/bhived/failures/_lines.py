"""Picks the few lines of a failure's output that say what went wrong."""

import re

from ._output import plain_lines, states_exit_code

_MOST_LINES = 3
_LONGEST_LINE = 300
_READ_AT_START, _READ_AT_END = 20_000, 200_000
_LINES_AT_START, _LINES_AT_END = 500, 5_000

EXCEPTION = r"(?:[\w$]+(?:\.|::))*(?:[A-Z]\w*)?(?:Error|Exception)"
SYSTEM_ERROR = (
    r"(?:command )?not found|no such file or directory|permission denied|operation not permitted"
    r"|connection (?:refused|reset|timed out)|no space left on device|address already in use|read-only file system"
    r"|segmentation fault|out of memory|too many open files|not recognized as (?:an internal|the name)"
)

# What loggers and test runners put before a message.
_PREFIX = (
    r"^(?:\[?\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?\]?|\[?\d\d:\d\d:\d\d[\d.,]*\]?|#\d+ [\d.]+ "
    r"|E {2,}|npm (?:error|ERR!)|\s+\| (?=[\w.]+: )|[\s×✗✖❌╰─▶│]+)+"
)
# Source code, stack frames, warnings and advice, whatever words they hold.
_NOT_A_MESSAGE = (
    r"(?:\d+\s*[|│:]|[|>^~#+]|at \S+ ?\(|at .*:\d+\)?$|File \"|Traceback |During handling|The above exception"
    r"|(?:raise|throw|except|return|assert|def|class|import|from|if|with)\b|\S+\.py:\d+: (?:in )?\w+$|[\w.]+\([^:]*\)$"
    r"|(?i:(?:\S+ )?\[?(?:\w*warning|warn|note|hint|help|info|debug|usage)\b[\]: ]))"
)
# Lines that say only that something failed, or where to read more.
_SUMMARY = (
    r"(?i)^(?:FAIL(?:ED)?|ERROR):? +(?:\S+(?:::|\.py)|\S+ \([\w.]+\)|\(|collecting |at setup)|^[=_!-]{3}|^\W*\w+\W*$"
    r"|(?:^|[=,:;/] +|(?:found|with|and) )\d+ (?:failed|errors?|failures?|failing|exceptions?|problems?)\b"
    r"|\*\*\* .*Error \d|re-run maven|\[help 1\] http|error is not recoverable|returned status \d|BEGIN failed"
    r"|aborting due to|complete log|for more information"
    r"|(?:exit (?:status|code):? \d|\d exit status|could not compile|build fail|compilation (?:terminated|failed))"
    r"(?!.*: \w+ \w)"  # Unless the cause follows on the same line.
    r"|\b(?:no|0) (?:errors?|issues)\b|(?:this|previous) error|subprocess-exited|^(?:errno|syscall|path) |https?://\S+/issues"
)
_TELLING = (
    rf"(?:^|[\s(\[]){EXCEPTION}(?: \[\w+\])?: +\S|^Caused by: |^what\(\): |^E: |^code E[A-Z]|panicked at "
    r"|(?i:(?:^|: |\] |\) )\[?(?:fatal error|error|fatal|panic)(?:\[\w+\]| [A-Z]*\d+(?: \(\w+\))?)?[:\]])"
    rf"|(?i:: (?:{SYSTEM_ERROR})|undefined (?:reference|symbol))|\[Errno -?\d+\]|^\S+\.go:\d+:\d+: "
)
TROUBLE = (
    rf"(?i)(?<![\w/'-])(?:{SYSTEM_ERROR}|errors?|exception|fail(?:ed|ure|s)?|fatal|cannot|can't|could ?n[o']t"
    r"|unable to|invalid|denied|refused|rejected|timed out|unknown|unrecognized|unexpected|unsupported|missing|no such"
    r"|conflict|not (?:be )?(?:installed|supported|allowed|defined|available|registered)|does ?n[o']t exist"
    r"|already exists|no module named|is not a|not in \w+ format|unauthorized|forbidden|exceeded|killed"
    r"|abort(?:ed|ing))\b"
)
# Folders say where this machine keeps things. Short system paths, such as /var/run/docker.sock, are the same for all.
_FOLDERS = (
    r"(?<![\w/:.~@\\-])(?!/(?:etc|var|usr|bin|dev|run|proc|sys)(?:/[\w.-]+){1,3}(?![\w./-]))"
    r"(?:(?:~|\.{1,2})?/(?:[\w.@+-]+/)+|[A-Z]:\\(?:[\w.@+ -]+\\)+|(?:[\w.-]+/)+(?=[\w.-]+\.\w+[:(]\d))(?=[\w.])"
)
_VARYING = (
    r"0x[0-9a-f]+|\b[0-9a-f]{8,}\b|[:(]\d+[:,]\d+|:\d+:|line \d+|\btmp\w+|[\d.]+ ?m?s\b|\d\d:\d\d[\d:.]*"
    r"|\(\d+\) (?=panicked)"
)


def error_lines(output: str, stdout: str | None = None) -> list[str]:
    """At most three, in their order, without colour, time stamps and folders.

    If no line names an error, the last sentence stands in, unless it is known to be part of `stdout`.
    """
    if len(output) > _READ_AT_START + _READ_AT_END:  # Whole lines only: the guard would miss half a secret.
        output = output[:_READ_AT_START].rpartition("\n")[0] + "\n" + output[-_READ_AT_END:].partition("\n")[2]
    lines = plain_lines(output)
    del lines[_LINES_AT_START:-_LINES_AT_END]
    raised = _ends_of_tracebacks(lines)
    messages = {index: message for index, line in enumerate(lines) if (message := _message(line, index in raised))}
    specific = {index: message for index, message in messages.items() if not re.search(_SUMMARY, message)}
    chosen = (
        [index for index in messages if index in raised or (index in specific and _is_telling(lines, index, messages))]
        or [index for index, message in specific.items() if re.search(TROUBLE, message)]
        or [index for index, message in messages.items() if re.match(r"(?:FAILED|ERROR) \S+ - ", message)]
        or [index for index, message in specific.items() if _is_prose(message) and message not in (stdout or "")][-1:]
    )
    # Compilers name the cause first, and interpreters last.
    del chosen[50:-50]
    found = {sameness(line): line for index in chosen if (line := _completed(index, messages))}
    distinct = [line for key, line in found.items() if not any(key != other and key in other for other in found)]
    return distinct if len(distinct) <= _MOST_LINES else [distinct[0], *distinct[1 - _MOST_LINES :]]


def other_lines(output: str) -> list[str]:
    """The messages at the end of an output, the last first."""
    messages = {index: _message(line, False) or "" for index, line in enumerate(plain_lines(output[-_READ_AT_START:]))}
    return [_completed(index, messages) for index in reversed(messages) if messages[index]]


def sameness(line: str) -> str:
    """The line without what differs between two runs that fail in the same way."""
    return re.sub(_VARYING, "", line)


def _ends_of_tracebacks(lines: list[str]) -> set[int]:
    """Where Python names what was raised, which may be any class: on the first line after the indented frames."""
    ends, depth = set(), None
    for index, line in enumerate(lines):
        text = line.lstrip()
        if text.startswith('File "') and ", line " in text:
            depth = len(line) - len(text)
        elif depth is not None and len(line) - len(text) < max(depth, 1):
            depth = None
            if re.match(r"[\w.]*[A-Z]\w+(?::|$)|\w+\.\w+: ", text):
                ends.add(index)
    return ends


def _message(line: str, is_raised: bool) -> str | None:
    if len(line) > _LONGEST_LINE * 2:
        line = line[: _LONGEST_LINE * 2].rpartition(" ")[0]  # Between words, so that no secret is cut in two.
    message = re.sub(_PREFIX, "", line)
    if is_raised or (line.startswith("E  ") and re.match(r"[\w.]+: |assert ", message)):
        return message
    is_code = line.startswith(("    ", "\t")) and not re.match(rf"{EXCEPTION}: |(?i:error|fatal)\b:? \w", message)
    return None if is_code or re.match(_NOT_A_MESSAGE, message) or states_exit_code(message) else message


def _is_telling(lines: list[str], index: int, messages: dict[int, str]) -> bool:
    if lines[index].startswith("E  "):  # pytest marks the error with these. The first of a run has the message.
        return index == 0 or not lines[index - 1].startswith("E")
    return re.search(_TELLING, messages[index]) is not None


def _is_prose(message: str) -> bool:
    return re.search(r"(?:\b[^\W\d_]+[,:]? ){2}[^\W\d_]+", message) is not None and not re.search(r"[=;{}]", message)


def _completed(index: int, messages: dict[int, str]) -> str:
    """A line that ends in a colon, or is only an error's code, goes on in the next."""
    line = messages[index]
    if line.endswith(":") or line.startswith("code E"):
        line += " " + (messages.get(index + 1) or messages.get(index + 2, ""))
    line = " ".join(re.sub(_FOLDERS, "", line).split())
    return line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE].rpartition(" ")[0]
