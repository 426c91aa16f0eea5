"""What the block and the report have in common: the facts about a note, and the part of it that they show."""

import re
from contextlib import suppress
from datetime import date
from typing import NamedTuple, Self

from bhived_spec import texts

from ..hits import FailedApproach, Lesson, Note, is_mistake
from .excerpt import Excerpter
from .fence import cleaned, code, guttered_length

_LONGEST_TEXT = 100_000  # Five times what a hive takes.
_ENOUGH_WITHOUT_PASSAGE = 2_000
# Not the locale's names: the rest of a block is in English.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)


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
    """Type, standing, date, votes, outcomes, place and id."""
    kind, standing = texts.MISTAKE_LABEL, ""
    if isinstance(note, Lesson):
        kind = kind if is_mistake(note) else _word(note.type)
        if note.is_contested:
            standing = "disputed" if note.status == "active" else _word(note.status)
    counts = {texts.VOTES_FOR: note.corroboration_count, texts.VOTES_AGAINST: note.contradiction_count}
    votes = [label.format(count=count) for label, count in counts.items() if count]
    day = _word((note.updated_at or "")[:10])
    if isinstance(note, Lesson) and note.times_seen:
        kind, day = texts.LEARNED_LABEL.format(count=note.times_seen), ""
    listed = [kind, standing, day, *votes, *_track_record(note), *_place(note), *more, id_fact(note.id)]
    return ", ".join(filter(None, listed))


def _track_record(note: Note) -> list[str]:
    if not isinstance(note, Lesson) or not (used := note.worked_count + note.failed_count):
        return []
    record = [texts.TRACK_RECORD.format(worked=note.worked_count, used=used)]
    with suppress(ValueError):
        day = date.fromisoformat((note.last_worked_at or "")[:10])
        year = f" {day.year}" if (date.today() - day).days > 330 else ""
        record.append(texts.LAST_WORKED.format(month=_MONTHS[day.month - 1] + year))
    return record


def _place(note: Note) -> list[str]:
    """Another project is named, and so is a folder."""
    is_foreign = note.project_name and not note.is_from_here
    project = [texts.OTHER_PROJECT.format(name=_path(note.project_name or ""))] if is_foreign else []
    return project + ([texts.IN_FOLDER.format(folder=_path(note.folder))] if note.folder else [])


def source(note: Note) -> str:
    """`team`, `public`, `private`, `repository` or `upstream`. Another hive's team is not the reader's."""
    return note.tier if note.origin == "own" else note.origin


def id_fact(lesson_id: str) -> str:
    return f"bhived_id {code(lesson_id)}"


def _word(value: str) -> str:
    """A server's value, without the punctuation with which it could pose as more facts."""
    return re.sub(r"[^\w-]", "", value[:20])


def _path(value: str) -> str:
    return re.sub(r"[^\w./@+-]", "_", value[-60:])
