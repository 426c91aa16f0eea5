"""Adds, changes and removes one table of a TOML file as text, so that everything else stays as the user wrote it.

A TOML editing library would not do: with a table it also removes the comments that introduce the next one.
"""

import json
import re
import tomllib
from typing import Any

from .json_text import Keys


class TomlText:
    """Raises ValueError unless the text is TOML. Keys lead to a table inside a table, as in `[servers.name]`."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self.text = text
        self.data: dict[str, Any] = tomllib.loads(text)

    def put(self, keys: Keys, table: dict[str, Any]) -> None:
        """Adds the table at the end, or the lines that differ to the table that is there."""
        outer, name = map(str, keys)
        header, present = f"[{outer}.{name}]", self.data.get(outer, {}).get(name)
        text = self.text
        if present is None:
            body = text.rstrip("\r\n")
            text = f"{body}{self._newline * 2 if body else ''}{header}{text[len(body) :] if text else self._newline}"
        for key, value in reversed(table.items()):
            if value != (present or {}).get(key):
                text = self._with_line(text, keys, key, value)
        self._load(text, keys, table)

    def delete(self, keys: Keys) -> None:
        text = re.sub(self._section(keys, r"(?:\..*?)?"), "", self.text)
        self._load(text, keys, None)

    def _with_line(self, text: str, keys: Keys, key: str, value: object) -> str:
        line = f"{key} = {json.dumps(value, ensure_ascii=False)}"  # Strings and lists are alike in JSON and TOML.

        def changed(section: re.Match[str]) -> str:
            replaced, count = re.subn(
                rf"(?m)^[ \t]*{key}[ \t]*=[ \t]*(?:\[[^\]]*)?[^\r\n]*", lambda _: line, section[0]
            )
            return replaced if count else f"{section['header']}{self._newline}{line}{section['body']}"

        return re.sub(self._section(keys), changed, text)

    @staticmethod
    def _section(keys: Keys, subtables: str = "") -> str:
        """From the line breaks before a table's header to the end of its last line that is not a comment."""
        name = r"\s*\.\s*".join(rf"""["']?{key}["']?""" for key in keys)
        header = rf"(?<![\r\n])[\r\n]*^[ \t]*\[\s*{name}{subtables}\s*\][^\r\n]*"
        return rf"(?m)(?P<header>{header})(?P<body>(?:(?:\s|#.*+)*+[^\s\[#][^\r\n]*)*)"

    def _load(self, text: str, keys: Keys, table: dict[str, Any] | None) -> None:
        """Accepts the new text only if the table is as it should be, and nothing else has changed."""
        outer, name = map(str, keys)
        tables = {**self.data.get(outer, {}), name: table}
        expected = {**self.data, outer: {key: value for key, value in tables.items() if value is not None}}
        try:
            data = tomllib.loads(text)
        except ValueError:
            data = None
        if data is None or {outer: {}, **data} != expected:
            raise ValueError(f"it writes `{outer}` in a form that setup cannot edit; use [{outer}.NAME] tables")
        self.text, self.data = text, data
