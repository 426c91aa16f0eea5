"""What the generated toolkit builds its tools with."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import ag2.tools
from ag2 import Context, Variable
from ag2.events import ToolCallEvent, ToolErrorEvent, ToolResult, ToolResultEvent
from ag2.middleware import ToolMiddleware
from ag2.tools.final import FunctionTool

from bhived import BhivedClients, Scope
from bhived.tools import ToolDefinition, ToolOptions, failure_text, init_takes

from .results import typed_result
from .variables import resolved


@dataclass(eq=False, repr=False)
class ToolkitOptions(ToolOptions):
    api_key: str | Variable | None = None  # type: ignore[assignment]
    _: KW_ONLY
    top_k: int | Variable | None = None
    scope: Scope | Variable | None = None  # type: ignore[assignment]
    middleware: Iterable[ToolMiddleware] = ()

    def __post_init__(self) -> None:
        self.middleware = tuple(self.middleware)

    def __deepcopy__(self, _: object) -> Self:
        return self  # An agent copies its toolkits, and clients and callbacks cannot always be copied.

    def connect(self, kind: type[BhivedClients]) -> BhivedClients:
        """Given clients do not override the key here, because it may be one user's."""
        clients = super().connect(kind)
        is_overridden = isinstance(self.api_key, str) and clients.config.api_key != self.api_key
        return clients.with_key(str(self.api_key)) if is_overridden else clients


class _RawTool(FunctionTool):
    """Hands over the model's arguments as they came."""

    async def __call__(self, event: ToolCallEvent, context: Context) -> ToolResultEvent:
        try:
            return ToolResultEvent.from_call(event, await self.model.call(event.serialized_arguments, context))
        except Exception as error:
            return ToolErrorEvent.from_call(event, error)


class BaseToolkit(ag2.tools.Toolkit):
    clients_class: ClassVar[type[BhivedClients]]
    definitions: ClassVar[tuple[ToolDefinition, ...]]
    setting_defaults: ClassVar[dict[str, Any]]

    @init_takes(ToolkitOptions)
    def __init__(self, options: ToolkitOptions) -> None:
        self._options = options
        wanted = [each for each in self.definitions if not (each.writes and options.read_only)]
        super().__init__(*(self._build(each, each.name, each.description) for each in wanted), name="bhived_toolkit")

    def _build(
        self, definition: ToolDefinition, name: str, description: str, hooks: Iterable[ToolMiddleware] = (), **own: Any
    ) -> FunctionTool:
        given = vars(self._options) | {option: value for option, value in own.items() if value is not None}

        async def run(arguments: dict[str, Any], context: Context) -> ToolResult:
            # Settings are read on every call, as AG2's manual has it. Connections are pooled all the same.
            options = resolved(given | {"read_only": False}, context)
            (tool,) = ToolkitOptions(**options).bind([definition], self.clients_class)
            for setting, default in self.setting_defaults.items():
                tool.settings[setting] = default if options[setting] is None else options[setting]
            return ToolResult(typed_result(definition, arguments, (await tool.arun(arguments)).outcome))

        async def shorten_errors(call_next: Any, call: ToolCallEvent, context: Context) -> Any:
            """Outermost, so that the user's middleware sees the exception and the model no traceback."""
            outcome = await call_next(call, context)
            if isinstance(outcome, ToolErrorEvent):
                outcome.result = ToolResult(failure_text(definition, outcome.error))
            return outcome

        schema, middleware = deepcopy(definition.schema), (shorten_errors, *self._options.middleware, *hooks)
        model = ag2.tools.tool(run, schema=schema).model
        return _RawTool(model, name=name, description=description, schema=schema, middleware=middleware)
