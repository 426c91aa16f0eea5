"""One process's hold on the three files of a SQLite database in use.

SQLite's POSIX locks belong to the process, and all of them on a file vanish when any code in the process closes any
descriptor of that file, as a tool that searches the folder does. Other programs then believe that they are alone, and
delete or rewrite the log. So each lock that matters is backed here by one that cannot vanish. The byte positions are
those of SQLite's documented file format (https://www.sqlite.org/walformat.html), which every SQLite program respects.
"""

import struct
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bhived_server.errors import NotSavedError, StorageBusyError
from bhived_server.storage.backends.file_locks import LockableFile
from bhived_server.storage.backends.sqlite import beside
from bhived_server.storage.waiting import wait_until, waiting_at_most

# Locks in the database file.
_IN_USE = (0x40000002, 510)  # SQLite's. Whoever can lock all of it on closing deletes the log.
_DOOR = 0x40000200  # Ours: one process at a time opens or closes the files.
_TURN = _DOOR + 1  # Ours: one process at a time writes.
_PRESENT = _DOOR + 2  # Ours: shared by all processes that have the hive open.

# Locks in the index of the log.
_WRITER = 120  # SQLite's.
_BACKFILL = 123  # SQLite's. A checkpoint needs it to copy pages from the log into the database file.
_INDEX_IN_USE = 128  # SQLite's. Whoever can lock it on opening empties the index.
_READERS = 129  # Ours: it keeps readers and our own checkpoints apart.

_HEADER_SIZE = 96  # Both copies of the index's header. Every commit changes it.
_LOG_SIZE = struct.Struct("14x H I")  # In that header: the size of a page, and the pages in the log.
_CHECKPOINTS = struct.Struct("32x 8s 56x I 28x I")  # Which log this is, and how far it was copied and was to be.
_FIRST_PAGES = 256 * 1024  # They hold the root of every table.

_READERS_WAIT_SECONDS = 0.05


class LiveFiles:
    def __init__(self, path: Path, *, use_log: Callable[[], None], connect: Callable[[], object]) -> None:
        """`use_log` switches the database to the log, and `connect` makes SQLite create the log and its index."""
        self._name = str(path)
        self._database = LockableFile(path)
        self._opened = [self._database]
        self._idle_readers: list[LockableFile] = []  # Each reader needs its own descriptor, to hold its own lock.
        self._turnstile = threading.Lock()
        self.are_lost = False
        self._last_look: tuple[object, int, int] = (None, 0, 0)  # See `_is_overwritten`.
        try:
            with self._holding(_DOOR):
                self._remove_foreign_log(beside(path, "wal"), beside(path, "shm"))
                self._join_others(beside(path, "wal"))
                use_log()
                wait_until(lambda: self._database.try_shared(*_IN_USE), self._name)
                connect()
                self._log, self._index = self._open(beside(path, "wal")), self._open(beside(path, "shm"))
                wait_until(lambda: self._index.try_shared(_INDEX_IN_USE), self._name)
                self._is_overwritten()  # The first look, with which later ones compare.
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        for file in self._opened:
            file.close()

    @contextmanager
    def leaving(self) -> Iterator[None]:
        """Close SQLite's connections in this block. If no other process is left, it moves the log into the file."""
        # SQLite does that only if we give up `_IN_USE`. We keep it if the file or the log is no longer ours.
        is_ours = self._log.is_in_place() or not self._log.path.exists()
        if is_ours and not self._is_overwritten():
            with suppress(StorageBusyError), waiting_at_most(1):
                wait_until(lambda: self._database.try_exclusive(_DOOR), self._name)
                self._database.unlock(*_IN_USE)
        try:
            yield
        finally:
            self.close()

    def header(self) -> bytes:
        return self._index.read(_HEADER_SIZE).ljust(_HEADER_SIZE)

    def pages_in_log(self) -> int:
        return int(_LOG_SIZE.unpack_from(self.header())[1])

    @contextmanager
    def reading(self) -> Iterator[None]:
        """No checkpoint runs during this block, so the pages that it reads stay as they are."""
        try:
            file = self._idle_readers.pop()
        except IndexError:
            file = self._open(self._index.path)
        try:
            with self._turnstile:  # Wait here if a checkpoint is waiting for the readers to finish.
                pass
            wait_until(lambda: file.try_shared(_READERS) and file.try_shared(_BACKFILL), self._name)
            yield
        finally:
            file.unlock(0, 0)  # The whole file.
            self._idle_readers.append(file)

    @contextmanager
    def without_readers(self) -> Iterator[None]:
        """Keep readers out, for a checkpoint. Raises StorageBusyError if those at work do not finish at once."""
        with self._turnstile:  # Or this process's readers could overlap for ever, while the log grows.
            try:
                with waiting_at_most(_READERS_WAIT_SECONDS):
                    wait_until(lambda: self._index.try_exclusive(_READERS), self._name)
                yield
            finally:
                self._index.unlock(_READERS)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keep out the writers of every other hive on these files."""
        with self._holding(_TURN):
            try:
                yield
            finally:
                self._index.unlock(_WRITER)

    def keep_write_lock(self, header_before: bytes) -> bool:
        """Make the lock that SQLite has just taken one that cannot vanish, which keeps out other programs too.

        False means that one of them got in first, and the transaction must begin again.
        """
        if sys.platform != "linux":  # Apple's build of SQLite may lock in a way that cannot be taken over.
            return True
        if self._index.take_over(_WRITER) and self.header() == header_before:
            return True
        self._index.unlock(_WRITER)
        return False

    def check_database(self) -> None:
        self._refuse_if(not self._database.is_in_place())

    def check_in_place(self) -> None:
        self._refuse_if(not all(file.is_in_place() for file in (self._database, self._log, self._index)))

    def check_intact(self) -> None:
        """Raise unless a later process will find what is written now. The caller holds the write lock."""
        self.check_in_place()
        page_size, pages = _LOG_SIZE.unpack_from(self.header())
        self._refuse_if(self._log.status().st_size < pages * page_size or self._is_overwritten())

    def _refuse_if(self, are_lost: bool) -> None:
        self.are_lost |= are_lost
        if self.are_lost:
            raise NotSavedError(
                f"the files of {self._name} were deleted or replaced while in use. "
                "An embedded hive opens anew at the next call, and a server needs a restart"
            )

    def _remove_foreign_log(self, log: Path, index: Path) -> None:
        """An empty file or a backup has no log. One beside it is left from the file that it replaced."""
        header = self._database.read(20)
        uses_no_log = not header or header[18:] == b"\1\1"  # These two bytes are 2 in a file that uses one.
        if uses_no_log and (log.exists() or index.exists()):
            if not self._database.try_exclusive(_IN_USE[0]):
                raise NotSavedError(f"{self._name} was overwritten while in use; stop the programs that had it open")
            self._database.unlock(_IN_USE[0])
            log.unlink(missing_ok=True)
            index.unlink(missing_ok=True)

    def _join_others(self, log: Path) -> None:
        """The log is found by the file's name. Under a second name there would be two, and one would undo the other."""
        if not log.exists() and not self._database.try_exclusive(_PRESENT):
            raise NotSavedError(
                f"{self._name} is in use, but its log {log.name} is not beside it. "
                "Open the hive where the others do, or stop the programs that have it open"
            )
        self._database.try_shared(_PRESENT)

    def _is_overwritten(self) -> bool:
        """Whether the database file has changed without a checkpoint, as it does when another is copied over it."""
        try:
            if not (self._index.try_shared(_READERS) and self._index.try_shared(_BACKFILL)):
                return False  # A checkpoint is changing it right now.
            checkpoints = _CHECKPOINTS.unpack(self._index.read(_CHECKPOINTS.size).ljust(_CHECKPOINTS.size))
            modified = self._database.status().st_mtime_ns
            checkpoints_then, modified_then, digest_then = self._last_look
            digest = digest_then if modified == modified_then else zlib.crc32(self._database.read(_FIRST_PAGES))
        finally:
            self._index.unlock(_BACKFILL)
            self._index.unlock(_READERS)
        if checkpoints == checkpoints_then and digest != digest_then:
            return True
        self._last_look = (checkpoints, modified, digest)
        return False

    def _open(self, path: Path) -> LockableFile:
        file = LockableFile(path)
        self._opened.append(file)
        return file

    @contextmanager
    def _holding(self, byte: int) -> Iterator[None]:
        try:
            wait_until(lambda: self._database.try_exclusive(byte), self._name)
            yield
        finally:
            self._database.unlock(byte)
