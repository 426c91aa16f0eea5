"""Runs a tool call. Fields travel as a mapping, so a new argument or operation in the spec needs no change here."""

import logging
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from bhived._client.operations import Operations
from bhived._client.options import BhivedClients
from bhived._core.errors import BhivedError
from bhived._transport.flow import Flow, arun, run

from ._definition import Arguments, ToolDefinition, narrowed_scope
from ._replies import JsonAnswer, Outcome, ToolReply

logger = logging.getLogger("bhived.tools")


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
        return self.definition.description_for(self.clients.config.may_be_own)

    @property
    def schema(self) -> dict[str, Any]:
        """The JSON Schema of its arguments. It is a copy, because frameworks edit schemas in place."""
        return deepcopy(self.definition.schema)

    def run(self, arguments: Arguments) -> ToolReply:
        """Takes the model's arguments as they came: a mapping, or JSON text."""
        return run(self._reply(self.clients.sync.operations, arguments))

    async def arun(self, arguments: Arguments) -> ToolReply:
        """`run`, for asyncio."""
        return await arun(self._reply(self.clients.async_.operations, arguments))

    def _reply(self, operations: Operations, arguments: Arguments) -> Flow[ToolReply]:
        try:
            return ToolReply(self.definition, (yield from self._call(operations, arguments)))
        except Exception as error:
            if not isinstance(error, BhivedError):
                logger.exception("%s failed unexpectedly", self.name)
            return ToolReply(self.definition, error)

    def _call(self, operations: Operations, arguments: Arguments) -> Flow[Outcome]:
        fields = self.settings | self.definition.wire_fields(arguments)
        match self.definition.operation:
            case "query":
                scope = narrowed_scope(self.scope, fields.get("scope"))
                return operations.search_everywhere(fields | {"scope": scope})
            case "write_memory":
                return operations.write(fields)
            case "read_memory":
                return operations.read_lesson(fields)
            case other:
                return operations.call(other, fields, JsonAnswer)
