"""A team's search index in this process, kept up to date with the database."""

import threading
from collections.abc import Iterator, Sequence

from sqlalchemy import bindparam, func, select, tuple_

from bhived_server.search.embedder import Embedder
from bhived_server.search.index import SearchIndex
from bhived_server.search.index_file import IndexFile
from bhived_server.search.query import Query
from bhived_server.search.results import Found, Lesson, with_updates
from bhived_server.search.segment import Entry, Passages, Segment
from bhived_server.search.standing import track_record
from bhived_server.search.stored_vectors import usable_vector
from bhived_server.storage.database import Database, State
from bhived_server.storage.tables import SEARCHABLE, lessons

PAGE = 2000
WORTH_SAVING = 200
"""The index is merged and saved once so many passages have changed, and a hundredth of all."""
_LITTLE_TEXT = 20_000
"""Missing vectors for so many characters are worked out on the spot. More are left to the background."""

# Changes with a lesson's words, and with all else that search must see. The database can sum it from an index.
_MARK = (lessons.c.wording % 1_000_003 + lessons.c.change) * (lessons.c.number % 1009 + 1)
_OF_THE_TEAM = lessons.c.team == bindparam("team")
_CHECKSUM = select(func.coalesce(func.sum(_MARK), 0)).where(_OF_THE_TEAM, lessons.c.status.in_(SEARCHABLE))
_CHANGES = (
    select(*lessons.c["number", "change", "type", "status", "title", "text", "vector_model", "vector"])
    .add_columns(*lessons.c["failures", "project", "folder", "only_here", "merit"])
    .add_columns(*lessons.c["corroboration_count", "contradiction_count"], _MARK.label("mark"))
    .where(_OF_THE_TEAM, tuple_(lessons.c.change, lessons.c.number) > tuple_(bindparam("change"), bindparam("number")))
    .where(lessons.c.change <= bindparam("last"))
    .order_by(lessons.c.change, lessons.c.number)
    .limit(bindparam("page"))
)
_MATCHED = select(
    *lessons.c["number", "id", "team", "type", "status", "title", "text", "updated_at"],
    *lessons.c["corroboration_count", "contradiction_count", "times_retrieved"],
    *lessons.c["project", "project_name", "folder", "only_here"],
    *lessons.c["times_seen", "worked_count", "failed_count", "last_worked_at", "merit"],
).where(lessons.c.number.in_(bindparam("numbers", expanding=True)))


class TeamIndex:
    def __init__(self, database: Database, team: str, embedder: Embedder | None) -> None:
        self._database = database
        self._team = team
        self._embedder = embedder
        self._lock = threading.RLock()
        self._state: State | None = None  # Of the database, when the index last caught up.
        self._index: SearchIndex
        self._change: int  # The last that it includes.
        self._start_from(None)

    def search(self, query: Query, limit: int) -> list[Found]:
        """Sees every write that was acknowledged before the call, by any process."""
        while any(matches := self.current().search(query, limit)):
            numbers = [match.number for group in matches for match in group]
            with self._database.read() as connection:
                rows = {row.number: row for row in connection.execute(_MATCHED, {"numbers": numbers}).all()}
            if not (purged := set(numbers) - rows.keys()):
                live = ([each for each in group if rows[each.number].status in SEARCHABLE] for group in matches)
                shown, updates = ([Found(rows[each.number], each.part, each.score) for each in group] for group in live)
                return with_updates(shown, updates)
            # A purged lesson leaves no row to announce it, so it is noticed here.
            with self._lock:
                self._index = self._index.updated([], purged)
        return []

    def trial(self, query: Query, limit: int, unindexed: Sequence[Lesson]) -> list[int]:
        """The numbers of those among these lessons that the search would find if they were in the index."""
        numbers = {lesson.number for lesson in unindexed}
        matches, _ = self.current().updated([self._passages(unindexed)], numbers).search(query, limit)
        return [match.number for match in matches[:limit] if match.number in numbers]

    def current(self) -> SearchIndex:
        """A database that was restored or replaced is opened anew."""
        with self._lock:
            state = self._database.state()
            if self._state is None or state.identity != self._state.identity or state.last_change < self._change:
                self._open(state)
            elif state != self._state:
                self._catch_up()
            self._state = state
            return self._index

    def settle(self) -> None:
        """Merge and save the index if enough has changed. Searches go on meanwhile."""
        with self._lock:
            index, change = self.current(), self._change
        if _is_worth_saving(index):
            merged = index.merged()
            with self._lock:
                self._start_from((merged, change))
                was_sound = self._repair()
            if was_sound and (file := self._file):
                file.save(merged, change, self._agrees)

    def _open(self, state: State) -> None:
        self._start_from(file.load() if (file := self._file) else None)
        self._repair()
        self._state = state
        self.settle()

    def _repair(self) -> bool:
        """Catches up. False if it had to start afresh, as after a purge or when an old copy was put back."""
        if self._agrees():
            return True
        if file := self._file:
            file.remove()
        self._start_from(None)
        self._catch_up()
        return False

    def _agrees(self) -> bool:
        """Whether the index, once it has caught up, holds just what the database does."""
        with self._lock:
            for _ in range(5):
                self._catch_up()
                with self._database.read() as connection:
                    if connection.scalar(_CHECKSUM, {"team": self._team}) == self._index.checksum:
                        return True
                if self._database.state().last_change == self._change:
                    break  # No write came between, so the difference is real.
            return False

    @property
    def _file(self) -> IndexFile | None:
        folder = self._database.derived_folder
        return IndexFile(folder, self._team, self._embedder.name if self._embedder else "") if folder else None

    def _start_from(self, saved: tuple[Segment, int] | None) -> None:
        segment, self._change = saved or (Segment.of(Passages.of([], with_vectors=bool(self._embedder))), 0)
        self._index = SearchIndex.of(segment)

    def _catch_up(self) -> None:
        last_change = self._database.state().last_change
        batches: list[Passages] = []
        replaced: set[int] = set()
        for page in self._changes(last_change):
            batches.append(self._passages([lesson for lesson in page if lesson.status in SEARCHABLE]))
            replaced.update(lesson.number for lesson in page)
        if replaced:
            self._index = self._index.updated(batches, replaced)
        self._change = last_change

    def _changes(self, last_change: int) -> Iterator[Sequence[Lesson]]:
        """Later changes wait for the next call, so that no lesson comes twice."""
        wanted = {"team": self._team, "page": PAGE, "last": last_change, "change": self._change + 1, "number": 0}
        while True:
            with self._database.read() as connection:
                page = connection.execute(_CHANGES, wanted).all()
            yield page
            if len(page) < PAGE:
                return
            wanted |= {"change": page[-1].change, "number": page[-1].number}

    def _passages(self, searchable: Sequence[Lesson]) -> Passages:
        embedder = self._embedder
        vectors = {lesson.number: usable_vector(lesson, embedder) for lesson in searchable}
        missing = [lesson for lesson in searchable if not vectors[lesson.number]]
        if embedder and sum(len(lesson.text) + len(lesson.title) for lesson in missing) <= _LITTLE_TEXT:
            vectors |= {lesson.number: embedder.embed_lesson(lesson.title, lesson.text) for lesson in missing}
        entries = (
            Entry(
                *(lesson.number, lesson.title, lesson.text, lesson.type, vectors[lesson.number]),
                embedder is not None and lesson.vector_model != embedder.name,
                *(lesson.mark, lesson.failures, lesson.project, lesson.folder, lesson.only_here),
                track_record(lesson.merit, lesson.corroboration_count - lesson.contradiction_count),
            )
            for lesson in searchable
        )
        return Passages.of(entries, with_vectors=embedder is not None)


def _is_worth_saving(index: SearchIndex) -> bool:
    return index.unsettled >= max(WORTH_SAVING, index.size // 100)
