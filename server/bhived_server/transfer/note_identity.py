"""Recognises a note that was imported before, also after its folder was renamed or checked out elsewhere."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path, PurePosixPath

from bhived_server.lessons.store import Lesson
from bhived_server.schemas import storable
from bhived_server.transfer.plan import are_alike, is_retired, says, stable_id
from bhived_server.transfer.sources import MARKDOWN, Source, SourceFile

_SOURCE_OF_A_NOTE = re.compile(r"[^/]*/(.+?\.(?:md|markdown|mdx))(#.*)?", re.IGNORECASE)
_SIGNS_OF_ONE_NOTE = 2


@dataclass(eq=False)
class StoredNote:
    folder: str
    """Empty if the lessons have no origin, because they came from format 1 or through an export."""
    path: str
    lessons: list[Lesson] = field(default_factory=list)

    @property
    def is_gone(self) -> bool:
        return bool(self.folder) and not Path(self.folder, self.path).exists()

    def is_stored_whole(self, file: SourceFile) -> bool:
        """Format 1 did not split by headings, so its titles are not those of the file's topics."""
        return not self.folder and len(file.records) > len(self.lessons)

    def resembles(self, file: SourceFile) -> bool:
        current = [lesson for lesson in self.lessons if not is_retired(lesson)]
        if current and len(current) == len(file.records) and all(map(says, current, file.records)):
            return True
        if self.is_stored_whole(file):
            return are_alike(" ".join(each.text for each in current), file.note or "")
        return are_alike(" ".join(each.text for each in current), " ".join(each.text for each in file.records))

    def shares_a_title(self, file: SourceFile) -> bool:
        """Of a note with many lessons, most titles have to match."""
        if self.is_stored_whole(file):
            return self.resembles(file)
        own, theirs = {_unnumbered(x.title) for x in self.lessons}, {_unnumbered(x.title) for x in file.records}
        return 2 * len(own & theirs) > min(len(own), len(theirs))


def stored_notes(lessons: Iterable[Lesson]) -> list[StoredNote]:
    notes: dict[tuple[str, ...], StoredNote] = {}
    for lesson in lessons:
        if lesson.path and lesson.path.lower().endswith(MARKDOWN):
            note = notes.setdefault((lesson.folder, lesson.path), StoredNote(lesson.folder, lesson.path))
        elif source := _SOURCE_OF_A_NOTE.fullmatch(lesson.source):
            # Many projects have a docs/README.md, and only the titles of whole notes tell them apart.
            key = "", lesson.source[: source.end(1)], "" if source[2] else _unnumbered(lesson.title)
            note = notes.setdefault(key, StoredNote("", source[1]))
        else:
            continue
        note.lessons.append(lesson)
    return list(notes.values())


def recognise(source: Source, notes: list[StoredNote]) -> tuple[dict[str, StoredNote], set[str]]:
    """The stored note of each file that has one, by path, and the folders of which the imported one is a copy."""
    found = dict(_at_the_same_place(source, notes))
    taken = set(found.values())
    by_name, by_digest = defaultdict(list), defaultdict(list)
    for note in notes:
        if note not in taken:
            by_name[PurePosixPath(note.path).name].append(note)
            for digest in {lesson.digest for lesson in note.lessons}:
                by_digest[digest].append(note)

    namesakes = {
        file.path: [
            (note, note.resembles(file)) for note in by_name[PurePosixPath(file.path).name] if _could_be(note, file)
        ]
        for file in source.files
        if file.path not in found and file.records
    }
    alike = Counter(
        folder
        for path, candidates in namesakes.items()
        for folder in {note.folder for note, resembles in candidates if resembles and note.path == path}
    )

    def signs(file: SourceFile, note: StoredNote, resembles: bool) -> int:
        neighbours_match = note.path == file.path and 2 * (alike[note.folder] - resembles) >= max(len(namesakes) - 1, 1)
        return resembles + note.shares_a_title(file) + note.is_gone + neighbours_match

    for file in source.files:
        if file.path in namesakes:
            renamed = [
                (note, True)
                for note in by_digest[file.records[0].digest]
                if _has_left(note, source) and note.resembles(file)
            ]
            scored = [(signs(file, *each), each[0]) for each in namesakes[file.path] + renamed if each[0] not in taken]
            best = max(scored, key=lambda each: (each[0], each[1].path == file.path), default=None)
            if best and best[0] >= _SIGNS_OF_ONE_NOTE:
                found[file.path] = best[1]
                taken.add(best[1])

    sizes = Counter(note.folder for note in notes)
    matched = Counter(note.folder for path, note in found.items() if note.folder and note.path == path)
    copied = {folder for folder, n in matched.items() if 2 * n > sizes[folder] or not Path(folder).exists()}
    return found, copied


def _at_the_same_place(source: Source, notes: list[StoredNote]) -> Iterator[tuple[str, StoredNote]]:
    by_file = {Path(note.folder, note.path): note for note in notes if note.folder}
    without_origin = {lesson.id: note for note in notes if not note.folder for lesson in note.lessons}
    for file in source.files:
        place = Path(source.folder, file.path)
        if note := by_file.get(place):
            yield file.path, note
        elif without_origin:
            # Format 1 made a lesson's id from the whole path of its note and the number of its part.
            ids = (stable_id(storable(str(place.resolve())), str(part)) for part in count(1))
            if parts := list(dict.fromkeys(takewhile(bool, map(without_origin.get, ids)))):
                first, *others = filter(None, parts)
                for other in others:
                    first.lessons += other.lessons
                    other.lessons = []
                yield file.path, first


def _has_left(note: StoredNote, source: Source) -> bool:
    """Whether the note is anything but another file of the folder that is imported."""
    return note.folder != source.folder or note.is_gone


def _could_be(note: StoredNote, file: SourceFile) -> bool:
    """One path may be longer, where a folder further up was imported."""
    return bool(note.lessons) and (f"/{note.path}".endswith(f"/{file.path}") or file.path.endswith(f"/{note.path}"))


def _unnumbered(title: str) -> str:
    return re.sub(r" \(\d+/\d+\)$", "", title)
