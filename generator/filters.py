"""Jinja filters that turn a value into source text. Whatever the value holds arrives unchanged."""

import json
import re
from collections.abc import Mapping
from typing import Any

from .references import Referenced

_LINE_WIDTH = 92


def python(value: Any) -> str:
    if isinstance(value, Referenced):
        return f"{value.variable} | {python(value.own_keys)}" if value.own_keys else value.variable
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {python(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(python, value)) + "]"
    if isinstance(value, str) and len(value) > _LINE_WIDTH:
        lines = re.findall(rf"(?s).{{1,{_LINE_WIDTH}}}(?:\s|\Z)|.{{1,{_LINE_WIDTH}}}", value)
        return "(\n" + "\n".join(map(repr, lines)) + "\n)"
    return repr(value)


def as_json(value: Any) -> str:
    """JSON that is also valid TOML and YAML: what is printable stays, and the rest is escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in text)


def docstring(text: str) -> str:
    escaped = "".join(
        each if each.isprintable() or each == "\n" else repr(each)[1:-1] for each in text.replace("\\", "\\\\")
    )
    return '"""' + escaped.replace('"', '\\"') + '"""'


def documented(summary: str, arguments: Mapping[str, str]) -> str:
    """The text of a docstring."""
    lines = "".join(f"    {name}: {' '.join(text.split())}\n" for name, text in arguments.items())
    return f"{summary}\n\nArgs:\n{lines}" if lines else summary


def table_cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


FILTERS = {"python": python, "json": as_json, "docstring": docstring, "table_cell": table_cell}
