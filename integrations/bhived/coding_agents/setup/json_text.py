"""Edits JSON as text, so that comments, order, indentation and line ends stay as the user wrote them.

`delete` takes out exactly what `put` has put in.
"""

import json
import re
from typing import Any, NamedTuple

Keys = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+")|//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)')
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


class JsonText:
    """Raises ValueError unless the text is a JSON object. Comments are allowed."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._indent = indented[1] if (indented := re.search(r'\n([ \t]+)"', text)) else "  "
        if not _without_comments(text).strip():
            text = f"{text.rstrip()}{self._newline}{{}}{self._newline}".lstrip()
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = text
        self._bare = _without_comments(text)
        self.data: dict[str, Any] = json.loads(self._bare)
        if not isinstance(self.data, dict):
            raise ValueError("it does not hold a JSON object")

    @property
    def has_comments(self) -> bool:
        return self.text != self._bare

    def source(self, keys: Keys) -> str:
        member = self._find(keys)
        return self.text[member.value_start : member.end]

    def replace_source(self, keys: Keys, source: str) -> None:
        member = self._find(keys)
        self._load(self.text[: member.value_start] + source + self.text[member.end :])

    def put(self, keys: Keys, value: object) -> None:
        """Sets a member of an object that exists. An index past the end of a list appends."""
        parent, key = self._find(keys[:-1]), keys[-1]
        members = self._members(parent)
        if key in (member.key for member in members):
            return self.replace_source(keys, self._format(value, self._margin(self._find(keys).start)))

        name = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        at = len(self.text[: parent.end - 1].rstrip())  # After the last member's comment, if it has one.
        is_one_line = "\n" not in self.text[parent.value_start : parent.end]
        if members and is_one_line:
            added = f" {name}{json.dumps(value, ensure_ascii=False)}"
        else:
            outer = self._margin(parent.value_start)
            margin = self._margin(members[-1].start) if members else outer + self._indent
            added = f"{self._newline}{margin}{name}{self._format(value, margin)}"
            added += self._newline + outer if is_one_line else ""
        before = f"{self.text[: members[-1].end]},{self.text[members[-1].end : at]}" if members else self.text[:at]
        return self._load(before + added + self.text[at:])

    def delete(self, keys: Keys) -> None:
        member, siblings = self._find(keys), self._members(self._find(keys[:-1]))
        start = len(self.text[: member.start].rstrip())
        follows_line_comment = _without_comments(f"{self.text[:start]}x").endswith(" ")
        if follows_line_comment and not re.match(r"[ ,]*\r?\n", self.text[member.end :]):
            start = member.start  # Without this line break, the comment would swallow the rest of our line.
        cuts = [(start, member.end)]
        if len(siblings) > 1:
            is_last = member == siblings[-1]
            comma = self._bare.rindex(",", 0, member.start) if is_last else self._bare.index(",", member.end)
            cuts.append((comma, comma + 1))
        text = self.text
        for first, last in sorted(cuts, reverse=True):
            text = text[:first] + text[last:]
        self._load(text)

    def _find(self, keys: Keys) -> _Member:
        start = self._bare.index("{")
        found = _Member("", start, start, self._bare.rindex("}") + 1)
        for key in keys:
            found = {member.key: member for member in self._members(found)}[key]  # Of two alike, the last counts.
        return found

    def _members(self, parent: _Member) -> list[_Member]:
        members: list[_Member] = []
        position = parent.value_start + 1
        while (start := self._next_value(position)) < parent.end - 1:
            key, position = (
                _decode(self._bare, start) if self._bare[parent.value_start] == "{" else (len(members), start)
            )
            value_start = self._next_value(position)
            _, position = _decode(self._bare, value_start)
            members.append(_Member(key, start, value_start, position))
        return members

    def _next_value(self, position: int) -> int:
        gap = _BETWEEN_VALUES.match(self._bare, position)
        return gap.end() if gap else position

    def _margin(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    def _format(self, value: object, margin: str) -> str:
        return json.dumps(value, indent=self._indent, ensure_ascii=False).replace("\n", self._newline + margin)


def _without_comments(text: str) -> str:
    """Spaces take their place, so that every position stays the same."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)
