"""The ledgers of recent conversations, for when a framework has saved none.

A program may pass the history itself, or build a new agent for each request. So each request's ledger is kept under
the message that ended it, and is found again among the next request's messages. `identity` is the hive and
its key, which a ledger never crosses.
"""

from collections.abc import Hashable, Sequence
from itertools import islice
from typing import Any

from bhived._core.recent import Recent
from bhived.learning import Journal
from bhived_results.rendering.recognition import ids_in

from ._conversation import Conversation
from ._ledger import Entry, Ledger, digest

_FARTHEST_BACK = 40
_MESSAGES_IN_A_KEY = 8

_ledgers: Recent[Hashable, Sequence[Entry]] = Recent(4096)
_journals: Recent[Hashable, Journal] = Recent(2048)


def journal_of(ledger: Ledger | None, identity: Hashable) -> Journal:
    """A journal holds commands and code, so it is never saved with a conversation."""
    return (ledger and _journals.get((identity, ledger.conversation))) or Journal()


def keep_journal(journal: Journal, ledger: Ledger, identity: Hashable) -> None:
    _journals.put((identity, ledger.conversation), journal)


def restore(conversation: Conversation[Any], identity: Hashable) -> None:
    """Finds the ledger of the last request that the model answered.

    Messages that still wait for an answer do not count, or a new conversation would pass for an earlier one that
    opened with the same words.
    """
    answered = range(len(conversation.messages) - len(conversation.unanswered))
    for position in reversed(answered[-_FARTHEST_BACK:]):
        if conversation.view(position).role not in ("user", "tool"):
            continue
        for key in _keys(conversation, position, identity):
            if (entries := _ledgers.get(key)) is not None:
                conversation.ledger.entries = list(entries)
                return


def keep(conversation: Conversation[Any], identity: Hashable) -> None:
    if conversation.end < 0:
        return
    keys = _keys(conversation, conversation.end, identity)
    if conversation.new_entry and not conversation.has_saved_ledger:
        # If another conversation has had the very same request, the next one may come from either. So they must
        # have the same blocks, down to the query id.
        twin = _ledgers.get(keys[0])
        if twin and _without_query_ids(twin) == _without_query_ids(conversation.ledger.entries):
            conversation.ledger.entries = [each | {"conversation": conversation.ledger.conversation} for each in twin]
            conversation.new_entry = conversation.ledger.entries[-1]
    for key in keys:
        _ledgers.put(key, tuple(conversation.ledger.entries))


def _keys(conversation: Conversation[Any], position: int, identity: Hashable) -> list[Hashable]:
    """A message is known by its id, and else by the text that leads up to it: a history kept as text has no ids."""
    earlier = (each for each in range(position, -1, -1) if conversation.view(each).role != "other")
    names = [digest(*map(conversation.anchor, islice(earlier, _MESSAGES_IN_A_KEY)))]
    if message_id := conversation.view(position).id:
        names.insert(0, f"{message_id} {conversation.anchor(position)}")
    return [(identity, conversation.user, name) for name in names]


def _without_query_ids(entries: Sequence[Entry]) -> list[object]:
    return [
        {**entry, "conversation": None, "block": (len(entry["block"]), ids_in(entry["block"]))} for entry in entries
    ]
