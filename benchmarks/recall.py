"""What recall adds to a model call that needs no search, and the memory that it holds.

Each framework's hook is called as the framework calls it, on the framework's own messages, with nothing behind it.
The conversation has a block every 50 messages, and ends with a tool that succeeded and printed 2,000 characters.
"""

import asyncio
import gc
import itertools
import os
import time
import tracemalloc
from collections.abc import Awaitable, Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple
from uuid import uuid4

import httpx

from bhived import BhivedClient

from .harness import LESSON_TEXT, QUESTION, answer, row, side_by_side, table

SIZES = (10, 1000)
BLOCK_EVERY = 50
OUTPUT = (LESSON_TEXT * 4)[:2000]
COMMAND = {"command": "make build"}


class Framework(NamedTuple):
    question: Callable[[str], Any]
    tool_step: Callable[[str], list[Any]]
    """A call with this id, and its result."""
    run_hook: Callable[[list[Any]], Awaitable[Any]]
    """Returns the messages for the model, and keeps the side state."""
    edits_in_place: bool = False


def strands(client: BhivedClient) -> Framework:
    from strands import Agent

    from examples.scripted_strands import ScriptedModel
    from strands_bhived import BhivedPlugin

    plugin, model = BhivedPlugin(client=client), ScriptedModel(lambda *_: "")
    agent: Any = Agent(model)

    def message(role: str, block: dict[str, Any]) -> dict[str, Any]:
        return {"role": role, "content": [block], "tracking_id": uuid4().hex}

    async def run(messages: list[Any]) -> Any:
        from strands.middleware import InvokeModelContext

        plugin._start_turn(SimpleNamespace(agent=agent))  # type: ignore[arg-type]
        return (await plugin._add_lessons(InvokeModelContext(agent, messages, None, [], None, {}, model))).messages

    return Framework(
        lambda text: message("user", {"text": text}),
        lambda call: [
            message("assistant", {"toolUse": {"toolUseId": call, "name": "shell", "input": COMMAND}}),
            message("user", {"toolResult": {"toolUseId": call, "status": "success", "content": [{"text": OUTPUT}]}}),
        ],
        run,
    )


def langchain(client: BhivedClient) -> Framework:
    from langchain.agents.middleware import ModelRequest
    from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

    from langchain_bhived import BhivedMiddleware

    middleware: Any = BhivedMiddleware(client=client)
    state: Any = {}

    async def run(messages: list[Any]) -> Any:
        request = ModelRequest(model=None, messages=messages, state=state)  # type: ignore[arg-type]
        sent = middleware.wrap_model_call(request, lambda request: request.messages)
        state.update({} if isinstance(sent, list) else sent.command.update)
        return getattr(sent, "model_response", sent)

    return Framework(
        lambda text: HumanMessage(text, id=uuid4().hex),
        lambda call: [
            AIMessage("", tool_calls=[{"id": call, "name": "shell", "args": COMMAND}], id=uuid4().hex),
            ToolMessage(OUTPUT, tool_call_id=call, id=uuid4().hex),
        ],
        run,
    )


def ag2(client: BhivedClient) -> Framework:
    from ag2 import events

    from ag2_bhived import BhivedMiddleware

    async def run(messages: list[Any]) -> Any:
        context: Any = SimpleNamespace(dependencies={}, send=partial(_finished, messages.append))
        return await middleware(messages[-1], context).on_llm_call(_first_argument, messages, context)

    def tool_step(call_id: str) -> list[Any]:
        call = events.ToolCallEvent("shell", id=call_id)
        results = events.ToolResultsEvent([events.ToolResultEvent.from_call(call, OUTPUT)])
        return [events.ModelResponse(tool_calls=events.ToolCallsEvent([call])), results]

    middleware = BhivedMiddleware(client=client)
    return Framework(lambda text: events.ModelRequest([events.TextInput(text)]), tool_step, run)


def agent_framework(client: BhivedClient) -> Framework:
    from agent_framework import Content, Message

    from agent_framework_bhived import BhivedContextProvider
    from bhived_frameworks.agent_framework import _EachCall

    middleware: Any = _EachCall(BhivedContextProvider(client=client).recall, None, {}, QUESTION)  # type: ignore[arg-type]

    async def run(messages: list[Any]) -> Any:
        context = SimpleNamespace(messages=messages, options={})
        await middleware.process(context, partial(_first_argument, None))
        return context.messages

    return Framework(
        lambda text: Message("user", [text]),
        lambda call: [
            Message("assistant", [Content.from_function_call(call, "shell", arguments=COMMAND)]),
            Message("tool", [Content.from_function_result(call, result=OUTPUT)]),
        ],
        run,
    )


def pydantic_ai(client: BhivedClient) -> Framework:
    from pydantic_ai import ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart
    from pydantic_ai.models import ModelRequestContext, ModelRequestParameters

    from pydantic_ai_bhived import BhivedCapability

    capability: Any = BhivedCapability(client=client)

    async def run(messages: list[Any]) -> Any:
        request = ModelRequestContext(
            model=None,  # type: ignore[arg-type]
            messages=messages,
            model_settings=None,
            model_request_parameters=ModelRequestParameters(),
        )
        return (await capability.before_model_request(SimpleNamespace(messages=messages, run_step=1), request)).messages

    return Framework(
        ModelRequest.user_text_prompt,
        lambda call: [
            ModelResponse([ToolCallPart("shell", COMMAND, call)]),
            ModelRequest([ToolReturnPart("shell", OUTPUT, call)]),
        ],
        run,
    )


def openai_agents(client: BhivedClient) -> Framework:
    from agents import Agent
    from agents.run import CallModelData, ModelInputData

    from openai_agents_bhived import BhivedRecall

    input_filter, agent = BhivedRecall(client=client), Agent[Any]("assistant")

    async def run(messages: list[Any]) -> Any:
        return (await input_filter(CallModelData(ModelInputData(messages, None), agent, None))).input

    return Framework(
        lambda text: {"role": "user", "content": text},
        lambda call: [
            {"type": "function_call", "call_id": call, "name": "shell", "arguments": '{"command": "make build"}'},
            {"type": "function_call_output", "call_id": call, "output": OUTPUT},
        ],
        run,
    )


def google_adk(client: BhivedClient) -> Framework:
    from google.genai.types import Content, Part

    from google_adk_bhived import BhivedPlugin

    plugin: Any = BhivedPlugin(client=client)
    state: dict[str, Any] = {}
    context = SimpleNamespace(agent_name="assistant", state=state, session=SimpleNamespace(state=state))

    async def run(messages: list[Any]) -> Any:
        request = SimpleNamespace(contents=messages, tools_dict={})
        await plugin.add_lessons(context, request, 0)
        return request.contents

    return Framework(
        lambda text: Content(role="user", parts=[Part(text=text)]),
        lambda _: [
            Content(role="model", parts=[Part.from_function_call(name="shell", args=COMMAND)]),
            Content(role="user", parts=[Part.from_function_response(name="shell", response={"result": OUTPUT})]),
        ],
        run,
    )


def llama_index(client: BhivedClient) -> Framework:
    from llama_index.core.llms import ChatMessage

    from bhived_frameworks.llama_index import _with_lessons
    from llama_index_bhived import BhivedRecall

    recall = BhivedRecall(client=client).recall
    entries: list[Any] = []

    async def run(messages: list[Any]) -> Any:
        sent, conversation = await _with_lessons(recall, messages, entries)
        entries[:] = conversation.ledger.entries
        return sent

    return Framework(
        lambda text: ChatMessage(role="user", content=text),
        lambda call: [
            ChatMessage(role="assistant"),
            ChatMessage(role="tool", content=OUTPUT, additional_kwargs={"tool_call_id": call}),
        ],
        run,
        edits_in_place=True,
    )


FRAMEWORKS = (strands, langchain, ag2, agent_framework, pydantic_ai, openai_agents, google_adk, llama_index)


async def _first_argument(first: Any, *_: object) -> Any:
    return first


async def _finished(function: Callable[[Any], object], argument: object) -> None:
    function(argument)


def client_of_endless_hive() -> BhivedClient:
    """Each search finds a lesson that no search found before."""
    numbers = itertools.count()

    def respond(_: httpx.Request) -> httpx.Response:
        found = answer(1)
        found["public_recommendations"][0]["id"] = f"lesson-{next(numbers)}"
        return httpx.Response(200, json=found)

    http_client = httpx.Client(transport=httpx.MockTransport(respond))
    return BhivedClient("bhive_benchmark", api_url="http://127.0.0.1:9", http_client=http_client)


async def model_call(framework: Framework, size: int) -> Callable[[], object]:
    messages: list[Any] = []
    for start in range(0, size, BLOCK_EVERY):
        messages.append(framework.question(f"{QUESTION} {uuid4()}"))
        await framework.run_hook(messages)
        while len(messages) < min(start + BLOCK_EVERY, size):
            messages += framework.tool_step(uuid4().hex)
            await framework.run_hook(messages)
    sent = await framework.run_hook(messages)
    assert sent != messages or framework.edits_in_place, "no block was shown"
    return partial(framework.run_hook, messages)


async def memory_held(conversations: tuple[int, ...]) -> list[float]:
    """Megabytes after so many conversations, which each get a block, through one LangChain middleware."""
    from langchain.agents.middleware import ModelRequest
    from langchain_core.messages import HumanMessage

    from langchain_bhived import BhivedMiddleware

    middleware: Any = BhivedMiddleware(client=client_of_endless_hive())
    held = []
    tracemalloc.start()
    for number in range(1, max(conversations) + 1):
        messages = [HumanMessage(f"{QUESTION} {number}", id=uuid4().hex)]
        middleware.wrap_model_call(ModelRequest(model=None, messages=messages), lambda _: None)  # type: ignore[arg-type]
        if number in conversations:
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0] / 1e6)
    tracemalloc.stop()
    return held


async def main() -> None:
    os.environ |= {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false", "PYDANTIC_AI_NO_BANNER": "1"}
    table("Recall, in a model call with no search", *(f"{size:,} messages" for size in SIZES))
    for build in FRAMEWORKS:
        calls = [await model_call(build(client_of_endless_hive()), size) for size in SIZES]
        row(build.__name__, *(f"{each:.2f} ms" for each in await side_by_side(calls, time.process_time, batch=10)))

    counts = (2_500, 5_000, 10_000)
    table("Memory held after", *(f"{count:,} conversations" for count in counts))
    row("langchain", *(f"{each:.1f} MB" for each in await memory_held(counts)))


if __name__ == "__main__":
    asyncio.run(main())
