"""What the generated toolkit builds its tools with."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import ag2.tools
from ag2 import Context, Variable
from ag2.events import ToolCallEvent, ToolErrorEvent, ToolResult, ToolResultEvent
from ag2.middleware import ToolMiddleware
from ag2.tools.final import FunctionTool

from bhived import BhivedClients, BhivedError, Scope
from bhived.tools import Tool, ToolDefinition, ToolOptions, failure_text

from .results import typed_result
from .variables import resolved


@dataclass(kw_only=True, eq=False, repr=False)
class ToolkitOptions(ToolOptions):
    api_key: str | Variable | None = None  # type: ignore[assignment]
    top_k: int | Variable | None = None
    """The most lessons that a search returns."""
    scope: Scope | Variable | None = None  # type: ignore[assignment]
    middleware: Iterable[ToolMiddleware] = ()
    """Wraps every tool."""

    def __post_init__(self) -> None:
        self.middleware = tuple(self.middleware)

    def __deepcopy__(self, _: object) -> Self:
        return self  # An agent copies its toolkits, and clients and callbacks cannot always be copied.

    def uses_own_hive(self) -> bool:
        """As far as it is known before a call. Faulty settings are reported by the call."""
        try:
            return not isinstance(self.api_key, Variable) and self.connect(BhivedClients).config.is_self_hosted
        except BhivedError:
            return False


class _RawTool(FunctionTool):
    """Hands over the model's arguments as they came."""

    async def __call__(self, event: ToolCallEvent, context: Context) -> ToolResultEvent:
        try:
            return ToolResultEvent.from_call(event, await self.model.call(event.serialized_arguments, context))
        except Exception as error:
            return ToolErrorEvent.from_call(event, error)


class BaseToolkit(ag2.tools.Toolkit):
    clients_class: ClassVar[type[BhivedClients]]
    tool_definitions: ClassVar[tuple[ToolDefinition, ...]]
    setting_defaults: ClassVar[dict[str, Any]]

    def __init__(self, options: ToolkitOptions) -> None:
        self._options, self._own_hive = options, options.uses_own_hive()
        wanted = options.chosen(self.tool_definitions, self._own_hive)
        super().__init__(*(self._build(each, each.name) for each in wanted), name="bhived_toolkit")

    def _build(
        self,
        definition: ToolDefinition,
        name: str,
        description: str | None = None,
        hooks: Iterable[ToolMiddleware] = (),
        **own: Any,
    ) -> FunctionTool:
        given = vars(self._options) | {option: value for option, value in own.items() if value is not None}
        description = description or definition.description_for(self._own_hive)

        async def run(arguments: dict[str, Any], context: Context) -> ToolResult:
            # Settings are read on every call, as AG2's manual has it. Connections are pooled all the same.
            values = resolved(given, context)
            options = ToolkitOptions(**{name: values[name] for name in vars(self._options)})
            clients = options.connect(self.clients_class, options.approve, options.private_only)
            settings = self.setting_defaults | {
                name: values[name] for name in self.setting_defaults if values.get(name) is not None
            }
            reply = await Tool(definition, clients, values["scope"], settings).arun(arguments)
            return ToolResult(typed_result(reply, arguments))

        async def shorten_errors(call_next: Any, call: ToolCallEvent, context: Context) -> Any:
            """Outermost, so that the user's middleware sees the exception and the model no traceback."""
            outcome = await call_next(call, context)
            if isinstance(outcome, ToolErrorEvent):
                outcome.result = ToolResult(failure_text(definition, outcome.error))
            return outcome

        schema, middleware = deepcopy(definition.schema), (shorten_errors, *self._options.middleware, *hooks)
        model = ag2.tools.tool(run, schema=schema).model
        return _RawTool(model, name=name, description=description, schema=schema, middleware=middleware)
