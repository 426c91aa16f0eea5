"""The steps from what is new in a conversation to a block of lessons."""

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import zip_longest
from typing import Any, Self, TypeVar

from bhived._client.connection import ConnectionOptions
from bhived._client.operations import Operations
from bhived._hits import Lesson, LessonWarning, Note
from bhived._transport.flow import Callback, Flow, arun, run
from bhived.failures import ToolResult
from bhived.rendering.block import Line, block_of, ids_in, lines_of, without_blocks
from bhived_spec.tools import TOOLS

from . import _memory
from ._conversation import Conversation
from ._ledger import Entry, Ledger, digest
from ._options import Context, Recalled, RecallOptions
from ._pauses import log_failure
from ._searches import Answers, Searches
from ._subjects import Subject, failures_in, is_small_talk

M = TypeVar("M")
T = TypeVar("T")

WRITE_TOOL_NAMES = tuple(tool["name"] for tool in TOOLS if tool["operation"] == "write_memory")


@dataclass(kw_only=True, eq=False, repr=False)
class Recall(RecallOptions[Context]):
    """Finds the lessons for a user's message or a failed tool, within a deadline. Threads may share one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._searches = Searches(self.cache_size, self.cache_ttl, self.deadline, self.max_query_chars)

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

    async def alines_for(self, message: str | None, ledger: Ledger, **overrides: Any) -> list[Line]:
        """One line a lesson, in place of a block. `overrides` are `top_k`, `context` and `scope`.

        The ledger only learns of these lessons, so that no later block repeats them.
        """
        return await arun(self._lines(self.clients.async_.operations, message, ledger, overrides))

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
        answers = yield from self._search(operations, subjects, ledger, may_reuse=ledger is None)
        block = yield from self._render(answers, ledger or Ledger(), (), tool_names)
        if ledger is not None:
            self._record(ledger, answers, block, anchor="", position=0)
        return block or None

    def _messages(self, operations: Operations, conversation: Conversation[M]) -> Flow[list[M]]:
        ledger = conversation.ledger
        _memory.restore(conversation, operations.identity)
        conversation.drop_lost_blocks()
        if conversation.takes_block:
            subjects = self._subjects(
                operations, conversation.question, conversation.context, conversation.new_results()
            )
            answers = yield from self._search(operations, subjects, ledger)
            history = (message.text for message in conversation.newest_first() if message.role != "model")
            block = yield from self._render(answers, ledger, history, conversation.tool_names)
            anchor = conversation.view(conversation.end).anchor
            conversation.new_entry = self._record(ledger, answers, block, anchor, conversation.end)
        _memory.keep(conversation, operations.identity)
        return conversation.with_blocks()

    def _lines(
        self, operations: Operations, message: str | None, ledger: Ledger, overrides: dict[str, Any]
    ) -> Flow[list[Line]]:
        answers = yield from self._search(operations, self._words(message), None, overrides=overrides)
        notes, query, query_id = self._merged(answers, set())
        lines = lines_of(notes, query, self.max_tokens, query_id)
        if shown := [line.note for line in lines]:
            self._record(ledger, answers, block_of(shown, query, self.max_tokens).text, anchor="", position=0)
        yield from self._report(query_id, shown)
        return lines

    def _subjects(
        self, operations: Operations, message: str | None, context: Context, results: Iterable[ToolResult]
    ) -> list[Subject]:
        if self.build_query:
            message = self.call_safely(self.build_query, context)
        elif message and is_small_talk(message):
            self.logger.debug("bhived recall skipped: the message names nothing to search for")
            message = None
        reads_failures = any(map(self._takes_failures, _hives(operations)))
        return (failures_in(results) if reads_failures else []) + self._words(message)

    def _words(self, text: str | None) -> list[Subject]:
        query = without_blocks(text or "").strip()
        if len(query) >= max(self.min_query_chars, 1):
            return [Subject(digest(query), "message", query)]
        if text:
            self.logger.debug("bhived recall skipped: no user text of %d characters or more", self.min_query_chars)
        return []

    def _takes_failures(self, hive: Operations) -> bool:
        return hive.config.is_self_hosted if self.on_failure is None else self.on_failure

    def _search(
        self,
        operations: Operations,
        subjects: Sequence[Subject],
        ledger: Ledger | None,
        may_reuse: bool = False,
        overrides: dict[str, Any] | None = None,
    ) -> Flow[Answers]:
        wanted = {
            search: (hive, self._fields(subject) | (overrides or {}))
            for subject in subjects
            for hive in _hives(operations)
            if subject.trigger == "message" or self._takes_failures(hive)
            if (search := f"{subject.id}@{digest(hive.identity)[:8]}") and not (ledger and ledger.has_searched(search))
        }
        answers = yield from self._searches.find(wanted, ledger.late if ledger else {}, may_reuse)
        for hive, error in answers.errors:
            if self.raise_on_error:
                raise copy.copy(error)
            log_failure(self.logger, hive, error)
        return answers

    def _fields(self, subject: Subject) -> dict[str, Any]:
        return {
            "query": subject.query,
            "context": "\n".join(filter(None, [subject.program, self.context])) or None,
            "trigger": subject.trigger,
            "top_k": self.top_k,
            "scope": self.scope,
            "include_warnings": self.include_warnings,
            "include_episodes": False,
            "include_disputed": False,
        }

    def _render(self, answers: Answers, ledger: Ledger, history: Iterable[str], tool_names: Iterable[str]) -> Flow[str]:
        if not any(found.result.notes(self.include_warnings) for found in answers.found.values()):
            if answers.found:
                self.logger.debug("bhived recall added nothing: no lesson matched")
            return ""
        texts = [*history, *(entry["block"] for entry in ledger.entries)]
        notes, query, query_id = self._merged(answers, set().union(*map(ids_in, texts)))
        show_query_id = self.show_query_id
        if show_query_id is None:
            show_query_id = any(name in WRITE_TOOL_NAMES for name in tool_names)
        block = block_of(notes, query, self.max_tokens, query_id if show_query_id else None)
        yield from self._report(query_id, block.notes)
        return block.text

    def _merged(self, answers: Answers, shown: set[str]) -> tuple[list[Note], str, str]:
        """The new notes, the best of each search first, with the queries and the first query id that found any."""
        results = [found.result for found in answers.found.values()]
        ranked = [result.notes(self.include_warnings, without=shown) for result in results]
        notes = {(note.title, note.text): note for rank in zip_longest(*ranked) for note in rank if note}
        useful = [result for result, own in zip(results, ranked, strict=True) if own]
        query_id = next((result.query_id for result in useful if result.query_id), "")
        return list(notes.values()), "\n".join(dict.fromkeys(result.query for result in useful)), query_id

    def _record(self, ledger: Ledger, answers: Answers, block: str, anchor: str, position: int) -> Entry | None:
        # A message that found nothing leaves no trace, unless `build_query` may choose it again at the next call.
        searched = {
            search: bool(found.result.notes(self.include_warnings))
            for search, found in answers.found.items()
            if block or self.build_query or found.trigger == "failure"
        }
        if not (searched or answers.late != ledger.late):
            return None
        entry = Entry(block=block, anchor=anchor, position=position, searched=searched, late=answers.late)
        ledger.add(entry)
        return entry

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


def _hives(operations: Operations) -> list[Operations]:
    return [operations]
