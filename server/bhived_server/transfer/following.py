"""Keeps a hive in step with the files in one worktree's `.bhived/lessons/`. The files are the truth.

A cloned repository is a stranger's text. So no link is followed, only plain files are read, and all is bounded.
"""

import os
import stat
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from sqlalchemy import select

from bhived_project import Project
from bhived_server.errors import HiveError
from bhived_server.hive import Hive
from bhived_server.keys import LOCAL
from bhived_server.lessons.failures import joined
from bhived_server.lessons.store import Lesson, Store, place_of
from bhived_server.schemas import storable
from bhived_server.storage.database import State
from bhived_server.storage.tables import lessons, now, origins
from bhived_server.transfer.plan import DESCRIBING, batches, stored_lessons
from bhived_server.transfer.reading.reader import Reader, decoded
from bhived_server.transfer.records import Content, stable_id
from bhived_server.transfer.shelf import exchange_with_shelf
from bhived_server.transfer.source import MARKDOWN
from bhived_server.transfer.storing import NO_VECTOR, new_row, rewrite, save_origins
from bhived_spec import VERSION

FOLDER = ".bhived/lessons"
MOST_ENTRIES = 2000
"""Files and folders."""
LARGEST_FILE_BYTES = 200_000
MOST_BYTES = 4_000_000
MOST_LESSONS = 5000
MOST_LESSONS_IN_A_FILE = 500

_READING_SECONDS = 2
"""Of processor time in one call, so that files which are slow to parse hold nobody up for long."""
_NO_ROOM = "the files before it have too many lessons, or too much text"
_DATES = ("created_at", "updated_at")
_STAMPS = select(origins.c.path, origins.c.source).distinct()
_WITHOUT_WAITING = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))

Stamps = dict[str, str]
"""By a file's path within the worktree, a text that changes whenever the file does. An origin's `source` keeps it."""


class Follower:
    """Threads may share one, and processes may share its hive."""

    def __init__(self, hive: Hive, root: str | os.PathLike[str], mask: Callable[[str], str]) -> None:
        self.problems: list[str] = []
        """What was not read at the last `catch_up`, each as a path, a colon and the cause."""
        self._database, self._root, self._mask = hive.database, os.fspath(root), mask
        self._unusable: dict[str, tuple[str, str]] = {}  # The stamp and the problem of files that gave no lesson.
        self._stored: tuple[State | None, Stamps] = None, {}
        self._lock = threading.Lock()

    def catch_up(self) -> None:
        """Makes team `local` hold just what the files say now."""
        with self._lock:
            stamps, problems = self._look()
            if self._usable(stamps) != self._stored_stamps():
                with self._database.write() as transaction:
                    stamps, problems = self._look()  # Again, or what was seen before the wait could undo a newer state.
                    self._mirror(Store(transaction, LOCAL.team), stamps, problems)
            self._unusable = {path: each for path, each in self._unusable.items() if stamps.get(path) == each[0]}
            self.problems = problems + [problem for _, problem in self._unusable.values()]

    def _usable(self, stamps: Stamps) -> Stamps:
        return {path: stamp for path, stamp in stamps.items() if self._unusable.get(path, "?")[0] != stamp}

    def _stored_stamps(self) -> Stamps:
        if (state := self._database.state()) != self._stored[0]:
            with self._database.read() as connection:
                self._stored = state, {row[0]: row[1] for row in connection.execute(_STAMPS)}
        return self._stored[1]

    def _look(self) -> tuple[Stamps, list[str]]:
        """The files to read, and the problems of the others."""
        stamps, problems, size = {}, list[str](), 0
        shared, started = f"{VERSION} {Project(self._root).remote}", time.time_ns()
        for path, status in sorted(self._files(problems)):
            if status.st_size > LARGEST_FILE_BYTES:
                problems.append(f"{path}: it is larger than {LARGEST_FILE_BYTES:,} bytes")
            elif (size := size + status.st_size) > MOST_BYTES:
                problems.append(f"{path}: the files before it already have {MOST_BYTES:,} bytes")
            else:
                changed = max(status.st_mtime_ns if os.name == "nt" else 0, status.st_ctime_ns)
                # Until the file system's clock has ticked again, a second edit could leave the same times.
                is_fresh = abs(started - changed) < (20_000_000 if changed % 10**9 else 2 * 10**9)
                stamp = f"{status.st_size} {status.st_ino} {status.st_mtime_ns} {changed} {shared}"
                stamps[path] = os.urandom(8).hex() if is_fresh else stamp
        return stamps, problems

    def _files(self, problems: list[str]) -> Iterator[tuple[str, os.stat_result]]:
        folders, room = [FOLDER], MOST_ENTRIES
        if link := next((each for each in (".bhived", FOLDER) if Path(self._root, each).is_symlink()), None):
            problems.append(f"{link}: it is a link")
            return
        for folder in folders:
            try:
                with os.scandir(f"{self._root}/{folder}") as listing:
                    entries = sorted(islice(listing, 10 * MOST_ENTRIES), key=lambda entry: entry.name)
            except OSError as error:
                problems += [] if isinstance(error, FileNotFoundError) else [f"{storable(folder)}: {error.strerror}"]
                continue
            for entry in entries:
                path = f"{folder}/{entry.name}"
                if (room := room - 1) < 0:
                    problems.append(f"{FOLDER}: only its first {MOST_ENTRIES:,} files and folders are read")
                    return
                if entry.name.startswith("."):
                    continue
                if entry.is_dir(follow_symlinks=False) and path.isprintable():
                    folders.append(path)
                elif not entry.is_file(follow_symlinks=False):
                    problems.append(f"{storable(path)}: it is a link, or no plain file")
                elif not (entry.name.lower().endswith(MARKDOWN) and path == storable(path)):
                    problems.append(f"{storable(path)}: it is not named as Markdown is")
                else:
                    with suppress(FileNotFoundError):
                        yield path, entry.stat(follow_symlinks=False)

    def _mirror(self, store: Store, stamps: Stamps, problems: list[str]) -> None:
        stored = {lesson.id: lesson for lesson in store.connection.execute(stored_lessons(store.team))}
        unchanged = defaultdict(list)
        for lesson in stored.values():
            if lesson.said and stamps.get(lesson.path) == lesson.origin_source:
                unchanged[lesson.path].append(lesson.said)

        place, wanted = place_of(Project(self._root).fields()), dict[str, dict[str, Any]]()
        self._unusable = {path: each for path, each in self._unusable.items() if not each[1].endswith(_NO_ROOM)}
        room, deadline = 2 * MOST_BYTES, time.thread_time() + _READING_SECONDS
        for path, stamp in self._usable(stamps).items():
            if not unchanged[path] and time.thread_time() > deadline:
                problems.append(f"{path}: it will be read next time")
                continue
            try:
                found = sorted(unchanged[path], key=lambda said: said["position"]) or self._read(path, place)
            except Exception as error:  # Whatever a stranger's file does to a parser must cost only that file.
                self._unusable[path] = stamp, str(error) if isinstance(error, HiveError) else f"{path}: {error!r}"
                continue
            room -= sum(len(said["text"]) for said in found)  # Each section repeats its headings and tags.
            if room < 0 or len(wanted) + len(found) > MOST_LESSONS:
                self._unusable[path] = stamp, f"{path}: {_NO_ROOM}"
                continue
            for said in found:  # A file that was copied has the id of its original, and both are kept.
                ids = chain([said.get("id")], (stable_id(path, said["title"], str(number)) for number in count()))
                lesson_id = next(each for each in ids if each and each not in wanted)
                wanted[lesson_id] = {"source": stamp, "path": path, "said": said, "retired_at": None}
        _store(store, stored, wanted)

    def _read(self, path: str, place: dict[str, Any]) -> list[dict[str, Any]]:
        """The fields of a file's lessons. It cannot claim an author, votes, counts or a status."""
        from bhived_server.transfer.reading.notes import read_note  # Most processes find the cache up to date.

        with os.fdopen(os.open(f"{self._root}/{path}", _WITHOUT_WAITING), "rb") as file:
            content = file.read(LARGEST_FILE_BYTES) if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else b""
        reader = Reader(self._mask, trusts_ids=True, most_topics=MOST_LESSONS_IN_A_FILE)
        found = []
        for position, each in enumerate(read_note(storable(decoded(content, path)), path, path, reader)):
            dates = {name: min(each.fields[name], now()) for name in _DATES if name in each.fields}
            failures = joined([], each.fields.get("failures", []))
            found.append(place | each.fields | dates | {"failures": failures, "position": position})
        if not found:
            raise HiveError(f"{path}: it has no text")
        return found


def _store(store: Store, stored: dict[str, Lesson], wanted: dict[str, dict[str, Any]]) -> None:
    """A lesson that has not changed keeps its row, and so its outcomes. Vectors are left to the hive's upkeep."""
    stored = exchange_with_shelf(store, stored, {key: origin["said"] for key, origin in wanted.items()})
    for gone in batches([lesson.number for key, lesson in stored.items() if key not in wanted]):
        store.connection.execute(lessons.delete().where(lessons.c.number.in_(gone)))
    new_origins: dict[int, dict[str, Any]] = {}
    for keys in batches([key for key in wanted if key not in stored]):
        numbers = store.insert([new_row(wanted[key]["said"] | {"id": key}) for key in keys])
        new_origins |= {numbers[key]: wanted[key] for key in keys}
    for key, origin in wanted.items():
        if (lesson := stored.get(key)) is None:
            continue
        if (said := origin["said"]) != lesson.said:
            rewrite(store, lesson.number, Content.of(said), NO_VECTOR)
            columns = said.keys() & {*DESCRIBING, *_DATES, "failures"}
            changed = {name: said[name] for name in columns if said[name] != (lesson.said or {}).get(name)}
            store.update(lesson.number, **changed, **({"failure_vectors": None} if "failures" in changed else {}))
        if (origin["source"], origin["path"], said) != (lesson.origin_source, lesson.path, lesson.said):
            new_origins[lesson.number] = origin
    save_origins(store, new_origins)
