"""The options of automatic recall, which are the same in every framework."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from bhived._client.operations import Approver
from bhived._client.options import BhivedClients, ConnectionOptions
from bhived._core.arguments import check_search_options
from bhived._core.errors import InvalidArgumentError
from bhived.failures import ToolResult
from bhived_results.hits import Lesson, LessonWarning
from bhived_results.lessons import StoredLesson
from bhived_spec import Scope

Context = TypeVar("Context")


@dataclass(frozen=True)
class Recalled:
    """What was put before the model."""

    query_id: str
    lessons: tuple[Lesson, ...]
    warnings: tuple[LessonWarning, ...]


@dataclass(kw_only=True, eq=False, repr=False)
class RecallOptions(ConnectionOptions, Generic[Context]):
    """`Context` is what the framework gives its hook."""

    top_k: int = 3
    scope: Scope | None = None
    max_tokens: int = 600
    """The size of a block, at 4 characters a token."""
    context: str | None = None
    """Your stack and versions, sent with every search."""
    include_warnings: bool = True
    on_failure: bool | None = None
    """Whether to search with a failed tool's error lines. By default, only in a hive of your own."""
    is_failure: Callable[[ToolResult], bool | str | None] | None = None
    """Says whether a tool's result is a failure, or returns the text of its error. None leaves it to us."""
    learn: bool = False
    """Whether to notice fixes in the agent's steps, and to begin each conversation with the project's briefing."""
    approve: Approver | None = None
    """Sees each draft before it is kept, and stops it by returning False. It may be async."""
    on_learn: Callable[[StoredLesson], object] | None = None
    """Is told of each draft that becomes a lesson."""
    min_query_chars: int = 8
    max_query_chars: int = 2000
    """A longer message keeps its start and its end."""
    cache_size: int = 128
    cache_ttl: float = 600.0
    deadline: float = 3.0
    """The most seconds that a model call waits."""
    build_query: Callable[[Context], str | None] | None = None
    """Chooses the query in place of the user's message. None skips that search."""
    on_recall: Callable[[Recalled], object] | None = None
    """Is told which lessons each new block holds."""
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
        if not isinstance(self.on_failure, bool | None):  # The text "false" would switch it on.
            raise InvalidArgumentError("on_failure must be True, False or None")
        if not isinstance(self.learn, bool):
            raise InvalidArgumentError("learn must be True or False")
        self.clients: BhivedClients = self.connect(self.clients_class, self.approve)
        main = self.clients.sync.operations
        if self.learn and not main.place:
            self.clients = self.clients_class(client=self.clients.sync, async_client=self.clients.async_, project=".")
        if (place := self.clients.sync.operations.place) and place.marks & {"learn", "off"}:
            self.learn = False
        if self.learn and not (main.config.may_be_own or "private" in main.others):
            self.logger.warning("bhived learns nothing here: drafts are kept only in a hive of your own")
            self.learn = False
        self.api_key = None  # Frameworks print and serialise the attributes of their hooks.
