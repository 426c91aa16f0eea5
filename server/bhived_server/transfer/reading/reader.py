"""What the readers of all formats share: the user's options, masking, and what the user must be told."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bhived_server.errors import HiveError


class LeftOut(NamedTuple):
    place: str
    cause: str


@dataclass(frozen=True)
class FieldNames:
    """Where a file that we did not export keeps a lesson's parts."""

    title: str = "title"
    text: tuple[str, ...] = ("text",)
    """Several, such as a symptom and a solution, are joined under their names."""
    id: str = "id"


@dataclass
class Reader:
    mask: Callable[[str], str]
    """Replaces credentials. It is the client's guard, which the hive cannot import."""
    kind: str | None = None
    """The type of the lessons that name none."""
    names: FieldNames = field(default_factory=FieldNames)
    is_day_first: bool | None = None
    """How to read a date such as 03/04/2021."""
    trusts_ids: bool = False
    """Whether any `id` in a note's front matter makes it one lesson. Otherwise it needs a `type` too."""
    most_topics: int = 100_000
    """In one note."""
    left_out: list[LeftOut] = field(default_factory=list)
    masked_at: list[str] = field(default_factory=list)

    def leave_out(self, place: str, cause: str) -> None:
        self.left_out.append(LeftOut(place, cause))

    def masked(self, value: Any, place: str, file_text: str = "") -> Any:
        """With each of its texts masked. Given the text of their file, it notes the lines."""
        changed: dict[str, str] = {}

        def walk(part: Any) -> Any:
            if isinstance(part, dict):
                return {name: walk(each) for name, each in part.items()}
            if isinstance(part, list):
                return list(map(walk, part))
            if isinstance(part, str) and (masked := self.mask(part)) != part:
                changed[part] = masked
                return masked
            return part

        result = walk(value)
        if changed:
            numbers = _lines_changed("\n".join(changed), "\n".join(changed.values()), file_text)
            self.masked_at += [f"{place}, line {number}" for number in numbers] or [place]
        return result


def decoded(content: bytes, place: str) -> str:
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise HiveError(f"{place}: it is not UTF-8 text; save it as UTF-8") from None


def _lines_changed(text: str, masked: str, file_text: str) -> list[int]:
    """The text may have been converted, so a line that the file lacks is found by the longest word that it lost."""
    changed = Counter(text.split("\n")) - Counter(masked.split("\n"))
    lines = file_text.split("\n")
    kept = set(re.findall(r"\w+", masked))
    lost = {max(set(re.findall(r"\w+", line)) - kept, key=len, default="") for line in changed.keys() - lines}
    return [n for n, line in enumerate(lines, 1) if line in changed or not lost.isdisjoint(re.findall(r"\w+", line))]
