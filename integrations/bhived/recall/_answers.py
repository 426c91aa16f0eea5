"""What the searches of one model call found, as one list."""

from collections.abc import Container
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from bhived._hits import Note
from bhived._results.search import QueryResult


class Found(NamedTuple):
    result: QueryResult
    trigger: str


@dataclass
class Answers:
    """Searches go by the names that the ledger has for them."""

    include_warnings: bool
    found: dict[str, Found] = field(default_factory=dict)
    late: dict[str, str] = field(default_factory=dict)
    """The cache keys of the searches that go on in the background."""

    def matched(self, search: str) -> bool:
        return bool(self.found[search].result.notes(self.include_warnings))

    def notes(self, without: Container[str] = ()) -> list[Note]:
        """The best of each search first, so that one failure does not crowd out another."""
        ranked = [found.result.notes(self.include_warnings, without) for found in self.found.values()]
        in_turn = [note for rank in zip_longest(*ranked) for note in rank if note]
        distinct: dict[tuple[str, str], Note] = {}
        for note in in_turn:
            distinct.setdefault((note.title, note.text), note)
        return list(distinct.values())

    @property
    def query(self) -> str:
        """The words by which a long lesson is cut to size."""
        return "\n".join(dict.fromkeys(found.result.query for found in self.found.values()))

    @property
    def query_id(self) -> str:
        """Of the first search that found something. An upstream's has none, since writes do not go there."""
        results = [self.found[search].result for search in sorted(self.found, key=self.matched, reverse=True)]
        return next((result.query_id for result in results if result.query_id), "")
