"""Takes a tool's output out of its wrapping: JSON, HTML, lists of parts, colour codes and a line with the exit code."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from bhived_spec import errors

_CODE_FIELDS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status", "exitStatus", "exit", "rc")
_STATUS_FIELDS = ("status_code", "statusCode", "http_status", "status")
_TEXT_FIELDS = ("content", "text", "json", "result", "output", "stdout", "stderr")
_ERROR_FIELDS = ("error", "errors", "title", "message", "detail", "error_message", "error_description", "reason")
_LIKE_AN_ERROR_FIELD = r"(?i)^err|message|msg|description|details?$"  # Read only where it is known to have failed.
# An API's error repeats the request in these, which may hold an end user's data.
_ECHOES = {"input", "value", "received", "request", "data", "params", "ctx", "url", "headers", "locations"}
_DEEPEST = 6
_LONGEST_REPR = 1_000_000  # Parsing Python is slow, where JSON is not.
_MARGIN = 400  # An exit code stands this close to the start or the end.
_LABELS = r"(?im)</?(?:output|stdout|stderr|error)>|^(?:std(?:out|err)|output): ?"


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
        return _from_text(output, depth)
    if isinstance(output, BaseException) and not hasattr(output, "returncode"):  # A failed process has fields.
        return _from_text(f"{type(output).__name__}: {output}", depth)._replace(flagged=True)
    if isinstance(output, list | tuple):
        return _joined([unwrapped(part, depth + 1) for part in output[-10:]])
    return _from_fields(output if isinstance(output, Mapping) else getattr(output, "__dict__", {}), depth)


def plain_lines(text: str) -> list[str]:
    """The lines that are not blank, as a terminal would show them, and without labels such as `stderr:`."""
    lines = re.sub(_LABELS, "", re.sub(errors.ESCAPE, "", text)).splitlines()
    return [line.rstrip() for line in lines if line.strip()]


def parsed(text: str) -> Any:
    """Frameworks turn a tool's dictionary into JSON or its `repr`, and an object into `Name(field=...)`."""
    start = text[:100].lstrip()
    if not re.match(r"\[?\{|[A-Z]\w+\(\w+=", start):
        return None
    import ast
    import json

    with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if len(text) > _LONGEST_REPR or re.match(r"\[?\{(?!')", start):
            return json.loads(text)
        if isinstance(node := ast.parse(text.strip(), mode="eval").body, ast.Call):
            return {each.arg: each.value.value for each in node.keywords if isinstance(each.value, ast.Constant)}
        return ast.literal_eval(node)
    return None


def _from_text(text: str, depth: int) -> Output:
    if isinstance(fields := parsed(text), dict):
        return unwrapped(fields, depth + 1)
    if (lead := re.match(errors.EXIT_LEAD, text[:_MARGIN])) and not re.fullmatch(r"[45]\d\d", lead[1]):
        return Output(text[lead.end() :], int(lead[1]))
    # An HTTP status or an exception's name, and then a body.
    if start := re.match(r"((?:[^\n{<]{0,200}[:-]\s)?)(?:(?=\[?\{)|(?i:(<!doctype html|<html)))", text):
        body = text[start.end(1) :]
        if start[2]:
            from html import unescape

            text = start[1] + unescape(re.sub(r"<[^<>]*>", "\n", body[:_LONGEST_REPR])).strip()
        elif start[1] and (said := "\n".join(_messages(parsed(body), depth))):
            text = start[1] + said
    ends = [*plain_lines(text[:_MARGIN])[:1], *reversed(plain_lines(text[-_MARGIN:])[-4:])]
    stated = next(filter(None, (re.match(errors.EXIT_LINE, line) for line in ends)), None)
    return Output(text, int(stated[1]) if stated else None)


def _from_fields(fields: Mapping[Any, Any], depth: int) -> Output:
    # Beside an output, `error` is often just stderr.
    stdout = next((fields[name] for name in ("stdout", "output") if isinstance(fields.get(name), str)), None)
    has_streams = stdout is not None and any(isinstance(fields.get(name), str) for name in ("stderr", "error"))
    status = next((fields[name] for name in _STATUS_FIELDS if fields.get(name) in range(400, 600)), None)
    flagged = bool(
        status
        or any(fields.get(name) is True for name in ("is_error", "isError"))
        or any(fields.get(name) is False for name in ("success", "ok"))
        or fields.get("status") == "error"
        or (isinstance(fields.get("error"), str | Mapping) and fields["error"] and not has_streams)
        or (isinstance(fields.get("errors"), list) and fields["errors"])
        or (list(fields) in (["detail"], ["errors"]) and all(fields.values()))
    )
    parts = [unwrapped(fields[name], depth + 1) for name in _TEXT_FIELDS if fields.get(name)]
    names = [*_ERROR_FIELDS, *(["body", "data"] if status else [])]
    if flagged and not has_streams:
        names += [name for name in fields if re.search(_LIKE_AN_ERROR_FIELD, str(name)) and name not in _TEXT_FIELDS]
    said = {name: fields[name] for name in names if name in fields}
    parts += [Output(message) for message in _messages([said.pop("data", ""), said], depth)]
    inner = _joined(parts)
    exit_code = next((fields[name] for name in _CODE_FIELDS if type(fields.get(name)) is int), inner.exit_code)
    text = f"HTTP {status}: {inner.text}".removesuffix(": ") if status else inner.text
    return Output(text, exit_code, flagged or inner.flagged, stdout if has_streams else inner.stdout)


def _messages(body: Any, depth: int) -> Iterator[str]:
    """The texts in an API's error, with a line for each object."""
    if isinstance(body, str) and body:
        yield _from_text(body, depth + 1).text
    elif isinstance(body, list) and depth < _DEEPEST:
        yield from (message for item in body[:20] for message in _messages(item, depth + 1))
    elif isinstance(body, Mapping) and depth < _DEEPEST:
        texts = [text for name in list(body)[:20] if name not in _ECHOES for text in _messages(body[name], depth + 1)]
        if texts:
            yield ("\n" if sum(" " in text for text in texts) > 2 else ": ").join(texts)


def _joined(parts: list[Output]) -> Output:
    if len(parts) == 1:
        return parts[0]
    exit_code = next((part.exit_code for part in reversed(parts) if part.exit_code is not None), None)
    return Output("\n".join(part.text for part in parts), exit_code, any(part.flagged for part in parts))
