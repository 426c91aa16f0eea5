"""The ledgers of recent conversations, for when a framework has saved none.

A program may pass the history itself, or build a new agent for each request. A ledger is therefore kept under the
message that ended a request, and found again among the next request's messages. It never crosses keys.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice
from typing import Any

from bhived._core.recent import Recent
from bhived.rendering.recognition import ids_in

from ._conversation import Conversation
from ._ledger import Entry, digest

_FARTHEST_BACK = 40
_TRAIL = 8  # A message is known by its own text and that of those before it, so many in all.

_ledgers: Recent[Hashable, Sequence[Entry]] = Recent(2048)


def restore(conversation: Conversation[Any], owner: Hashable) -> None:
    """Prefers a saved ledger, unless this process made the very last request."""
    is_answered = False
    for position in range(conversation.end, max(conversation.end - _FARTHEST_BACK, -1), -1):
        message = conversation.view(position)
        is_answered |= message.role == "model"
        if message.role in ("model", "other"):
            continue
        # By its text alone, a new conversation would pass for an earlier one that opened with the same words.
        for key in _keys(conversation, position, owner, by_text=is_answered):
            if (entries := _ledgers.get(key)) is not None:
                conversation.ledger.entries = list(entries)
                if message.role == "tool" and message.id:  # Programs go back to an earlier turn, not into one.
                    _ledgers.forget(key)
                return
        if is_answered and conversation.has_saved_ledger:
            return


def keep(conversation: Conversation[Any], owner: Hashable) -> None:
    if conversation.end < 0:
        return
    entries = conversation.ledger.entries
    may_have_twin = conversation.new_entry and not conversation.view(conversation.end).id
    for key in _keys(conversation, conversation.end, owner, by_text=True):
        if not entries:
            _ledgers.forget(key)
        elif may_have_twin and (twin := _ledgers.get(key)) and _lessons(twin) == _lessons(entries):
            # Two conversations are alike so far, and either may go on. They must not differ by a query id.
            conversation.ledger.entries = list(twin)
        else:
            _ledgers.put(key, tuple(entries))


def _keys(conversation: Conversation[Any], position: int, owner: Hashable, by_text: bool) -> Iterator[Hashable]:
    """The message's id, and then its text: a program that keeps its history as plain text loses the ids."""
    owner = owner, conversation.user
    if message_id := conversation.view(position).id:
        yield owner, message_id
    if by_text and not conversation.has_saved_ledger:
        messages = (conversation.view(each) for each in range(position, -1, -1))
        yield owner, digest(*islice((each.anchor for each in messages if each.role != "other"), _TRAIL))


def _lessons(entries: Sequence[Entry]) -> list[object]:
    return [{**entry, "block": (len(entry["block"]), ids_in(entry["block"]))} for entry in entries]
