"""The notes that earlier imports stored, each put together again from its lessons."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bhived_server.lessons.store import Lesson
from bhived_server.transfer.plan import are_alike, is_retired, says
from bhived_server.transfer.sources import MARKDOWN, SourceFile

_SOURCE_OF_A_NOTE = re.compile(r"[^/]*/(?P<path>.+?\.(?:md|markdown|mdx))(?P<heading>#.*)?", re.IGNORECASE)


@dataclass(eq=False)
class StoredNote:
    folder: str
    """Empty if the lessons have no origin, because they came from format 1 or through an export."""
    path: str
    lessons: list[Lesson] = field(default_factory=list)

    @cached_property
    def is_gone(self) -> bool:
        return bool(self.folder) and not Path(self.folder, self.path).exists()

    @property
    def current(self) -> list[Lesson]:
        """Without the lessons whose sections have left the note."""
        return [lesson for lesson in self.lessons if not is_retired(lesson)]

    def resembles(self, file: SourceFile) -> bool:
        if len(self.current) == len(file.records) and all(map(says, self.current, file.records)):
            return True
        return self._is_the_whole_of(file) or are_alike(self._text, " ".join(each.text for each in file.records))

    def shares_titles_with(self, file: SourceFile) -> bool:
        own, theirs = ({_unnumbered(each.title) for each in side} for side in (self.lessons, file.records))
        return 2 * len(own & theirs) > min(len(own), len(theirs)) or self._is_the_whole_of(file)

    def _is_the_whole_of(self, file: SourceFile) -> bool:
        """Format 1 did not split by headings, so its titles and texts are not those of the file's topics."""
        return not self.folder and are_alike(self._text, file.note or "")

    @property
    def _text(self) -> str:
        return " ".join(lesson.text for lesson in self.current)


def stored_notes(lessons: Iterable[Lesson]) -> list[StoredNote]:
    notes: dict[tuple[str, ...], StoredNote] = {}
    for lesson in lessons:
        if lesson.path and lesson.path.lower().endswith(MARKDOWN):
            note = notes.setdefault((lesson.folder, lesson.path), StoredNote(lesson.folder, lesson.path))
        elif source := _SOURCE_OF_A_NOTE.fullmatch(lesson.source):
            # Many projects have a docs/README.md, and only the titles of whole notes tell them apart.
            key = "", lesson.source[: source.end("path")], "" if source["heading"] else _unnumbered(lesson.title)
            note = notes.setdefault(key, StoredNote("", source["path"]))
        else:
            continue
        note.lessons.append(lesson)
    return list(notes.values())


def _unnumbered(title: str) -> str:
    return re.sub(r" \(\d+/\d+\)$", "", title)
