"""The embedding model, loaded at most once, and the vectors that it leaves in the database."""

import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

from sqlalchemy import ColumnElement, Row, select

from bhived_server.search.embedder import Embedder, load_embedder
from bhived_server.storage.database import Database
from bhived_server.storage.tables import lessons

_QUEUED = 64
"""Few enough lessons that an interrupt takes effect soon."""


class Model:
    def __init__(self, *, enabled: bool) -> None:
        self.embedder: Embedder | None = None
        self._enabled = self._must_load = enabled
        self._loading = threading.Lock()

    @property
    def state(self) -> Literal["off", "loading", "ready", "unavailable"]:
        """A model that nothing has needed yet counts as loading."""
        if not self._enabled:
            return "off"
        return "loading" if self._must_load else "ready" if self.embedder else "unavailable"

    def load(self) -> Embedder | None:
        """Waits for the model. None means search by keyword."""
        with self._loading:
            if self._must_load:
                self.embedder = load_embedder()
                self._must_load = False
        return self.embedder

    def vector_columns(self, title: str, text: str) -> dict[str, Any]:
        """Empty while there is no model. Whoever has one fills the vector in later."""
        if self.embedder is None:
            return {"vector": None, "vector_model": None}
        return {"vector": self.embedder.embed_lesson(title, text), "vector_model": self.embedder.name}

    def many_vector_columns(self, texts: Sequence[tuple[str, str]]) -> Iterator[dict[str, Any]]:
        """The same for each title and text, on all processors."""
        if self.embedder is None:
            yield from (self.vector_columns(title, text) for title, text in texts)
            return
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            for start in range(0, len(texts), _QUEUED):
                yield from threads.map(lambda pair: self.vector_columns(*pair), texts[start : start + _QUEUED])

    @property
    def lacks_vector(self) -> ColumnElement[bool]:
        """Holds for the lessons that this model has not embedded."""
        assert self.embedder
        return lessons.c.vector_model.is_distinct_from(self.embedder.name)

    def store_vectors(self, database: Database, numbers: Sequence[int]) -> None:
        """Embed those of these lessons that still need it. Only storing them takes the write lock."""
        with database.read() as connection:
            rows = connection.execute(select(lessons).where(lessons.c.number.in_(numbers), self.lacks_vector)).all()
        if not rows:
            return
        columns = [self.vector_columns(row.title, row.text) for row in rows]
        with database.write() as transaction:
            for row, values in zip(rows, columns, strict=True):
                unedited = lessons.update().filter_by(number=row.number, version_count=row.version_count)
                transaction.connection.execute(unedited, {**values, "change": transaction.change})


def usable_vector(lesson: Row[Any], embedder: Embedder | None) -> bytes | None:
    """The lesson's stored vector, if any revision of this model made it."""
    if embedder and lesson.vector and lesson.vector_model.rpartition(":")[0] == embedder.name.rpartition(":")[0]:
        return bytes(lesson.vector)
    return None
