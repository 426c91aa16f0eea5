"""What recall has done in one conversation, as plain data that a framework can save with it."""

import hashlib
import os
from collections.abc import Iterable
from typing import NotRequired, TypedDict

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
    conversation: NotRequired[str]
    """A random id, by which a hive counts each conversation once."""


class Ledger:
    """Keep one per conversation. `entries` can be saved as JSON, and holds none of the user's text."""

    def __init__(self, entries: Iterable[Entry] | None = None, conversation: str | None = None) -> None:
        """`conversation` is your own name for it, if you have one. Only a digest of it is kept."""
        self.entries = list(entries or ())
        self._conversation = conversation and digest(conversation)

    @property
    def conversation(self) -> str:
        if not self._conversation:
            self._conversation = (self.entries and self.entries[-1].get("conversation")) or os.urandom(10).hex()
        return self._conversation

    @property
    def late(self) -> dict[str, str]:
        return self.entries[-1]["late"] if self.entries else {}

    def add(self, entry: Entry) -> None:
        without_block = [index for index, each in enumerate(self.entries) if not each["block"]]
        if len(without_block) >= _MOST_WITHOUT_BLOCK:
            del self.entries[without_block[0]]
        self.entries.append(entry | {"conversation": self.conversation})

    def has_begun(self, subject: str) -> bool:
        """Whether any source has answered a search for this subject, or is about to."""
        searches = (search for entry in self.entries for search in entry["searched"])
        return any(search.startswith(f"{subject}@") for search in (*self.late, *searches))

    def has_searched(self, search: str) -> bool:
        return any(search in entry["searched"] for entry in self.entries)


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=10).hexdigest()
