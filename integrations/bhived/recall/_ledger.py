"""What recall has done in one conversation, as plain data that a framework can save with it."""

import hashlib
from collections.abc import Iterable
from typing import TypedDict

from bhived.failures import Failure

_MOST_WITHOUT_BLOCK = 100


class Entry(TypedDict):
    """The record of one model call. It is never changed, so ledgers can share it."""

    block: str
    """Empty if nothing was shown."""
    anchor: str
    """Identifies the message that the block follows."""
    position: int
    """Where that message was. It moves when a framework trims the history."""
    searched: dict[str, bool]
    """The answered searches, as `subject@hive` digests, and whether a lesson matched."""
    late: dict[str, str]
    """The searches that are still running, each with its key in the cache."""


class Ledger:
    """Keep one per conversation. `entries` can be saved as JSON, and holds none of the user's text."""

    def __init__(self, entries: Iterable[Entry] | None = None) -> None:
        self.entries = list(entries or ())

    @property
    def late(self) -> dict[str, str]:
        return self.entries[-1]["late"] if self.entries else {}

    def add(self, entry: Entry) -> None:
        without_block = [index for index, each in enumerate(self.entries) if not each["block"]]
        if len(without_block) >= _MOST_WITHOUT_BLOCK:
            del self.entries[without_block[0]]
        self.entries.append(entry)

    def has_searched(self, search: str) -> bool:
        return any(search in entry["searched"] for entry in self.entries)

    def matched(self, failure: Failure) -> bool | None:
        """Whether a lesson matched this failure, now or earlier. None if no hive has answered."""
        subject = digest(failure.signature)
        searches = (search for entry in self.entries for search in entry["searched"].items())
        return max((matched for search, matched in searches if search.startswith(subject)), default=None)


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=10).hexdigest()
