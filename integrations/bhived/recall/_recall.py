"""The steps from what is new in a conversation to a block of lessons."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, TypeVar

from bhived._client.operations import Operations
from bhived._client.options import ConnectionOptions
from bhived._core.small_talk import is_small_talk
from bhived._core.tracing import span
from bhived._hits import Lesson, LessonWarning, Note
from bhived._transport.flow import Callback, Flow, arun, run
from bhived.failures import ToolResult
from bhived.rendering.block import Block, Line, block_of, lines_of
from bhived.rendering.recognition import ids_in, without_blocks
from bhived_spec.tools import TOOLS

from . import _memory
from ._answers import Answers
from ._conversation import Conversation
from ._ledger import Entry, Ledger, digest
from ._options import Context, Recalled, RecallOptions
from ._searches import Searches, hives_for_failures
from ._subjects import Subject, failures_in

M = TypeVar("M")
T = TypeVar("T")

WRITE_TOOL_NAMES = tuple(tool["name"] for tool in TOOLS if tool["operation"] == "write_memory")


@dataclass(kw_only=True, eq=False, repr=False)
class Recall(RecallOptions[Context]):
    """Finds the lessons for a user's message or a failed tool, within a deadline. Threads may share one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._searches = Searches(self.cache_size)

    @classmethod
    def like(cls, options: RecallOptions[Context]) -> Self:
        """With the options, the connection and the logger of a framework's hook."""
        names = {each.name for each in fields(RecallOptions)} - {each.name for each in fields(ConnectionOptions)}
        recall = cls(clients=options.clients, **{name: getattr(options, name) for name in names})
        vars(recall)["logger"] = options.logger
        return recall

    def block_for(
        self,
        message: str | None = None,
        context: Any = None,
        tool_names: Iterable[str] = (),
        *,
        results: Iterable[ToolResult] = (),
        ledger: Ledger | None = None,
    ) -> str | None:
        """The block for a user's new message or for tools' new results, or None. Add it to your history for good.

        With the conversation's `ledger`, no lesson is shown twice and no failure is searched twice.
        """
        return run(self._block(self.clients.sync.operations, message, context, tool_names, results, ledger))

    async def ablock_for(
        self,
        message: str | None = None,
        context: Any = None,
        tool_names: Iterable[str] = (),
        *,
        results: Iterable[ToolResult] = (),
        ledger: Ledger | None = None,
    ) -> str | None:
        return await arun(self._block(self.clients.async_.operations, message, context, tool_names, results, ledger))

    def messages_for(self, conversation: Conversation[M]) -> list[M]:
        """For hooks: the messages to send, with each earlier block in its place, and perhaps a new one at the end."""
        return run(self._messages(self.clients.sync.operations, conversation))

    async def amessages_for(self, conversation: Conversation[M]) -> list[M]:
        return await arun(self._messages(self.clients.async_.operations, conversation))

    async def alines_for(self, message: str | None, ledger: Ledger) -> list[Line]:
        """One line a lesson, in place of a block. The ledger only learns of them, so that no block repeats them."""
        return await arun(self._lines(self.clients.async_.operations, message, ledger))

    def with_options(self, **options: Any) -> Self:
        """A copy for one user or one search. It shares the cache, which keeps keys and options apart."""
        own = copy.copy(self)
        vars(own).update(options)
        return own

    def call_safely(self, function: Callable[[Context], T], context: Context) -> T | None:
        """A user's function that raises costs the model call its lessons, and no more."""
        try:
            return function(context)
        except Exception as error:
            if self.raise_on_error:
                raise
            self.logger.warning("bhived recall skipped: %r raised %s", function, type(error).__name__)
            return None

    def _block(
        self,
        operations: Operations,
        message: str | None,
        context: Context,
        tool_names: Iterable[str],
        results: Iterable[ToolResult],
        ledger: Ledger | None,
    ) -> Flow[str | None]:
        subjects = self._subjects(operations, message, context, results)
        entry = yield from self._next_entry(operations, subjects, ledger, (), tool_names)
        if entry and ledger:
            ledger.add(entry)
        return (entry and entry["block"]) or None

    def _messages(self, operations: Operations, conversation: Conversation[M]) -> Flow[list[M]]:
        if not conversation.has_saved_ledger:
            _memory.restore(conversation, operations.identity)
        conversation.drop_lost_blocks()
        if conversation.takes_block:
            results = conversation.new_results()
            subjects = self._subjects(operations, conversation.question, conversation.context, results)
            history = (message.text for message in conversation.newest_first())
            ledger, tool_names = conversation.ledger, conversation.tool_names
            if entry := (yield from self._next_entry(operations, subjects, ledger, history, tool_names)):
                conversation.add(entry)
        _memory.keep(conversation, operations.identity)
        return conversation.with_blocks()

    def _lines(self, operations: Operations, message: str | None, ledger: Ledger) -> Flow[list[Line]]:
        answers = yield from self._searches.find(self, operations, self._words(message), Ledger())
        lines = lines_of(answers.notes(), answers.query, self.max_tokens, answers.query_id)
        if shown := [line.note for line in lines]:
            ledger.add(self._entry(answers, block_of(shown, answers.query, self.max_tokens).text))
        yield from self._report(answers.query_id, shown)
        return lines

    def _subjects(
        self, operations: Operations, message: str | None, context: Context, results: Iterable[ToolResult]
    ) -> list[Subject]:
        if self.build_query:
            message = self.call_safely(self.build_query, context)
        elif message and is_small_talk(message):
            self.logger.debug("bhived recall skipped: the message names nothing to search for")
            message = None
        return (failures_in(results) if hives_for_failures(self, operations) else []) + self._words(message)

    def _words(self, text: str | None) -> list[Subject]:
        query = without_blocks(text or "").strip()
        if len(query) >= max(self.min_query_chars, 1):
            return [Subject(digest(query), "message", query)]
        if text:
            self.logger.debug("bhived recall skipped: no user text of %d characters or more", self.min_query_chars)
        return []

    def _next_entry(
        self,
        operations: Operations,
        subjects: Sequence[Subject],
        ledger: Ledger | None,
        history: Iterable[str],
        tool_names: Iterable[str],
    ) -> Flow[Entry | None]:
        """Searches, and renders what is new. `history` is read only if something was found."""
        late = ledger.late if ledger else {}
        if not (subjects or late):
            return None
        with span("recall", {"bhived.trigger": subjects[0].trigger if subjects else "late"}) as set_attribute:
            answers = yield from self._searches.find(self, operations, subjects, ledger)
            block = Block("", [])
            if answers.notes():
                earlier = [*history, *(entry["block"] for entry in (ledger.entries if ledger else ()))]
                notes = answers.notes(without=set().union(*map(ids_in, earlier)))
                query_id = answers.query_id if self._shows_query_id(tool_names) else None
                block = block_of(notes, answers.query, self.max_tokens, query_id)
            set_attribute("gen_ai.memory.record.count", len(block.notes))
        if answers.found:
            yield from self._report(answers.query_id, block.notes)
        entry = self._entry(answers, block.text)
        return entry if entry["searched"] or entry["late"] != late else None

    def _shows_query_id(self, tool_names: Iterable[str]) -> bool:
        if self.show_query_id is None:
            return any(name in WRITE_TOOL_NAMES for name in tool_names)
        return self.show_query_id

    def _entry(self, answers: Answers, block: str) -> Entry:
        # A message that added nothing leaves no trace, unless `build_query` may choose it again at the next call.
        searched = {
            search: answers.matched(search)
            for search, found in answers.found.items()
            if block or self.build_query or found.trigger == "failure"
        }
        return Entry(block=block, anchor="", position=0, searched=searched, late=answers.late)

    def _report(self, query_id: str, notes: Sequence[Note]) -> Flow[None]:
        if not notes:
            self.logger.debug("bhived recall added nothing: no lesson matched that is new to the model")
            return
        self.logger.debug("bhived recall added lessons %s", [note.id for note in notes])
        if self.on_recall is not None:
            lessons = tuple(note for note in notes if isinstance(note, Lesson))
            warnings = tuple(note for note in notes if isinstance(note, LessonWarning))
            try:
                yield Callback(self.on_recall, Recalled(query_id, lessons, warnings))
            except Exception:
                self.logger.exception("on_recall raised; the turn goes ahead")
