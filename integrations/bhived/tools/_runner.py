"""Runs a tool call. Fields travel as a mapping, so a new argument in the spec needs no change here."""

import logging
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from bhived._client.connection import BhivedClients, ConnectionOptions
from bhived._client.operations import Approver, Operations
from bhived._core.arguments import check_search_options
from bhived._core.errors import BhivedError
from bhived._results.lessons import StoredLesson, WriteResult
from bhived._results.search import QueryResult
from bhived._transport.flow import Flow, arun, run
from bhived_spec import Scope

from ._definition import Arguments, ToolDefinition, narrowed_scope
from ._failures import failure_text

logger = logging.getLogger("bhived.tools")


@dataclass(kw_only=True, eq=False, repr=False)
class ToolOptions(ConnectionOptions):
    """The options of the tools, the same in every framework."""

    read_only: bool = False
    """Leaves out the write tools."""
    scope: Scope | None = None
    """The widest scope that the model may search."""
    approve: Approver | None = None
    """Sees each outgoing lesson, and stops it by returning False. It may be async."""
    private_only: bool = False
    """Refuses to write unless the service confirms that the lesson stays private."""

    def __post_init__(self) -> None:
        check_search_options(scope=self.scope)

    def bind(self, definitions: Iterable[ToolDefinition], kind: type[BhivedClients] = BhivedClients) -> list["Tool"]:
        shared = self.connect(kind)
        if self.approve or self.private_only:
            shared = kind(
                client=shared.sync,
                async_client=shared.async_,
                approve=self.approve,
                private_only=self.private_only,
            )
        return [Tool(each, shared, self.scope) for each in definitions if not (each.writes and self.read_only)]


@dataclass(frozen=True)
class ToolReply:
    definition: ToolDefinition
    outcome: QueryResult | WriteResult | StoredLesson | Exception

    @property
    def failed(self) -> bool:
        return isinstance(self.outcome, Exception)

    @property
    def text(self) -> str:
        if isinstance(self.outcome, Exception):
            return failure_text(self.definition, self.outcome)
        return self.outcome.to_markdown()


@dataclass(frozen=True)
class Tool:
    """A definition with a connection. Running it never raises."""

    definition: ToolDefinition
    clients: BhivedClients
    scope: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    """Fields that the application sets, where the model has no such argument."""

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def description(self) -> str:
        return self.definition.description

    @property
    def schema(self) -> dict[str, Any]:
        return deepcopy(self.definition.schema)  # Frameworks edit schemas in place.

    def run(self, arguments: Arguments) -> ToolReply:
        return run(self._reply(self.clients.sync.operations, arguments))

    async def arun(self, arguments: Arguments) -> ToolReply:
        return await arun(self._reply(self.clients.async_.operations, arguments))

    def _reply(self, operations: Operations, arguments: Arguments) -> Flow[ToolReply]:
        try:
            return ToolReply(self.definition, (yield from self._call(operations, arguments)))
        except Exception as error:
            if not isinstance(error, BhivedError):
                logger.exception("%s failed unexpectedly", self.name)
            return ToolReply(self.definition, error)

    def _call(self, operations: Operations, arguments: Arguments) -> Flow[QueryResult | WriteResult | StoredLesson]:
        fields = self.definition.wire_fields(arguments) | self.settings
        match self.definition.operation:
            case "query":
                return operations.search(fields | {"scope": narrowed_scope(self.scope, fields.get("scope"))})
            case "write_memory":
                return operations.write(fields)
            case "read_memory":
                return operations.get_lesson(fields["memory_id"])
