"""The ledgers of recent conversations, for when a framework has saved none.

A program may pass the history itself, or build a new agent for each request. A ledger is therefore kept under the
message that ended a request, and found again among the next request's messages. It never crosses keys.
"""

from collections.abc import Hashable, Sequence
from typing import Any

from bhived._core.recent import Recent
from bhived.rendering.recognition import ids_in

from ._conversation import Conversation
from ._ledger import Entry, digest

_FARTHEST_BACK = 40
_TRAIL = 8  # Messages without an id are told apart by so many before them.

_ledgers: Recent[Hashable, Sequence[Entry]] = Recent(2048)


def restore(conversation: Conversation[Any], owner: Hashable) -> None:
    """Prefers a saved ledger, unless this process made the very last request."""
    replied = False
    for position in range(conversation.end, max(conversation.end - _FARTHEST_BACK, -1), -1):
        message = conversation.view(position)
        replied |= message.role == "model"
        # Without ids, a new conversation could pass for an earlier one that opened with the same words.
        if message.role in ("model", "other") or not (replied or message.id):
            continue
        key = _key(conversation, position, owner)
        if key and (entries := _ledgers.get(key)) is not None:
            conversation.ledger.entries = list(entries)
            if message.role == "tool" and message.id:  # Programs go back to an earlier turn, not into its middle.
                _ledgers.forget(key)
            return
        if replied and (conversation.ledger.entries or not key):
            return


def keep(conversation: Conversation[Any], owner: Hashable) -> None:
    if conversation.end < 0 or not (key := _key(conversation, conversation.end, owner)):
        return
    entries = conversation.ledger.entries
    if not entries:
        _ledgers.forget(key)
    elif conversation.new_entry and (twin := _ledgers.get(key)) and _lessons(twin) == _lessons(entries):
        # Two conversations are alike so far, and either may go on. They must not differ by a query id.
        conversation.ledger.entries = list(twin)
    else:
        _ledgers.put(key, tuple(entries))


def _key(conversation: Conversation[Any], position: int, owner: Hashable) -> Hashable | None:
    if message_id := conversation.view(position).id:
        return owner, message_id
    if conversation.has_side_state:
        return None
    trail: list[str] = []
    while position >= 0 and len(trail) < _TRAIL:
        if (message := conversation.view(position)).role != "other":
            trail.append(message.anchor)
        position -= 1
    return owner, digest(trail)


def _lessons(entries: Sequence[Entry]) -> list[object]:
    return [{**entry, "block": (len(entry["block"]), ids_in(entry["block"]))} for entry in entries]
