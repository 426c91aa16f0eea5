"""The options of automatic recall, and the steps from a user's message to a block of lessons."""

import copy
import logging
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from bhived._client.connection import BhivedClients, ConnectionOptions
from bhived._client.operations import Operations
from bhived._core.arguments import check_search_options
from bhived._core.errors import InvalidArgumentError
from bhived._results.search import Lesson, LessonWarning, QueryResult
from bhived._transport.flow import Callback, Flow, arun, run
from bhived.rendering.block import Line, Note, lesson_lines, lessons_block
from bhived_spec import Scope
from bhived_spec.tools import TOOLS

from ._pauses import log_failure
from ._searches import Searches

Context = TypeVar("Context")
T = TypeVar("T")

WRITE_TOOL_NAMES = tuple(tool["name"] for tool in TOOLS if tool["operation"] == "write_memory")


@dataclass(frozen=True)
class Recalled:
    """What was put before the model."""

    query_id: str
    lessons: tuple[Lesson, ...]
    warnings: tuple[LessonWarning, ...]


@dataclass(kw_only=True, eq=False, repr=False)
class Recall(ConnectionOptions, Generic[Context]):
    """Each framework's hook extends this, so that all have the same options. `Context` is what the hook is given."""

    top_k: int = 3
    scope: Scope | None = None
    max_tokens: int = 600
    """The size of the block, at 4 characters a token."""
    context: str | None = None
    """Your stack and versions, sent with every search."""
    include_warnings: bool = True
    min_query_chars: int = 8
    max_query_chars: int = 2000
    """A longer message keeps its start and its end."""
    cache_size: int = 128
    cache_ttl: float = 600.0
    deadline: float = 3.0
    """The most seconds that a turn waits."""
    build_query: Callable[[Context], str | None] | None = None
    """Chooses the query in place of the user's message. None skips the search."""
    on_recall: Callable[[Recalled], object] | None = None
    """Is told, for each model call that gets lessons, which ones."""
    show_query_id: bool | None = None
    """By default, only if the agent has one of our write tools."""
    raise_on_error: bool = False

    clients_class: ClassVar[type[BhivedClients]] = BhivedClients
    logger: ClassVar[logging.Logger] = logging.getLogger("bhived.recall")

    def __post_init__(self) -> None:
        check_search_options(top_k=self.top_k, scope=self.scope)
        if self.max_tokens < 100:
            raise InvalidArgumentError("max_tokens must be at least 100")
        if self.max_query_chars < max(self.min_query_chars, 1):
            raise InvalidArgumentError("max_query_chars must be positive, and at least min_query_chars")
        if not 0 < self.deadline < math.inf:
            raise InvalidArgumentError("deadline must be a positive number of seconds")
        self.clients: BhivedClients = self.connect(self.clients_class)
        self.api_key = None  # Frameworks print and serialise the attributes of their hooks.
        self._searches = Searches(self.cache_size, self.cache_ttl, self.deadline, self.max_query_chars)

    def block_for(self, message: str | None, context: Any = None, tool_names: Iterable[str] = ()) -> str | None:
        """The block for the user's latest message, or None if there is nothing to add."""
        return run(self._block(self.clients.sync.operations, message, context, tool_names))

    async def ablock_for(self, message: str | None, context: Any = None, tool_names: Iterable[str] = ()) -> str | None:
        return await arun(self._block(self.clients.async_.operations, message, context, tool_names))

    async def alines_for(self, message: str | None, **fields: Any) -> list[Line]:
        """One line a lesson, in place of a block. `fields` override `top_k`, `context` and `scope`."""
        return await arun(self._lines(self.clients.async_.operations, message, fields))

    def call_safely(self, function: Callable[[Context], T], context: Context) -> T | None:
        """A user's function that raises costs the turn its lessons, and no more."""
        try:
            return function(context)
        except Exception as error:
            if self.raise_on_error:
                raise
            self.logger.warning("bhived recall skipped: %r raised %s", function, type(error).__name__)
            return None

    def _block(
        self, operations: Operations, message: str | None, context: Context, tool_names: Iterable[str]
    ) -> Flow[str | None]:
        query = self.call_safely(self.build_query, context) if self.build_query else message
        result = yield from self._find(operations, query, {})
        if result is None:
            return None
        show_query_id = self.show_query_id
        if show_query_id is None:
            show_query_id = any(name in WRITE_TOOL_NAMES for name in tool_names)
        block = lessons_block(result, self.max_tokens, self.include_warnings, show_query_id)
        yield from self._report(result, block.notes)
        return block.text or None

    def _lines(self, operations: Operations, message: str | None, fields: dict[str, Any]) -> Flow[list[Line]]:
        result = yield from self._find(operations, message, fields)
        if result is None:
            return []
        lines = lesson_lines(result, self.max_tokens, self.include_warnings)
        yield from self._report(result, [line.note for line in lines])
        return lines

    def _find(self, operations: Operations, query: str | None, fields: dict[str, Any]) -> Flow[QueryResult | None]:
        query = (query or "").strip()
        if len(query) < max(self.min_query_chars, 1):
            self.logger.debug("bhived recall skipped: no user text of %d characters or more", self.min_query_chars)
            return None
        own_fields = {
            "query": query,
            "context": self.context,
            "top_k": self.top_k,
            "scope": self.scope,
            "include_warnings": self.include_warnings,
            "include_episodes": False,
            "include_disputed": False,
        }
        outcome = yield from self._searches.find(operations, own_fields | fields)
        if isinstance(outcome, QueryResult):
            return outcome
        if self.raise_on_error:
            raise copy.copy(outcome)
        log_failure(self.logger, operations.link, outcome)
        return None

    def _report(self, result: QueryResult, notes: Sequence[Note]) -> Flow[None]:
        if not notes:
            self.logger.debug("bhived recall added nothing: no lesson matched")
            return
        self.logger.debug("bhived recall added lessons %s", [note.id for note in notes])
        if self.on_recall is not None:
            lessons = tuple(note for note in notes if isinstance(note, Lesson))
            warnings = tuple(note for note in notes if isinstance(note, LessonWarning))
            try:
                yield Callback(self.on_recall, Recalled(result.query_id, lessons, warnings))
            except Exception:
                self.logger.exception("on_recall raised; the turn goes ahead")
