"""Our own files, and how to write a file so that a reader never sees half of it."""

import errno
import hashlib
import os
import re
import shutil
import tempfile
from pathlib import Path

from .settings import own_path


def conversation_file(name: str) -> Path:
    """The helper deletes such a file after a month without change."""
    return Path(own_path("conversations", f"{hashlib.blake2b(ascii(name).encode(), digest_size=16).hexdigest()}.json"))


def expanded(path: str) -> Path:
    """A path from `spec/hosts.yaml`, with `~` and `${NAME:-default}` filled in."""
    return Path(re.sub(r"\$\{(\w+):-(.*?)\}", lambda found: os.environ.get(found[1]) or found[2], path)).expanduser()


def write_private(path: Path, text: str) -> None:
    """For our own files, which only this user may read."""
    for folder in reversed(path.parents[:2]):
        folder.mkdir(mode=0o700, exist_ok=True)
    _swap_in(path, text.encode(), like=None)


def rewrite(path: Path, content: bytes) -> None:
    """For a user's file, which keeps its links, its permissions and its owner."""
    path = path.resolve()
    if path.stat().st_nlink == 1:
        try:
            _swap_in(path, content, like=path)
            return
        except OSError as error:
            # A mount point, another user's file and a file in a closed folder can only be written in place.
            if error.errno not in (errno.EBUSY, errno.EPERM, errno.EACCES):
                raise
    path.write_bytes(content)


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
