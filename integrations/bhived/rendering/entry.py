"""What the block and the report have in common: the facts about a note, and the part of it that they show."""

import re
from typing import NamedTuple, Self

from bhived._hits import FailedApproach, Lesson, Note, is_mistake
from bhived_spec import texts

from .excerpt import Excerpter
from .fence import cleaned, code, guttered_length

_LONGEST_TEXT = 100_000  # Five times what a hive takes.
_ENOUGH_WITHOUT_PASSAGE = 2_000


class Body(NamedTuple):
    """A hit's text, cleaned: the passage that the server chose, or else all of it."""

    text: str
    is_passage: bool

    @classmethod
    def of(cls, hit: Note | FailedApproach) -> Self:
        passage = "" if isinstance(hit, FailedApproach) else hit.passage or ""
        is_passage = passage.strip() not in ("", hit.text.strip())
        return cls(cleaned((passage if is_passage else hit.text)[:_LONGEST_TEXT]), is_passage)

    @property
    def length(self) -> int:
        return guttered_length(self.text)

    @property
    def may_be_part(self) -> bool:
        """Whether less than the whole lesson may be shown, however much room there is."""
        return self.is_passage or self.length > _ENOUGH_WITHOUT_PASSAGE

    def within(self, limit: int, excerpter: Excerpter) -> tuple[str, bool]:
        """The text to show, and whether the lesson has more."""
        text = excerpter.cut(self.text, limit, None if self.is_passage else _ENOUGH_WITHOUT_PASSAGE)
        return text, self.is_passage or text != self.text


def facts(note: Note, *more: str) -> str:
    """Type, standing, date, votes and id."""
    kind, standing = texts.MISTAKE_LABEL, ""
    if isinstance(note, Lesson):
        kind = kind if is_mistake(note) else _word(note.type)
        if note.is_contested:
            standing = "disputed" if note.status == "active" else _word(note.status)
    counts = {texts.VOTES_FOR: note.corroboration_count, texts.VOTES_AGAINST: note.contradiction_count}
    votes = [label.format(count=count) for label, count in counts.items() if count]
    date = _word((note.updated_at or "")[:10])
    return ", ".join(filter(None, [kind, standing, date, *votes, *more, id_fact(note.id)]))


def source(note: Note) -> str:
    """`team`, `public` or `upstream`. Another hive's team is not the reader's."""
    return note.tier if note.origin == "own" else note.origin


def id_fact(lesson_id: str) -> str:
    return f"bhived_id {code(lesson_id)}"


def _word(value: str) -> str:
    """A server's value, without the punctuation with which it could pose as more facts."""
    return re.sub(r"[^\w-]", "", value[:20])
