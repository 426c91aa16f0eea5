"""One view of a conversation, whatever the framework, and the putting back of the blocks that it was shown.

Providers reject, or stop caching, a request whose earlier part has changed. So a new block only ever goes at the
end of a request, and every later request has it in the same place. Messages are read on demand, because only the
newest ones and those with a block matter.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import chain, takewhile
from typing import Any, Generic, Literal, NamedTuple, TypeVar
from zlib import crc32

from bhived.failures import ToolResult
from bhived.learning import Remark, Step
from bhived_results.rendering.recognition import is_block
from bhived_spec.texts import BLOCK_HEADING

from ._ledger import Entry, Ledger

M = TypeVar("M")


class ToolCall(NamedTuple):
    id: str | None
    name: str
    arguments: Any
    """A mapping, or JSON text."""


class Message(NamedTuple):
    role: Literal["user", "tool", "model", "other"]
    """`other` is a system prompt, or text that the framework made, such as a summary."""
    text: str = ""
    id: str | None = None
    """The framework's own, if it is unique."""
    calls: Sequence[ToolCall] = ()
    results: Sequence[ToolResult] = ()


class MessageFormat(NamedTuple, Generic[M]):
    """All that a framework's hook has to say about its messages."""

    read: Callable[[M], Message]
    with_block: Callable[[M, str], Sequence[M]]
    """What takes the message's place: a copy that ends with the block, or itself and a new user message."""


class Conversation(Generic[M]):
    """One model call's messages, without our blocks, and the ledger that has them."""

    def __init__(
        self,
        messages: Sequence[M],
        message_format: MessageFormat[M],
        saved: Iterable[Entry] | None = None,
        *,
        context: Any = None,
        tool_names: Iterable[str] = (),
        is_whole: bool = True,
        user: Hashable = None,
    ) -> None:
        """`saved` is the ledger from the framework's side state, or None if that has none yet.

        `context` is for `build_query`. `is_whole` is False when a server keeps the earlier messages. `user` keeps
        apart the ledgers that this process remembers for users who share a key.
        """
        self.messages = messages
        self.ledger = Ledger(saved)
        self.has_saved_ledger = saved is not None
        self.context = context
        self.tool_names = tool_names
        self.user = user
        self.new_entry: Entry | None = None
        """Set when recall adds to the ledger, which should then be saved."""
        self._format = message_format
        self._is_whole = is_whole
        self._views: dict[int, Message] = {}
        self._anchors: dict[int, str] = {}

        self.unanswered = list(takewhile(lambda message: message.role != "model", self.newest_first()))
        """What the model has not replied to yet, newest first."""
        self.question = next((message.text for message in self.unanswered if message.role == "user"), None)
        """What the user has just written. A hook that knows better may change it."""
        trailing = len(list(takewhile(lambda message: message.role == "other", self.unanswered)))
        self.end = len(messages) - 1 - trailing
        """The position of the message that a new block would follow."""
        self.takes_block = trailing < len(self.unanswered)
        """False if the model is to continue its own text."""

    def view(self, position: int) -> Message:
        if position not in self._views:
            message = self._format.read(self.messages[position])
            is_ours = (
                message.role == "user" and message.text.lstrip().startswith(BLOCK_HEADING) and is_block(message.text)
            )
            self._views[position] = message._replace(role="other") if is_ours else message
        return self._views[position]

    def anchor(self, position: int) -> str:
        """What a block's message is known by. Not its id, which a framework may make up anew."""
        if position not in self._anchors:
            message = self.view(position)
            call_ids = [str(result.call_id or result.tool) for result in message.results]
            text = message.text.partition(BLOCK_HEADING)[0].strip()  # Another recall may have added its block.
            self._anchors[position] = f"{crc32(' '.join([*call_ids, text]).encode(errors='replace')):x}"
        return self._anchors[position]

    def newest_first(self) -> Iterator[Message]:
        return map(self.view, reversed(range(len(self.messages))))

    def new_steps(self) -> Sequence[Step]:
        """The results that the model has not seen yet, each with its call, after what it said with those calls."""
        results = [result for message in reversed(self.unanswered) for result in message.results]
        if not results:
            return []
        earlier = map(self.view, reversed(range(len(self.messages) - len(self.unanswered))))
        reply = list(takewhile(lambda message: message.role in ("model", "other"), earlier))
        calls: dict[str | None, list[ToolCall]] = {}
        for message in reversed(reply):
            for call in message.calls:
                calls.setdefault(call.id, []).append(call)  # Some providers give no ids, or the same one to all.
        for index, result in enumerate(results):
            if calls.get(result.call_id):
                call = calls[result.call_id].pop(0)
                results[index] = result._replace(tool=call.name, arguments=call.arguments)
        return [*(Remark(message.text) for message in reversed(reply) if message.role == "model"), *results]

    def add(self, entry: Entry) -> None:
        """Ties the entry to the end of this request."""
        self.ledger.add(entry | {"anchor": self.anchor(self.end), "position": self.end})
        self.new_entry = self.ledger.entries[-1]

    def drop_lost_blocks(self) -> None:
        """Forgets each block whose message was trimmed away, so that its lessons may be shown again."""
        if not (self._is_whole and self.ledger.entries and self.ledger.conversation):  # Its id outlasts its entries.
            return
        kept: list[Entry] = []
        last = len(self.messages) - 1  # Blocks keep their order, so none can follow a newer one.
        for entry in reversed(self.ledger.entries):
            if not entry["block"]:
                kept.append(entry)
            elif (position := self._locate(entry, last)) is not None:
                kept.append(entry if position == entry["position"] else entry | {"position": position})
                last = position
        if len(kept) < len(self.ledger.entries):
            # A search may have added nothing only because a lost block had its lessons.
            kept = [entry for entry in kept if entry["block"] or not any(entry["searched"].values())]
        self.ledger.entries = kept[::-1]

    def with_blocks(self) -> list[M]:
        """The messages to send."""
        blocks: dict[int, list[str]] = {}
        for entry in self.ledger.entries:
            is_sent = self._is_whole or entry == self.new_entry
            if entry["block"] and is_sent and not self._already_has(entry):
                blocks.setdefault(entry["position"], []).append(entry["block"])
        messages = list(self.messages)
        for position in sorted(blocks, reverse=True):
            end = position
            for block in blocks[position]:
                messages[end : end + 1] = replacement = self._format.with_block(messages[end], block)
                end += len(replacement) - 1
        return messages

    def _locate(self, entry: Entry, last: int) -> int | None:
        """Trimming moves a message towards the start, so that is where we look first."""
        last_seen = min(entry["position"], last)
        nearest_first = chain(range(last_seen, -1, -1), range(last_seen + 1, last + 1))
        return next((position for position in nearest_first if self.anchor(position) == entry["anchor"]), None)

    def _already_has(self, entry: Entry) -> bool:
        """The framework stored the block, or another recall that shares this ledger has put it back."""
        for position in range(entry["position"], len(self.messages)):
            message = self.view(position)
            if message.role == "model":
                break
            if entry["block"] in message.text:
                return True
        return False
