"""NVIDIA NeMo Agent Toolkit."""

from collections.abc import Callable, Collection
from typing import Any

from nat.builder.context import Context
from nat.plugin_api import (
    FunctionGroup,
    FunctionMiddleware,
    MemoryEditor,
    MemoryItem,
    OptionalSecretStr,
    get_secret_value,
)
from pydantic import BaseModel, Field, ImportString

from bhived import DuplicateLessonError, InvalidArgumentError, Lesson, Scope
from bhived.recall import Ledger, Recall, Recent, ToolCall, ToolResult
from bhived.tools import Tool, ToolOptions, narrowed_scope
from bhived_spec import INPUTS

from ._content import text_of
from ._inputs import ForgivingInput

_LONGEST_TITLE = INPUTS["write_memory"]["properties"]["title"]["maxLength"]

_ledgers: Recent[str, Ledger] = Recent(2048)


class Settings(BaseModel):
    """What the three components have in common."""

    api_key: OptionalSecretStr = Field(default=None, description="Else BHIVED_API_KEY, else ~/.bhived/config.json.")
    api_url: str | None = Field(default=None, description="Else BHIVED_API_URL, else the hosted service.")
    upstream: str | None = Field(default=None, description="A second hive to read from. Else BHIVED_UPSTREAM_URL.")
    project: str | None = Field(default=None, description="The project that the agent works in: a folder, or a name.")
    scope: Scope | None = Field(default=None, description="The widest scope to search.")
    private_only: bool = Field(default=False, description="Refuse to write a lesson that would be public.")
    approve: ImportString[Callable[..., Any]] | None = Field(
        default=None, description="module:function that vets writes."
    )

    def tool_options(self, read_only: bool, extra_tools: Collection[str] = ()) -> ToolOptions:
        shared = {name: getattr(self, name) for name in Settings.model_fields}
        shared["api_key"] = get_secret_value(self.api_key)
        return ToolOptions(**shared, read_only=read_only, extra_tools=extra_tools)


class RecallSettings(Settings):
    fail_open: bool = Field(default=True, description="Go on without lessons when bhived is unavailable.")
    include_warnings: bool = Field(default=True, description="Also return known mistakes.")
    deadline: float = Field(default=Recall.deadline, description="The most seconds that a search waits.")

    def recall_options(self) -> dict[str, Any]:
        options = {name: getattr(self, name) for name in ("scope", "include_warnings", "deadline")}
        return options | {"raise_on_error": not self.fail_open}


class MemorySettings(RecallSettings):
    allow_writes: bool = Field(default=False, description="Store items that have explicit `memory` text as lessons.")
    max_tokens: int = Field(default=1500, description="The size of all returned items together.")

    def recall_options(self) -> dict[str, Any]:
        # `get_memory` searches through this too, and its query may be one short name.
        return super().recall_options() | {"max_tokens": self.max_tokens, "min_query_chars": 3, "top_k": 5}


class MiddlewareSettings(RecallSettings):
    on_failure: bool | None = Field(default=None, description="By default, only for a hive of your own.")
    is_failure: ImportString[Callable[..., Any]] | None = Field(
        default=None, description="module:function that says whether a tool's result is a failure."
    )
    learn: bool = Field(default=False, description="Notice fixes in the agent's steps.")
    max_tokens: int = Field(default=Recall.max_tokens, description="The size of the block.")

    def recall_options(self) -> dict[str, Any]:
        own = ("max_tokens", "on_failure", "is_failure", "learn")
        return super().recall_options() | {name: getattr(self, name) for name in own}


def _ledger_of_run() -> Ledger:
    """The toolkit keeps no history, so a conversation is one run of a workflow."""
    if not (run_id := Context.get().workflow_run_id):
        return Ledger()
    return _ledgers.setdefault(run_id, Ledger())


class FailureMiddleware(FunctionMiddleware):
    """A memory is searched only before the agent starts, so the block goes into the failed tool's own result."""

    def __init__(self, recall: Recall[None]) -> None:
        super().__init__()
        self._recall = recall

    async def function_middleware_invoke(self, *args: Any, call_next: Any, context: Any, **kwargs: Any) -> Any:
        # A function with one field is given its value, and one with several a model.
        names = context.input_schema.model_fields if context.input_schema else ()
        arguments = getattr(args[0], "__dict__", None) if args else None
        call = ToolCall(None, context.name, arguments or dict(zip(names, args, strict=False)))
        try:
            output = await call_next(*args, **kwargs)
        except Exception as error:
            if block := await self._block_for(call, error):
                raise ToolError(f"{type(error).__name__}: {error}", block) from error
            raise
        block = await self._block_for(call, output) if isinstance(output, str) else None
        return f"{output}\n\n{block}" if block else output

    async def _block_for(self, call: ToolCall, output: object) -> str | None:
        result = ToolResult(output, tool=call.name, arguments=call.arguments)
        return await self._recall.ablock_for(results=[result], ledger=_ledger_of_run())


class ToolError(RuntimeError):
    """A tool's exception with lessons. Agents show the model its `str` or its `repr`, and both keep the lines."""

    def __str__(self) -> str:
        return "\n\n".join(self.args)

    __repr__ = __str__


def add_function(group: FunctionGroup, tool: Tool, input_model: type[ForgivingInput]) -> None:
    async def run(arguments: Any) -> str:
        return (await tool.arun(dict(arguments))).text

    def from_bare_text(text: str) -> Any:  # ReAct models often give one in place of JSON.
        return input_model.model_validate(tool.definition.from_bare_text(text))

    # The toolkit picks conversions by these annotations.
    run.__annotations__["arguments"] = from_bare_text.__annotations__["return"] = input_model
    group.add_function(
        tool.name, run, input_schema=input_model, description=tool.description, converters=[from_bare_text]
    )


class LessonMemory(MemoryEditor):
    """Lessons belong to no user: `user_id` is never sent, and conversations are never stored."""

    def __init__(self, recall: Recall[None], write_tools: list[Tool]) -> None:
        self._recall = recall
        self._writers = {tool.definition.fixed["type"]: tool for tool in write_tools if tool.definition.saves_lessons}
        self._has_skipped = False

    async def search(self, query: Any, top_k: int = 5, **params: Any) -> list[MemoryItem]:
        recall = self._recall.with_options(
            top_k=top_k or self._recall.top_k,
            context=params.get("context") or self._recall.context,
            scope=narrowed_scope(self._recall.scope, params.get("scope")),
        )
        lines = await recall.alines_for(text_of(query), _ledger_of_run())
        return [
            MemoryItem(
                memory=line,
                user_id=params.get("user_id") or "",
                similarity_score=note.score if isinstance(note, Lesson) else note.confidence,
                metadata={"bhived_id": note.id, "tier": note.tier, "query_id": query_id},
            )
            for line, note, query_id in lines
        ]

    async def add_items(self, items: list[MemoryItem], **_: Any) -> None:
        for item in items:
            if self._writers and item.memory and item.memory.strip():
                await self._write(item.memory.strip(), item.metadata)
            elif not self._has_skipped:
                self._has_skipped = True
                self._recall.logger.info("bhived stores no conversations, and lessons only with allow_writes")

    async def remove_items(self, **_: Any) -> None:
        raise NotImplementedError("lessons belong to no user; to correct one, write a mistake or an update")

    async def _write(self, text: str, metadata: dict[str, Any]) -> None:
        """Raises even with `fail_open`, or `add_memory` would tell the model that the lesson was saved."""
        tool = self._writers.get(metadata.get("lesson_type") or "instruction")
        if tool is None:
            raise InvalidArgumentError(f"lesson_type must be one of {', '.join(self._writers)}")
        reply = await tool.arun({**metadata, "text": text, "title": metadata.get("title") or _title_for(text)})
        if isinstance(reply.outcome, Exception) and not isinstance(reply.outcome, DuplicateLessonError):
            raise reply.outcome


def _title_for(text: str) -> str:
    """Cut between words: the guard would not recognise half an e-mail address."""
    first_line = text.splitlines()[0]
    return first_line if len(first_line) <= _LONGEST_TITLE else first_line[:_LONGEST_TITLE].rsplit(" ", 1)[0]
