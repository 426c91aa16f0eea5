"""What the generated toolkit builds its tools with."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any, ClassVar

import ag2.tools
from ag2 import Context, Variable
from ag2.events import ToolCallEvent, ToolErrorEvent, ToolResult
from ag2.middleware import ToolMiddleware
from ag2.tools.final import FunctionTool

from bhived import Approver, BhivedClients, DuplicateLessonError, QueryResult, Scope, WriteResult
from bhived.tools import Tool, ToolDefinition, ToolOptions, failure_text

from .results import query_response, write_result
from .variables import resolved

_DEFAULT_TOP_K = 5


class BaseToolkit(ag2.tools.Toolkit):
    clients_class: ClassVar[type[BhivedClients]]
    definitions: ClassVar[tuple[ToolDefinition, ...]]

    def __init__(
        self,
        api_key: str | Variable | None = None,
        *,
        api_url: str | None = None,
        top_k: int | Variable | None = None,
        scope: Scope | Variable | None = None,
        middleware: Iterable[ToolMiddleware] = (),
        read_only: bool = False,
        approve: Approver | None = None,
        private_only: bool = False,
        clients: BhivedClients | None = None,
    ) -> None:
        self._hooks = tuple(middleware)
        self._options = {"api_key": api_key, "api_url": api_url, "top_k": top_k, "scope": scope}
        self._options |= {"approve": approve, "private_only": private_only, "clients": clients}
        wanted = [each for each in self.definitions if not (each.writes and read_only)]
        tools = [self._build(each, each.name, each.description) for each in wanted]
        super().__init__(*tools, name="bhived_toolkit")

    def _build(
        self,
        definition: ToolDefinition,
        name: str,
        description: str,
        middleware: Iterable[ToolMiddleware] = (),
        **overrides: Any,
    ) -> FunctionTool:
        options = self._options | {option: value for option, value in overrides.items() if value is not None}

        async def run(ctx: Context, **arguments: Any) -> ToolResult:
            # Settings are read on every call, as documented. Connections are pooled all the same.
            values = resolved(options, ctx)
            top_k = values.pop("top_k")
            (tool,) = ToolOptions(**values).bind([definition], self.clients_class)
            tool.settings["top_k"] = _DEFAULT_TOP_K if top_k is None else top_k
            return ToolResult(_typed(tool, arguments, (await tool.arun(arguments)).outcome))

        async def shorten_errors(call_next: Any, call: ToolCallEvent, context: Context) -> Any:
            """Outermost, so that the user's middleware sees the exception and the model no traceback."""
            outcome = await call_next(call, context)
            if isinstance(outcome, ToolErrorEvent):
                outcome.result = ToolResult(failure_text(definition, outcome.error))
            return outcome

        hooks = (shorten_errors, *self._hooks, *middleware)
        schema = deepcopy(definition.schema)
        return ag2.tools.tool(run, name=name, description=description, schema=schema, middleware=hooks)


def _typed(tool: Tool, arguments: dict[str, Any], outcome: Any) -> Any:
    if isinstance(outcome, QueryResult):
        return query_response(arguments["query"], outcome)
    if isinstance(outcome, WriteResult | DuplicateLessonError):
        return write_result(tool.definition.fixed["type"], outcome)
    raise outcome
