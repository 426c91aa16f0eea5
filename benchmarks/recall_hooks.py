"""Each framework's hook, called as the framework calls it, on the framework's own messages, with nothing behind it."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any, NamedTuple
from uuid import uuid4

from .harness import LESSON_TEXT, QUESTION

OUTPUT = (LESSON_TEXT * 4)[:2000]
COMMAND = {"command": "make build"}
Options = dict[str, Any]


class Framework(NamedTuple):
    question: Callable[[str], Any]
    tool_step: Callable[[str], list[Any]]
    """A call with this id, and its result."""
    run_hook: Callable[[list[Any]], Awaitable[Any]]
    """Returns the messages for the model, and keeps the side state."""


def strands(options: Options) -> Framework:
    from strands import Agent

    from examples.scripted_strands import ScriptedModel
    from strands_bhived import BhivedPlugin

    plugin, model = BhivedPlugin(**options), ScriptedModel(lambda *_: "")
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


def langchain(options: Options) -> Framework:
    from langchain.agents.middleware import ModelRequest
    from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

    from langchain_bhived import BhivedMiddleware

    middleware: Any = BhivedMiddleware(**options)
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


def ag2(options: Options) -> Framework:
    from ag2 import events

    from ag2_bhived import BhivedMiddleware

    async def run(messages: list[Any]) -> Any:
        context: Any = SimpleNamespace(dependencies={}, send=partial(_finished, messages.append))
        return await middleware(messages[-1], context).on_llm_call(_first_argument, messages, context)

    def tool_step(call_id: str) -> list[Any]:
        call = events.ToolCallEvent("shell", id=call_id)
        results = events.ToolResultsEvent([events.ToolResultEvent.from_call(call, OUTPUT)])
        return [events.ModelResponse(tool_calls=events.ToolCallsEvent([call])), results]

    middleware = BhivedMiddleware(**options)
    return Framework(lambda text: events.ModelRequest([events.TextInput(text)]), tool_step, run)


def agent_framework(options: Options) -> Framework:
    from agent_framework import Content, Message

    from agent_framework_bhived import BhivedContextProvider
    from bhived_frameworks.agent_framework import _EachCall

    middleware: Any = _EachCall(BhivedContextProvider(**options).recall, None, {}, QUESTION)  # type: ignore[arg-type]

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


def pydantic_ai(options: Options) -> Framework:
    from pydantic_ai import ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart
    from pydantic_ai.models import ModelRequestContext, ModelRequestParameters

    from pydantic_ai_bhived import BhivedCapability

    capability: Any = BhivedCapability(**options)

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


def openai_agents(options: Options) -> Framework:
    from agents import Agent
    from agents.run import CallModelData, ModelInputData

    from openai_agents_bhived import BhivedRecall

    input_filter, agent = BhivedRecall(**options), Agent[Any]("assistant")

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


def google_adk(options: Options) -> Framework:
    from google.genai.types import Content, Part

    from google_adk_bhived import BhivedPlugin

    plugin: Any = BhivedPlugin(**options)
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


def llama_index(options: Options) -> Framework:
    from llama_index.core.llms import ChatMessage

    from bhived_frameworks.llama_index import _with_lessons
    from llama_index_bhived import BhivedRecall

    recall = BhivedRecall(**options).recall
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
    )


def claude_agent_sdk(options: Options) -> Framework:
    """Claude Code keeps the history, so the hook gets only the newest event."""
    from claude_agent_sdk_bhived import BhivedRecall

    hooks: Any = BhivedRecall(**options).hooks()
    session = {"session_id": uuid4().hex, "transcript_path": ""}
    result = {"tool_name": "Bash", "tool_input": COMMAND, "tool_response": {"stdout": OUTPUT}}

    async def run(messages: list[Any]) -> Any:
        (matcher,) = hooks[messages[-1]["hook_event_name"]]
        return await matcher.hooks[0](messages[-1] | session, None, None)

    return Framework(
        lambda text: {"hook_event_name": "UserPromptSubmit", "prompt": text},
        lambda call: [{}, {"hook_event_name": "PostToolUse", "tool_use_id": call, **result}],
        run,
    )


def agno(options: Options) -> Framework:
    from agno.models.message import Message

    from agno_bhived import BhivedRecall

    hook = BhivedRecall(**options)

    async def run(messages: list[Any]) -> Any:
        if [each.role for each in messages[-2:]] == ["tool", "user"]:  # That would be the tool's images.
            messages.insert(-1, Message(role="assistant", content="Done."))
        return hook._with_lessons({"messages": messages, "run_response": SimpleNamespace(input=None)})["messages"]

    return Framework(
        lambda text: Message(role="user", content=text),
        lambda call: [Message(**each) for each in _chat_step(call)],
        run,
    )


def smolagents(options: Options) -> Framework:
    """The framework builds its messages from the agent's steps for every call. That is done once here."""
    from smolagents import Timing
    from smolagents.memory import ActionStep, TaskStep

    from smolagents_bhived import BhivedRecall

    built: list[Any] = []
    agent: Any = SimpleNamespace(
        memory=SimpleNamespace(steps=[]),
        tools={},
        prompt_templates={"managed_agent": {"task": ""}},
        write_memory_to_messages=lambda: built,
        execute_tool_call=lambda *_: OUTPUT,
    )
    BhivedRecall(**options).attach(agent)

    async def run(steps: list[Any]) -> Any:
        for step in steps[len(agent.memory.steps) :]:
            agent.memory.steps.append(step)
            built.extend(step.to_messages())
        if isinstance(steps[-1], ActionStep):
            agent.execute_tool_call("shell", COMMAND)
        return agent.write_memory_to_messages()

    return Framework(
        TaskStep,
        lambda _: [ActionStep(1, Timing(0), model_output="Build."), ActionStep(1, Timing(0), observations=OUTPUT)],
        run,
    )


def crewai(options: Options) -> Framework:
    recall = import_module("crewai_bhived").BhivedRecall(**options).recall
    conversation_of = import_module("bhived_frameworks.crewai_prompts").conversation_of

    async def run(messages: list[Any]) -> Any:
        return recall.messages_for(conversation_of(messages, {"from_agent": SimpleNamespace()}))

    return Framework(lambda text: {"role": "user", "content": f"Current Task: {text}"}, _chat_step, run)


def litellm(options: Options) -> Framework:
    hook = import_module("litellm_bhived").BhivedRecall(**options)

    async def run(messages: list[Any]) -> Any:
        request = await hook.async_pre_call_deployment_hook(
            {"messages": messages}, SimpleNamespace(value="acompletion")
        )
        return request["messages"] if request else messages

    return Framework(lambda text: {"role": "user", "content": text}, _chat_step, run)


FRAMEWORKS = (
    *(strands, langchain, ag2, agent_framework, pydantic_ai, openai_agents, google_adk, llama_index),
    *(claude_agent_sdk, agno, smolagents, crewai, litellm),
)


def _chat_step(call: str) -> list[Any]:
    function = {"name": "shell", "arguments": json.dumps(COMMAND)}
    return [
        {"role": "assistant", "tool_calls": [{"id": call, "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": call, "content": OUTPUT},
    ]


async def _first_argument(first: Any, *_: object) -> Any:
    return first


async def _finished(function: Callable[[Any], object], argument: object) -> None:
    function(argument)
