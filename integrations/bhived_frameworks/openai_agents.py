"""OpenAI Agents SDK."""

import inspect
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from agents import FunctionTool, RunConfig, ToolErrorFormatterArgs
from agents.run import CallModelData, ModelInputData

from bhived.function_calling import strict_schema
from bhived.recall import Conversation, Entry, Hook, Message, MessageFormat, Recent, is_block
from bhived.tools import Tool

from ._chat import read_message


def as_tool(tool: Tool) -> FunctionTool:
    async def run(_: object, arguments: str) -> str:
        return (await tool.arun(arguments)).text

    return FunctionTool(tool.name, tool.description, strict_schema(tool.schema), run)


# The model reads a fixed text in place of a tool's exception. These are the real ones, by call id.
_exceptions: Recent[str, BaseException] = Recent(256)
_ledgers: Recent[Hashable, list[Entry]] = Recent(2048)


@dataclass(kw_only=True, eq=False, repr=False)
class RecallHook(Hook[CallModelData[Any]]):
    """It is a `call_model_input_filter`."""

    def run_config(self, config: RunConfig | None = None) -> RunConfig:
        """A copy of your config with recall. Your own input filter and error formatter are kept."""
        config = config or RunConfig()
        own_filter, own_formatter = config.call_model_input_filter, config.tool_error_formatter

        async def both(call: CallModelData[Any]) -> ModelInputData:
            filtered = own_filter(call) if own_filter else call.model_data
            return await self(replace(call, model_data=await filtered if inspect.isawaitable(filtered) else filtered))

        def note_exception(failure: ToolErrorFormatterArgs[Any]) -> Any:
            if failure.error:
                _exceptions.put(failure.call_id, failure.error)
            return own_formatter(failure) if own_formatter else None

        return replace(config, call_model_input_filter=both, tool_error_formatter=note_exception)

    async def __call__(self, call: CallModelData[Any]) -> ModelInputData:
        session, server = _history_keepers()
        saved = self._ledger_of(session, server)
        if saved and server is None:
            saved[:] = _still_in_session(saved, call.model_data.input)
        conversation = Conversation(
            call.model_data.input if session is None else _in_sent_order(call.model_data.input),
            MessageFormat(_read, lambda item, block: [item, _as_item(block)]),
            saved,
            context=call,
            tool_names=(tool.name for tool in call.agent.tools),
            is_whole=server is None,
        )
        items = await self.recall.amessages_for(conversation)
        for result in (each for message in conversation.unanswered for each in message.results):
            _exceptions.forget(result.call_id or "")
        if saved is not None:
            saved[:] = conversation.ledger.entries
        if session is not None and server is None and (entry := conversation.new_entry) and entry["block"]:
            await session.add_items([_as_item(entry["block"])])  # For other processes. A session has no side state.
        return replace(call.model_data, input=items)

    def _ledger_of(self, session: Any, server: Any) -> list[Entry] | None:
        """This process keeps it under the conversation's id, since programs open a session anew for each run."""
        if server is not None and not server.conversation_id:  # A chain of responses has no id of its own.
            ledger: list[Entry] = vars(server).setdefault("_bhived_ledger", [])
            return ledger
        if server is None and session is None:
            return None
        key = self.clients.identity, server.conversation_id if server else session.session_id
        return _ledgers.setdefault(key, [])


def _still_in_session(entries: list[Entry], items: list[Any]) -> list[Entry]:
    """Between runs, a program may have popped items from the session, or emptied it."""
    if items and items[-1].get("role") != "user":  # In mid-run.
        return entries
    texts = {item["content"] for item in items if item.get("role") == "user" and isinstance(item["content"], str)}
    is_emptied = all(item.get("role") == "user" for item in items)
    return [entry for entry in entries if (entry["block"] in texts if entry["block"] else not is_emptied)]


def _history_keepers() -> tuple[Any, Any]:
    """The run's session and its record of what a server keeps. The SDK shows a filter neither, so we ask its frame."""
    frame = inspect.currentframe()
    while frame and "server_conversation_tracker" not in frame.f_code.co_varnames + frame.f_code.co_cellvars:
        frame = frame.f_back
    variables = frame.f_locals if frame else {}
    return variables.get("session"), variables.get("server_conversation_tracker")


def _in_sent_order(items: list[Any]) -> list[Any]:
    """A streamed run saves its input only after the filter, so the session has that input's block ahead of it."""
    ordered: list[Any] = []
    early = []
    for item in items:
        is_users = item.get("role") == "user"
        opens_turn = is_users and (not ordered or ordered[-1].get("role") == "assistant")
        if opens_turn and isinstance(item["content"], str) and is_block(item["content"]):
            early.append(item)
        elif early and item.get("role") in (None, "assistant"):
            ordered += [*early, item]
            early = []
        else:
            ordered.append(item)
    return ordered + early


def _read(item: Any) -> Message:
    message = read_message(item)
    exception = _exceptions.get(item.get("call_id")) if message.results else None
    return message._replace(results=[message.results[0]._replace(output=exception)]) if exception else message


def _as_item(block: str) -> Any:
    """An item of its own: the SDK tells by their identity which items a server has, so none may be replaced."""
    return {"role": "user", "content": block}
