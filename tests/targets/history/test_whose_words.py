"""Only the user's words and a tool's error lines are searched for, whatever else a framework writes."""

import asyncio

import pytest
from histories import FOLLOW_UP, queries

from drivers import driver_for
from drivers.base import shell
from support import QUESTION, TEXT


@pytest.mark.xdist_group("langchain")
def test_langchains_summary_is_not_the_users(model, script, hive):
    from langchain.agents import create_agent
    from langchain.agents.middleware import SummarizationMiddleware
    from langchain_core.language_models import FakeListChatModel

    from langchain_bhived import BhivedMiddleware

    writer = FakeListChatModel(responses=["The customer is Acme."])
    summaries = SummarizationMiddleware(writer, trigger=("messages", 3), keep=("messages", 1))
    script.plan("shell", {"command": "ls"})
    create_agent(model, [shell], middleware=[summaries, BhivedMiddleware()]).invoke({"messages": [QUESTION]})
    assert "Acme" in script.seen[-1].text()
    assert queries(hive) == [QUESTION]


@pytest.mark.xdist_group("pydantic_ai")
def test_pydantic_ais_summary_in_mid_run_is_not_the_users(model, script, hive):
    from pydantic_ai import Agent, ModelRequest, UserPromptPart
    from pydantic_ai.capabilities import ProcessHistory

    from pydantic_ai_bhived import BhivedCapability

    def summarise(messages):
        return [ModelRequest([UserPromptPart("The customer is Acme.")])] if len(messages) > 2 else messages

    script.plan("shell", {"command": "ls"})
    asyncio.run(Agent(model, tools=[shell], capabilities=[BhivedCapability(), ProcessHistory(summarise)]).run(QUESTION))
    assert "Acme" in script.seen[-1].text()
    assert queries(hive) == [QUESTION]


@pytest.mark.xdist_group("pydantic_ai")
def test_pydantic_ais_history_processors_run_first_and_store_no_block(model, script, hive):
    from pydantic_ai import Agent, ModelRequest, UserPromptPart
    from pydantic_ai.capabilities import ProcessHistory

    from pydantic_ai_bhived import BhivedCapability

    def anonymous(messages):
        return [
            ModelRequest([UserPromptPart(each.parts[0].content.replace("Ann: ", ""))])
            if isinstance(each, ModelRequest)
            else each
            for each in messages[-5:]
        ]

    agent, messages = Agent(model, capabilities=[BhivedCapability(), ProcessHistory(anonymous)]), []
    texts = [FOLLOW_UP, QUESTION, FOLLOW_UP, FOLLOW_UP, FOLLOW_UP, QUESTION]
    for text in texts:
        messages = asyncio.run(agent.run(f"Ann: {text}", message_history=messages)).all_messages()
    assert queries(hive) == texts
    assert [seen.text().count(TEXT) for seen in script.seen] == [0, 1, 1, 1, 0, 1]
    assert TEXT not in str([message.parts for message in messages])


@pytest.mark.xdist_group("google_adk")
def test_adks_own_callbacks_block_and_redact_before_anything_is_sent(hive):
    from google.adk.models import LlmResponse
    from google.genai import types

    def screen(callback_context, llm_request):
        part = llm_request.contents[-1].parts[0]
        if "Falcon" in part.text:
            return LlmResponse(content=types.Content(role="model", parts=[types.Part(text="No.")]))
        llm_request.contents[-1] = types.UserContent(part.text.replace("Ann: ", ""))
        return None

    driver = driver_for("google_adk")("async", recall={})
    driver.agent.before_model_callback = screen
    assert driver.turn("Tell me about Project Falcon") == []
    assert TEXT in driver.turn(f"Ann: {QUESTION}")[0].text()
    assert queries(hive) == [QUESTION]


@pytest.mark.xdist_group("google_adk")
def test_adks_second_agent_searches_for_the_users_words(model, script, hive):
    from google.adk.agents import Agent
    from google.adk.apps import App
    from google.adk.runners import InMemoryRunner

    from google_adk_bhived import BhivedPlugin

    script.plan("transfer_to_agent", {"agent_name": "second"})
    first = Agent(name="first", model=model, sub_agents=[Agent(name="second", model=model)])
    runner = InMemoryRunner(app=App(name="app", root_agent=first, plugins=[BhivedPlugin()]))
    asyncio.run(runner.run_debug(QUESTION, quiet=True))
    assert queries(hive) == [QUESTION] * 2
    assert [seen.text().count(TEXT) for seen in script.seen] == [1, 1]


@pytest.mark.xdist_group("agent_framework")
def test_the_prompts_of_agent_frameworks_loop_are_not_the_users(model, script, hive):
    from agent_framework import Agent, AgentLoopMiddleware

    from agent_framework_bhived import BhivedContextProvider

    loop = AgentLoopMiddleware(lambda **_: True, max_iterations=2)
    agent = Agent(model, context_providers=[BhivedContextProvider()], middleware=[loop])

    async def converse():
        await agent.run(QUESTION, session=agent.create_session())

    asyncio.run(converse())
    assert [seen.text().count(TEXT) for seen in script.seen] == [1, 1]
    assert queries(hive) == [QUESTION]


@pytest.mark.xdist_group("llama_index")
@pytest.mark.parametrize("kind", ["ReAct", "CodeAct"])
def test_llama_index_agents_that_call_tools_in_text_get_the_fix_and_send_only_error_lines(kind, hive):
    from llama_index.core.agent.workflow import CodeActAgent, ReActAgent
    from llama_index.core.llms import ChatMessage
    from llama_index.core.llms.mock import MockFunctionCallingLLM

    from llama_index_bhived import BhivedRecall

    call = 'Thought: .\nAction: shell\nAction Input: {"command": "%s"}' if kind == "ReAct" else "<execute>%s</execute>"
    replies, seen = [call % "python app.py", call % "ls", "Thought: .\nAnswer: done"], []

    def answer(messages, **_):
        seen.append([each.content for each in messages])
        return ChatMessage(role="assistant", content=replies.pop(0))

    async def converse():
        options = {"llm": MockFunctionCallingLLM(response_generator=answer, is_chat_model=True), "streaming": False}
        if kind == "ReAct":
            agent = ReActAgent(tools=[shell], **options)
        else:
            agent = CodeActAgent(lambda code: shell(code), **options)
        await agent.run(QUESTION, memory=BhivedRecall().memory())

    asyncio.run(converse())
    assert all(seen[-1][: len(each)] == each for each in seen)
    assert [str(each).count("Install PyYAML") for each in seen] == [0, 1, 1]
    assert queries(hive) == [QUESTION, "ModuleNotFoundError: No module named 'yaml'"]
