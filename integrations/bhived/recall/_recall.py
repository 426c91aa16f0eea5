"""The steps from what is new in a conversation to a block of lessons."""

import copy
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self, TypeVar

from bhived._client.operations import Operations
from bhived._client.options import ConnectionOptions
from bhived._core.errors import InvalidArgumentError
from bhived._core.settings import user_key
from bhived._core.small_talk import is_small_talk
from bhived._core.tracing import span
from bhived._transport.flow import Callback, Flow, arun, run
from bhived.learning import Followed, Learner, Step
from bhived_results.hits import Lesson, LessonWarning, Note
from bhived_results.rendering.block import NO_BLOCK, Block, Line, block_of, briefing_of, lines_of
from bhived_results.rendering.recognition import ids_in, is_among, without_blocks
from bhived_spec.tools import TOOLS

from . import _memory
from ._answers import Answers
from ._conversation import Conversation
from ._ledger import Entry, Ledger, digest
from ._options import Context, Recalled, RecallOptions
from ._searches import Searches
from ._subjects import BRIEFING, Subject, subjects_of

A = TypeVar("A")
M = TypeVar("M")
T = TypeVar("T")

WRITE_TOOL_NAMES = tuple(tool["name"] for tool in TOOLS if tool["operation"] == "write_memory")


class _News(NamedTuple):
    """What a conversation has gained since the last model call."""

    message: str | None
    context: Any
    steps: Iterable[Step]
    history: Iterable[str]
    """The texts of its messages, which are read only if something was found."""
    tool_names: Iterable[str]
    user: Hashable = None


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
        names -= {"approve"}  # The clients have it.
        recall = cls(clients=options.clients, **{name: getattr(options, name) for name in names})
        vars(recall)["logger"] = options.logger
        return recall

    def block_for(
        self,
        message: str | None = None,
        context: Any = None,
        tool_names: Iterable[str] = (),
        *,
        results: Iterable[Step] = (),
        ledger: Ledger | None = None,
    ) -> str | None:
        """The block for a user's new message or for tools' new results, or None. Add it to your history for good.

        With the conversation's `ledger`, no lesson is shown twice and no failure is searched twice. Outcomes and
        learning need it too. `results` may also hold the agent's `Remark`s and `Edit`s, in their order.
        """
        return run(self._block(self.clients.sync.operations, message, context, tool_names, results, ledger))

    async def ablock_for(
        self,
        message: str | None = None,
        context: Any = None,
        tool_names: Iterable[str] = (),
        *,
        results: Iterable[Step] = (),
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

    def is_following(self, ledger: Ledger) -> bool:
        """Whether that conversation has a failure to get past, so that the agent's remarks may explain a fix."""
        return _memory.journal_of(ledger, self.clients.sync.operations.identity).is_waiting

    def with_options(self, **options: Any) -> Self:
        """A copy for one user or one search. It shares the cache, which keeps keys and options apart."""
        if unknown := options.keys() - {each.name for each in fields(self)}:
            raise InvalidArgumentError(f"recall has no option named {min(unknown)!r}")
        if fixed := options.keys() & {"api_url", "client", "async_client"}:
            raise InvalidArgumentError(f"with_options cannot change {min(fixed)}; make another recall for that")
        if "api_key" in options:
            user_key(options["api_key"])  # One user's missing key must not become the operator's.
        own = copy.copy(self)
        vars(own).update(dict.fromkeys(("upstream", "project", "approve")) | options)  # The clients have the old ones.
        RecallOptions.__post_init__(own)
        return own

    def call_safely(self, function: Callable[[A], T], context: A) -> T | None:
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
        steps: Iterable[Step],
        ledger: Ledger | None,
    ) -> Flow[str | None]:
        entry = yield from self._next_entry(operations, _News(message, context, steps, (), tool_names), ledger)
        if entry and ledger:
            ledger.add(entry)
        return (entry and entry["block"]) or None

    def _messages(self, operations: Operations, conversation: Conversation[M]) -> Flow[list[M]]:
        if not conversation.has_saved_ledger:
            _memory.restore(conversation, operations.identity)
        conversation.drop_lost_blocks()
        if conversation.takes_block:
            history = (message.text for message in conversation.newest_first())
            steps = conversation.new_steps()
            news = _News(conversation.question, conversation.context, steps, history, conversation.tool_names)
            news = news._replace(user=conversation.user)
            if entry := (yield from self._next_entry(operations, news, conversation.ledger)):
                conversation.add(entry)
        _memory.keep(conversation, operations.identity)
        return conversation.with_blocks()

    def _lines(self, operations: Operations, message: str | None, ledger: Ledger) -> Flow[list[Line]]:
        answers = yield from self._searches.find(self, self._learner(operations, None), self._words(message), Ledger())
        lines = lines_of(answers.notes(), answers.query, self.max_tokens, answers.query_id)
        if shown := [line.note for line in lines]:
            ledger.add(self._entry(answers, block_of(shown, answers.query, self.max_tokens).text))
        yield from self._report(answers.query_id, shown)
        return lines

    def _learner(self, operations: Operations, ledger: Ledger | None, user: Hashable = None) -> Learner:
        conversation, learns = (ledger.conversation, self.learn) if ledger else ("", False)
        learner = Learner(operations, conversation, learns, self.on_failure is not False, self.on_learn)
        # A served hive keeps each key's drafts apart. But it cannot see a proxy's users, and a file has no keys.
        config = operations.config
        key = config.api_key if config.is_embedded and config.key_source == "argument" else None
        return learner.only_for(digest(key, user)) if learns and (key or user) else learner

    def _question(self, news: _News) -> list[Subject]:
        if self.build_query:
            return self._words(self.call_safely(self.build_query, news.context))
        if news.message and is_small_talk(news.message):
            self.logger.debug("bhived recall skipped: the message names nothing to search for")
            return []
        return self._words(news.message)

    def _words(self, text: str | None) -> list[Subject]:
        query = without_blocks(text or "").strip()
        if _weighed_length(query) >= max(self.min_query_chars, 1):
            return [Subject(digest(query), "message", query)]
        if text:
            self.logger.debug("bhived recall skipped: no user text of %d characters or more", self.min_query_chars)
        return []

    def _next_entry(self, operations: Operations, news: _News, ledger: Ledger | None) -> Flow[Entry | None]:
        """Searches, and renders what is new."""
        learner, late = self._learner(operations, ledger, news.user), ledger.late if ledger else {}
        followed = Followed(_memory.journal_of(ledger, operations.identity), learner.learns)
        followed.take(news.steps, lambda result: self.is_failure and self.call_safely(self.is_failure, result))
        yield from learner.send(followed.findings)
        subjects = subjects_of(followed.failures) + self._question(news)
        if ledger and learner.learns and not ledger.has_begun(BRIEFING.id):
            subjects.append(BRIEFING)
        if ledger and learner.learns:
            _memory.keep_journal(followed.journal, ledger, operations.identity)
        if not (subjects or late):
            return None
        with span("recall", {"bhived.trigger": subjects[0].trigger if subjects else "late"}) as set_attribute:
            answers = yield from self._searches.find(self, learner, subjects, ledger)
            block = (
                self._rendered(answers, news, ledger, followed)
                if any(map(answers.matched, answers.found))
                else NO_BLOCK
            )
            set_attribute("gen_ai.memory.record.count", len(block.notes))
        if answers.found:
            yield from self._report(answers.query_id, block.notes)
        entry = self._entry(answers, block.text)
        if ledger and (entry["searched"] or followed.failures):  # Before that, a conversation has no lasting id.
            _memory.keep_journal(followed.journal, ledger, operations.identity)
        return entry if entry["searched"] or entry["late"] != late else None

    def _rendered(self, answers: Answers, news: _News, ledger: Ledger | None, followed: Followed) -> Block:
        """The briefing, and then the other lessons that the model does not have yet."""
        earlier = [*news.history, *(entry["block"] for entry in (ledger.entries if ledger else ()))]
        shown: set[str] = set().union(*map(ids_in, earlier))
        briefing = briefing_of(answers.notes(shown, briefing=True))
        shown |= {note.id for note in briefing.notes}
        query_id = answers.query_id if self._shows_query_id(news.tool_names) else None
        block = block_of(answers.notes(shown), answers.query, self.max_tokens, query_id)
        shown |= {note.id for note in block.notes}
        for result, subject in answers.found.values():
            followed.journal.note_shown((note for note in result.lessons if is_among(note, shown)), subject.failure)
        return Block("\n\n".join(filter(None, [briefing.text, block.text])), briefing.notes + block.notes)

    def _shows_query_id(self, tool_names: Iterable[str]) -> bool:
        if self.show_query_id is None:
            return any(name in WRITE_TOOL_NAMES for name in tool_names)
        return self.show_query_id

    def _entry(self, answers: Answers, block: str) -> Entry:
        # A message that added nothing leaves no trace, unless `build_query` may choose it again at the next call.
        searched = {
            search: answers.matched(search)
            for search, found in answers.found.items()
            if block or self.build_query or found.subject.trigger != "message"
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


def _weighed_length(text: str) -> int:
    """A Chinese, Japanese or Korean character says about as much as three letters."""
    return len(text) + 2 * sum(unicodedata.east_asian_width(each) == "W" and each.isalpha() for each in text[:100])
