"""Writes a file so that a reader never sees half of it."""

import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path


def write_private(path: Path, text: str) -> None:
    """For our own files, which only this user may read."""
    for folder in reversed(path.parents[:2]):
        folder.mkdir(mode=0o700, exist_ok=True)
    _swap_in(path, text.encode(), like=None)


def rewrite(path: Path, content: bytes) -> None:
    """For a user's file, which keeps its links, its permissions and its owner."""
    path = path.resolve()
    if path.stat().st_nlink == 1:
        with suppress(OSError):  # The file is a mount point or another user's, or its folder is closed to us.
            return _swap_in(path, content, like=path)
    with path.open("r+b") as file:  # Not emptied first, so that a full disk does not cost the old content.
        file.write(content)
        file.truncate()
    return None


def _swap_in(path: Path, content: bytes, like: Path | None) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        if like:
            shutil.copymode(like, draft)
            if os.name == "posix":
                os.chown(draft, like.stat().st_uid, like.stat().st_gid)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
