"""Locks on bytes of a file that last until *this* descriptor is closed ("open file description locks").

They exclude each other and SQLite's POSIX locks alike, even within one process.
"""

import os
import struct
import sys
import weakref
from functools import cache
from pathlib import Path

if sys.platform != "win32":
    import fcntl


class LockableFile:
    def __init__(self, path: Path, flags: int = os.O_RDWR) -> None:
        self.path = path
        self._descriptor = os.open(path, flags)
        self._identity = os.fstat(self._descriptor)
        self._close = weakref.finalize(self, os.close, self._descriptor)
        self._close.atexit = False  # Hives are still being closed then.

    def close(self) -> None:
        self._descriptor = -1
        self._close()

    def read(self, size: int) -> bytes:
        return os.pread(self._descriptor, size, 0)

    def status(self) -> os.stat_result:
        return os.fstat(self._descriptor)

    def is_in_place(self) -> bool:
        """Whether its path still leads to this file."""
        try:
            return os.path.samestat(self.path.stat(), self._identity)
        except OSError:
            return False

    def try_shared(self, byte: int, length: int = 1) -> bool:
        return self._try(fcntl.F_RDLCK, byte, length)

    def try_exclusive(self, byte: int) -> bool:
        return self._try(fcntl.F_WRLCK, byte, 1)

    def unlock(self, byte: int, length: int = 1) -> None:
        self._try(fcntl.F_UNLCK, byte, length)

    def take_over(self, byte: int) -> bool:
        """Exchange the process's POSIX lock on this byte for one of ours. Another process may get in between."""
        fcntl.lockf(self._descriptor, fcntl.LOCK_UN, 1, byte)
        return self.try_exclusive(byte)

    def _try(self, kind: int, start: int, length: int) -> bool:
        # Python has no wrapper for these locks, and each system has its own `struct flock`.
        if sys.platform == "darwin":
            command, request = 90, struct.pack("qqihh", start, length, 0, kind, os.SEEK_SET)
        else:
            command, request = fcntl.F_OFD_SETLK, struct.pack("hhqqi0q", kind, os.SEEK_SET, start, length, 0)
        try:
            fcntl.fcntl(self._descriptor, command, request)
        except (BlockingIOError, PermissionError):
            return False
        return True


@cache
def are_supported() -> bool:
    if sys.platform not in ("linux", "darwin"):
        return False
    try:  # Some sandboxes imitate Linux without them.
        return LockableFile(Path(__file__), os.O_RDONLY).try_shared(0)
    except OSError:
        return False
