"""Recognises a note that was imported before, also after its folder was renamed or checked out elsewhere.

A file that is where it was is the same note. Any other is compared with the stored notes of the same name or
content. Each of these is one sign that they are the same: their words are alike, their titles are, the old file is
gone, and the other notes of the two folders are alike too. If those other notes differ, that counts against it,
because it means two projects that each have a README.md, say.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from bhived_server.schemas import storable
from bhived_server.transfer.plan import stable_id
from bhived_server.transfer.sources import Source, SourceFile
from bhived_server.transfer.stored_notes import StoredNote

_SIGNS_NEEDED = 2
_MOST_OF_THE_SAME_CONTENT = 20


class _Candidate(NamedTuple):
    path: str
    """Of the file that may be this note."""
    note: StoredNote
    resembles: bool
    shares_titles: bool


def recognise(source: Source, notes: list[StoredNote]) -> dict[str, StoredNote]:
    """The stored note of each file that has one, by the file's path."""
    found = dict(_at_the_same_place(source, notes))
    taken = set(found.values())
    files = [file for file in source.files if file.path not in found and file.records]
    free = [note for note in notes if note not in taken and note.lessons]
    candidates = list(_candidates(files, free, source.folder))

    sizes = Counter(note.folder for note in free)
    alike = _files_by_folder([each for each in candidates if each.resembles])
    related = _files_by_folder([each for each in candidates if each.resembles or each.shares_titles])

    def signs(each: _Candidate) -> int:
        folder, neighbours = each.note.folder, len(files) - 1
        neighbours_agree = 2 * (len(alike[folder]) - each.resembles) >= max(neighbours, 1)
        neighbours_differ = 2 * (len(related[folder]) - 1) < min(neighbours, sizes[folder] - 1)
        return each.resembles + each.shares_titles + each.note.is_gone + neighbours_agree - neighbours_differ

    for each in sorted(candidates, key=lambda each: (-signs(each), each.note.path != each.path)):
        if signs(each) >= _SIGNS_NEEDED and each.path not in found and each.note not in taken:
            found[each.path] = each.note
            taken.add(each.note)
    return found


def copied_folders(found: dict[str, StoredNote], notes: list[StoredNote]) -> set[str]:
    """The stored folders that the imported one stands for: it has most of their notes, or some and they are gone."""
    sizes = Counter(note.folder for note in notes)
    matches = Counter(note.folder for path, note in found.items() if note.folder and note.path == path)
    return {folder for folder, matched in matches.items() if 2 * matched > sizes[folder] or not Path(folder).exists()}


def format_1_id(file: Path, part: int) -> str:
    return stable_id(storable(str(file.resolve())), str(part))


def _at_the_same_place(source: Source, notes: list[StoredNote]) -> Iterator[tuple[str, StoredNote]]:
    by_file = {Path(note.folder, note.path): note for note in notes if note.folder}
    by_id = {lesson.id: note for note in notes if not note.folder for lesson in note.lessons}
    for file in source.files:
        place = Path(source.folder, file.path)
        if note := by_file.get(place) or (by_id and _from_format_1(place, by_id)):
            yield file.path, note


def _from_format_1(file: Path, by_id: dict[str, StoredNote]) -> StoredNote | None:
    """Parts whose titles were edited look like notes of their own, so they are handed back to the first."""
    first = by_id.get(format_1_id(file, 1))
    for part in count(2):
        if not (first and (other := by_id.get(format_1_id(file, part)))):
            break
        if other is not first:
            first.lessons, other.lessons = first.lessons + other.lessons, []
    return first


def _candidates(files: list[SourceFile], notes: list[StoredNote], folder: str) -> Iterator[_Candidate]:
    by_path, by_end_of_path, by_digest = defaultdict(list), defaultdict(list), defaultdict(list)
    for note in notes:
        by_path[note.path].append(note)
        for end in _ends_of(note.path):
            by_end_of_path[end].append(note)
        if note.folder != folder or note.is_gone:  # Otherwise it is another file of this folder.
            for digest in {lesson.digest for lesson in note.lessons}:
                by_digest[digest].append(note)

    for file in files:
        # Either path may be the longer one, where a folder further up was imported.
        namesakes = by_end_of_path[file.path] + [note for end in _ends_of(file.path)[1:] for note in by_path[end]]
        for note in namesakes:
            yield _Candidate(file.path, note, note.resembles(file), note.shares_titles_with(file))
        # A file that was renamed. Of many identical notes, any will do.
        for note in by_digest[file.records[0].digest][:_MOST_OF_THE_SAME_CONTENT]:
            if note not in namesakes and note.resembles(file):
                yield _Candidate(file.path, note, True, note.shares_titles_with(file))


def _files_by_folder(candidates: list[_Candidate]) -> defaultdict[str, set[str]]:
    files = defaultdict(set)
    for each in candidates:
        files[each.note.folder].add(each.path)
    return files


def _ends_of(path: str) -> list[str]:
    """a/b/c.md, b/c.md and c.md."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
