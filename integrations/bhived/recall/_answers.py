"""What the searches of one model call found, as one list."""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from bhived_results.hits import Lesson, Note
from bhived_results.search import QueryResult

from ._subjects import Subject


class Found(NamedTuple):
    result: QueryResult
    subject: Subject


@dataclass
class Answers:
    """Searches go by the names that the ledger has for them."""

    include_warnings: bool
    folder: str = ""
    """Where in its project the agent works."""
    found: dict[str, Found] = field(default_factory=dict)
    late: dict[str, str] = field(default_factory=dict)
    """The cache keys of the searches that go on in the background."""

    def matched(self, search: str) -> bool:
        return bool(self.found[search].result.notes(self.include_warnings))

    def notes(self, without: Container[str] = (), *, briefing: bool = False) -> list[Note]:
        """The best of each search first, so that one failure or one source does not crowd out another."""
        found = [each for each in self.found.values() if (each.subject.trigger == "briefing") == briefing]
        ranked = [each.result.notes(self.include_warnings, without) for each in found]
        distinct: dict[object, Note] = {}
        for rank in zip_longest(*ranked):
            for note in sorted(filter(None, rank), key=self._distance):
                if not any(_is_shared_copy(note, other) for other in distinct.values()):
                    distinct.setdefault((note.title, note.text), note)
        return list(distinct.values())

    def _distance(self, note: Note) -> tuple[bool, bool]:
        """Lessons of this folder come first, and those of other projects last."""
        is_in_folder = bool(note.is_from_here and note.folder and f"{self.folder}/".startswith(f"{note.folder}/"))
        return not is_in_folder, bool(note.project_name and not note.is_from_here)

    @property
    def query(self) -> str:
        """The words by which a long lesson is cut to size."""
        return "\n".join(dict.fromkeys(found.result.query for found in self.found.values()))

    @property
    def query_id(self) -> str:
        """Of the first search that found something. Only the hive that writes go to gives one."""
        results = [self.found[search].result for search in sorted(self.found, key=self.matched, reverse=True)]
        return next((result.query_id for result in results if result.query_id), "")


def _is_shared_copy(note: Note, other: Note) -> bool:
    """After `bhived share`, a private lesson is in two sources, where its texts may drift apart."""
    is_pair = "private" in (note.origin, other.origin) and note.origin != other.origin
    is_learned = any(isinstance(each, Lesson) and each.times_seen for each in (note, other))
    return is_pair and (note.id == other.id or (is_learned and note.title == other.title))
