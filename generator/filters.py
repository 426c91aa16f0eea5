"""Jinja filters that turn a value into source text. Whatever the value holds arrives unchanged."""

import json
import re
from typing import Any

_LINE_WIDTH = 92


def python(value: Any) -> str:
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


def table_cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


FILTERS = {"python": python, "json": as_json, "table_cell": table_cell}
