"""Takes a tool's output out of its wrapping: JSON, lists of parts, colour codes and a line with the exit code."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

_CODE_FIELDS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status", "exitStatus", "exit", "rc")
_TEXT_FIELDS = ("content", "text", "json", "result", "output", "stdout", "stderr", "message", "error_message", "error")
_DEEPEST = 6
_LONGEST_REPR = 1_000_000  # Parsing Python is slow, where JSON is not.
_MARGIN = 400  # An exit code stands this close to the start or the end.

_LABELS = r"(?im)</?(?:output|stdout|stderr|error)>|^(?:std(?:out|err)|output): ?"
_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|\([A-Z])"
# "Exit code 1", "[exit: 1]", "<returncode>1</returncode>", "Process exited with status 1". Not a script's `exit 1`.
_EXIT_LINE = (
    r"(?im)^(?!#|//|\*|if |echo |print)(?:[\[(<]?[\w:'`-]+ ){0,7}?[\[(<]?"
    r"(?:(?:exit|return)(?:ed with)?[ _-]?(?:code|status)(?::? |[:=>])"
    r"|(?:exit|rc)(?:: ?|=)|(?<=[\[(])exit |exited with )"
    r"(-?\d{1,10})(?:</\w+>|[\])>.:]{0,2})[ \t\r]*$"
)
# The same before the output's first line: "Command failed with exit code 1: ...", "[exit 1] ...".
_EXIT_LEAD = (
    r"(?i)(?!if )(?:[\w:]+ ){0,6}?[\[(]?"
    r"(?:(?:exit(?:ed with)?|return|failed with)[ _-]?(?:code|status)[:= ] ?|(?:exit|rc)=|(?<=[\[(])exit )"
    r"(-?\d{1,10})(?:[\])][:.]?|[:,]|\.?(?= (?:std|output|error)))\s"
)


class Output(NamedTuple):
    text: str
    exit_code: int | None = None
    flagged: bool = False
    """The wrapping says that it is an error."""
    stdout: str | None = None
    """The part of the text that is ordinary output, if the wrapping keeps it apart."""


def unwrapped(output: Any, depth: int = 0) -> Output:
    if depth > _DEEPEST:
        return Output("")
    if isinstance(output, bytes):
        output = output.decode(errors="replace")
    if isinstance(output, str):
        if fields := _parsed(output):
            return unwrapped(fields, depth + 1)
        if lead := re.match(_EXIT_LEAD, output[:_MARGIN]):
            return Output(output[lead.end() :], int(lead[1]))
        return Output(output, _stated_exit_code(output))
    if isinstance(output, BaseException) and not hasattr(output, "returncode"):  # A failed process has fields.
        return Output(f"{type(output).__name__}: {output}", flagged=True)
    if isinstance(output, list | tuple):
        return _joined([unwrapped(part, depth + 1) for part in output[-10:]])
    return _from_fields(output if isinstance(output, Mapping) else getattr(output, "__dict__", {}), depth)


def plain_lines(text: str) -> list[str]:
    """The lines that are not blank, as a terminal would show them, and without labels such as `stderr:`."""
    return [line.rstrip() for line in re.sub(_LABELS, "", re.sub(_ESCAPES, "", text)).splitlines() if line.strip()]


def states_exit_code(line: str) -> bool:
    return re.match(_EXIT_LINE, line) is not None


def _from_fields(fields: Mapping[Any, Any], depth: int) -> Output:
    inner = _joined([unwrapped(fields[name], depth + 1) for name in _TEXT_FIELDS if fields.get(name)])
    exit_code = next((fields[name] for name in _CODE_FIELDS if type(fields.get(name)) is int), inner.exit_code)
    # Beside an output, `error` is often just stderr.
    stdout = next((fields[name] for name in ("stdout", "output") if isinstance(fields.get(name), str)), None)
    has_streams = stdout is not None and any(isinstance(fields.get(name), str) for name in ("stderr", "error"))
    flagged = (
        inner.flagged
        or any(fields.get(name) is True for name in ("is_error", "isError"))
        or any(fields.get(name) is False for name in ("success", "ok"))
        or (isinstance(status := fields.get("status"), str) and status == "error")
        or (isinstance(error := fields.get("error"), str | Mapping) and bool(error) and not has_streams)
    )
    return Output(inner.text, exit_code, flagged, stdout if has_streams else inner.stdout)


def _joined(parts: list[Output]) -> Output:
    if len(parts) == 1:
        return parts[0]
    exit_code = next((part.exit_code for part in reversed(parts) if part.exit_code is not None), None)
    return Output("\n".join(part.text for part in parts), exit_code, any(part.flagged for part in parts))


def _parsed(text: str) -> dict[Any, Any] | None:
    """Frameworks turn a tool's dictionary into JSON or its `repr`, and an object into `Name(field=...)`."""
    start = text[:100].lstrip()
    if not re.match(r"\{|[A-Z]\w+\(\w+=", start):
        return None
    import ast
    import json

    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if len(text) > _LONGEST_REPR or re.match(r"\{(?!')", start):
            fields = json.loads(text)
        elif isinstance(node := ast.parse(text.strip(), mode="eval").body, ast.Call):
            fields = {each.arg: each.value.value for each in node.keywords if isinstance(each.value, ast.Constant)}
        else:
            fields = ast.literal_eval(node)
        return fields if isinstance(fields, dict) else None
    return None


def _stated_exit_code(text: str) -> int | None:
    for line in [*plain_lines(text[:_MARGIN])[:1], *reversed(plain_lines(text[-_MARGIN:])[-4:])]:
        if stated := re.match(_EXIT_LINE, line):
            return int(stated[1])
    return None
