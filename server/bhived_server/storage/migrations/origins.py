"""For format 3: an imported file is known by its project and its path, and its lessons keep what it last said.

Format 2 knew a file by its folder on the importing machine. Format 1 kept only a digest of that, as its lesson's id.
The folders need not exist here. A file then stays known by its place, and gets its project at its next import.
"""

import hashlib
import os
import re
import uuid
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from sqlalchemy import Connection, Row, select, text

from bhived_project import Project
from bhived_server.storage.tables import lessons, origins, versions

_PAGE = 2000
_CONTENT = ("type", "title", "text")
_NOTE_OF_FORMAT_1 = re.compile(r"[\da-f]{8}-[\da-f]{4}-5[\da-f-]{21} [^/]*/.+\.(?:md|markdown)", re.IGNORECASE)
_LATER_PART = re.compile(r" \((?!1/)\d+/\d+\)$")


def migrate(connection: Connection) -> None:
    old = {row.lesson: row for row in connection.execute(text("SELECT * FROM hive_origins"))}
    origins.drop(connection)
    origins.create(connection)
    project_of, first_parts = cache(Project), dict[tuple[str, str], str]()
    for page in _pages(connection):
        rows = []
        for lesson in page:
            if was := old.get(lesson.number):
                wordings = _wordings(connection, lesson)
                said = next((each for each in wordings if _digest(each) == was.digest), wordings[0])
                file = (PurePosixPath if was.folder.startswith("/") else PureWindowsPath)(was.folder, was.path)
                place = {
                    "source": f"file:{uuid.uuid5(uuid.NAMESPACE_OID, f'{file}' + chr(0) + '1')}",
                    "path": str(file),
                }
                if os.path.isdir(file.parent) and (project := project_of(file.parent)).is_repository:  # noqa: PTH112
                    place = {"source": f"project:{project.id}", "path": f"{project.folder}/{file.name}".lstrip("/")}
                is_retired = was.retired
            elif _NOTE_OF_FORMAT_1.fullmatch(f"{lesson.id} {lesson.source}"):
                said, note = _wordings(connection, lesson)[0], (lesson.team, lesson.source)
                if not (note in first_parts and _LATER_PART.search(said["title"])):
                    first_parts[note] = lesson.id
                place = {"source": f"file:{first_parts[note]}", "path": lesson.source}
                is_retired = lesson.title == "Removed from its note"
                said = _wordings(connection, lesson)[-1] if is_retired else said
            else:
                continue
            retired_at = (lesson.archived_at or lesson.updated_at) if is_retired else None
            rows.append({"lesson": lesson.number, **place, "said": said, "retired_at": retired_at})
        if rows:
            connection.execute(origins.insert(), rows)


def _pages(connection: Connection) -> Iterator[list[Row[Any]]]:
    columns = lessons.c[("number", "team", "id", "source", "updated_at", "archived_at", "version_count", *_CONTENT)]
    first, last = select(*columns).order_by(lessons.c.number).limit(_PAGE), 0
    while page := list(connection.execute(first.where(lessons.c.number > last))):
        yield page
        last = page[-1].number


def _wordings(connection: Connection, lesson: Row[Any]) -> list[dict[str, str]]:
    """Oldest first."""
    earlier = select(*versions.c[_CONTENT]).filter_by(lesson=lesson.number).order_by(versions.c.version)
    rows = [*(connection.execute(earlier) if lesson.version_count > 1 else ()), lesson]
    return [{name: getattr(row, name) for name in _CONTENT} for row in rows]


def _digest(wording: dict[str, str]) -> str:
    return hashlib.sha256("\0".join(wording.values()).encode()).hexdigest()[:24]
