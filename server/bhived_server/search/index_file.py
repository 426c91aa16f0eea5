"""A segment on disk. The file only saves time: whatever is wrong with it, the index is built from the database.

It is replaced whole and read whole, never mapped, so no process needs a lock and none is hurt by what another does.
"""

import hashlib
import json
import logging
import os
import tempfile
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import tantivy
from numpy.typing import NDArray

from bhived_server.search.segment import Segment

log = logging.getLogger(__name__)

LAYOUT = 3
"""Raise it with any change to a segment's arrays, or to how text becomes passages and terms."""
_ABANDONED_SECONDS = 600


class IndexFile:
    def __init__(self, folder: Path, team: str, model: str) -> None:
        name = hashlib.sha256(team.encode()).hexdigest()[:16]
        self._path = folder / f"{name}-{'vectors' if model else 'keywords'}.npz"
        self._made_with = [LAYOUT, tantivy.__version__, model]  # type: ignore[attr-defined]

    def load(self) -> tuple[Segment, int] | None:
        """The segment, and the last change that it includes."""
        try:
            with zipfile.ZipFile(self._path) as archive:
                made_with, change = json.loads(_array(archive, "label").item())
                if made_with == self._made_with:
                    return Segment(*(_array(archive, name) for name in Segment._fields)), change
        except Exception as error:  # A damaged archive raises a dozen kinds.
            log.debug("Not using %s: %s", self._path, error)
        return None

    def save(self, segment: Segment, change: int, is_still_true: Callable[[], bool]) -> None:
        """A purge deletes its lesson and then the folder. So it fails either `is_still_true` or the renaming."""
        try:
            self._path.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._remove_abandoned_drafts()
            descriptor, draft = tempfile.mkstemp(".draft", dir=self._path.parent)
            try:
                with os.fdopen(descriptor, "wb") as file:
                    np.savez(file, label=json.dumps([self._made_with, change]), **segment._asdict())
                if is_still_true():
                    Path(draft).replace(self._path)
            finally:
                Path(draft).unlink(missing_ok=True)
        except OSError as error:
            log.debug("Could not save %s: %s", self._path, error)

    def remove(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def _remove_abandoned_drafts(self) -> None:
        for draft in self._path.parent.glob("*.draft"):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(f"{name}.npy") as member:
        array: NDArray[Any] = np.lib.format.read_array(member)
        member.read()  # The archive's checksum is compared only at the end.
    return array
