"""The tools without a framework: definitions in each provider's form, and a way to run a call by name."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from bhived._client.options import BhivedClients
from bhived._core.errors import InvalidArgumentError
from bhived.tools import Tool, ToolDefinition, ToolOptions, inline
from bhived.tools._definition import Arguments
from bhived_spec import texts
from bhived_spec.tools import TOOLS

__all__ = ["FunctionTools", "Provider", "strict_schema"]

Provider = Literal[
    "openai", "openai-strict", "openai-responses", "openai-responses-strict", "anthropic", "gemini", "bedrock"
]


def strict_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """For OpenAI's strict mode: every property required, the optional ones nullable, and no extras."""
    strict = deepcopy(schema)
    for name, field in strict["properties"].items():
        for keyword in ("default", "minLength", "maxLength"):  # Not every model takes these in strict mode.
            field.pop(keyword, None)
            field.get("items", {}).pop(keyword, None)
        if name not in schema["required"]:
            field["type"] = [field["type"], "null"]
            field.get("enum", []).append(None)
    return strict | {"required": list(strict["properties"]), "additionalProperties": False}


def _function(tool: Tool, schema_key: str = "parameters") -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, schema_key: tool.schema}


def _strict_function(tool: Tool) -> dict[str, Any]:
    return _function(tool) | {"parameters": strict_schema(tool.schema), "strict": True}


_FORMS: dict[Provider, Callable[[Tool], dict[str, Any]]] = {
    "openai": lambda tool: {"type": "function", "function": _function(tool)},
    "openai-strict": lambda tool: {"type": "function", "function": _strict_function(tool)},
    "openai-responses": lambda tool: {"type": "function", **_function(tool), "strict": False},
    "openai-responses-strict": lambda tool: {"type": "function", **_strict_function(tool)},
    "anthropic": lambda tool: _function(tool, "input_schema"),
    "gemini": _function,
    "bedrock": lambda tool: {"toolSpec": _function(tool, "inputSchema") | {"inputSchema": {"json": tool.schema}}},
}


@dataclass(kw_only=True, eq=False, repr=False)
class FunctionTools(ToolOptions):
    """The tools, for a tool loop of your own."""

    clients_class: ClassVar[type[BhivedClients]] = BhivedClients
    tool_definitions: ClassVar[Sequence[ToolDefinition]] = tuple(ToolDefinition(**each) for each in TOOLS)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._tools = {tool.name: tool for tool in self.bind(self.tool_definitions, self.clients_class)}
        self.api_key = None  # Only the connection keeps it, which never shows it.

    def definitions(self, provider: Provider) -> list[dict[str, Any]]:
        """The value of `tools=`; of `function_declarations` for Gemini; of `toolConfig.tools` for Bedrock."""
        if provider not in _FORMS:
            raise InvalidArgumentError(f"provider must be one of {', '.join(_FORMS)}")
        return [_FORMS[provider](tool) for tool in self._tools.values()]

    def run(self, name: str, arguments: Arguments) -> str:
        """Runs a call, whose arguments are a mapping or JSON text. Failures come back as text too."""
        return self._tools[name].run(arguments).text if name in self._tools else self._unknown(name)

    async def arun(self, name: str, arguments: Arguments) -> str:
        """`run`, for asyncio."""
        return (await self._tools[name].arun(arguments)).text if name in self._tools else self._unknown(name)

    def _unknown(self, name: str) -> str:
        return texts.UNKNOWN_TOOL.format(name=inline(name, 64), names=", ".join(self._tools))
