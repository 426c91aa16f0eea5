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


class Output(NamedTuple):
    text: str
    exit_code: int | None = None
    flagged: bool = False
    """The wrapping says that it is an error."""


def unwrapped(output: Any, depth: int = 0) -> Output:
    if depth > _DEEPEST:
        return Output("")
    if isinstance(output, bytes):
        output = output.decode(errors="replace")
    if isinstance(output, str):
        fields = _parsed(output)
        return unwrapped(fields, depth + 1) if fields else Output(output, _stated_exit_code(output))
    if isinstance(output, BaseException):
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
    flagged = (
        inner.flagged
        or any(fields.get(name) is True for name in ("is_error", "isError"))
        or any(fields.get(name) is False for name in ("success", "ok"))
        or (isinstance(status := fields.get("status"), str) and status == "error")
        or (isinstance(error := fields.get("error"), str | Mapping) and bool(error))
    )
    return Output(inner.text, exit_code, flagged)


def _joined(parts: list[Output]) -> Output:
    exit_code = next((part.exit_code for part in reversed(parts) if part.exit_code is not None), None)
    return Output("\n".join(part.text for part in parts), exit_code, any(part.flagged for part in parts))


def _parsed(text: str) -> dict[Any, Any] | None:
    """Frameworks turn a tool's dictionary into JSON, or into its `repr`."""
    start = text[:100].lstrip()
    if not start.startswith("{"):
        return None
    import ast
    import json

    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        is_repr = start.startswith("{'") and len(text) <= _LONGEST_REPR
        fields = ast.literal_eval(text.strip()) if is_repr else json.loads(text)
        return fields if isinstance(fields, dict) else None
    return None


def _stated_exit_code(text: str) -> int | None:
    for line in [*plain_lines(text[:_MARGIN])[:1], *reversed(plain_lines(text[-_MARGIN:])[-4:])]:
        if stated := re.match(_EXIT_LINE, line):
            return int(stated[1])
    return None
