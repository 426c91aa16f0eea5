"""The ways in which a framework trims, rewrites or hides history. Each is imported by the worker that tests it."""

import asyncio
from importlib import import_module

import pytest

from bhived_server.testing import LocalHive
from drivers import driver_for
from drivers.base import YAML_FIX, Script, shell
from support import QUESTION, TEXT, TITLE, searches

FOLLOW_UP = "Does the Dockerfile matter for this?"


@pytest.fixture(autouse=True)
def _lessons(configured):
    configured.add(TITLE, TEXT)
    configured.add("No module named 'yaml'", YAML_FIX)


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def model(request, script):
    (target,) = request.node.get_closest_marker("xdist_group").args
    return import_module(f"drivers.{target}_driver").scripted_model(script)


@pytest.fixture
def other_hive():
    with LocalHive() as other:
        other.add(TITLE, "For boto3's NoRegionError inside Lambda, set AWS_REGION.")
        other.options = {"api_url": other.url, "api_key": other.key}
        yield other


def queries(hive):
    return [body["query"] for body in searches(hive)]


def assert_stacked(script, other_hive):
    first, second = script.seen
    assert second.messages[: len(first.messages)] == first.messages
    assert (second.text().count(TEXT), second.text().count("AWS_REGION")) == (1, 1)
    assert queries(other_hive) == [QUESTION, FOLLOW_UP]


@pytest.mark.xdist_group("langchain")
def test_langchain_stacks_two_recalls_without_a_checkpointer(model, script, other_hive):
    from langchain.agents import create_agent

    from langchain_bhived import BhivedMiddleware

    class Second(BhivedMiddleware):
        pass

    agent = create_agent(model, middleware=[BhivedMiddleware(), Second(**other_hive.options)])
    state = agent.invoke({"messages": [QUESTION]})
    assert set(state) == {"messages"}
    agent.invoke({"messages": [*state["messages"], FOLLOW_UP]})
    assert_stacked(script, other_hive)


@pytest.mark.xdist_group("langchain")
def test_langchain_keeps_a_block_when_the_program_keeps_its_history_as_text(model, script):
    from langchain.agents import create_agent

    from langchain_bhived import BhivedMiddleware

    history = []
    for text in (QUESTION, FOLLOW_UP, "Thanks"):
        history.append(("user", text))
        state = create_agent(model, middleware=[BhivedMiddleware()]).invoke({"messages": history})
        history.append(("assistant", state["messages"][-1].text))
    assert TEXT in script.seen[0].text()
    assert all(seen.messages[:1] == script.seen[0].messages for seen in script.seen)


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


@pytest.mark.xdist_group("langchain")
def test_langchains_threads_share_an_agent_and_no_lessons(hive):
    driver = driver_for("langchain")("sync", recall={})
    for thread, text in [("a", QUESTION), ("b", FOLLOW_UP), ("a", FOLLOW_UP), ("b", QUESTION)]:
        driver.agent.invoke({"messages": [text]}, {"configurable": {"thread_id": thread}})
    assert [seen.text().count(TEXT) for seen in driver.script.seen] == [1, 0, 1, 1]


@pytest.mark.xdist_group("pydantic_ai")
def test_pydantic_ai_stacks_two_recalls(model, script, other_hive):
    from pydantic_ai import Agent

    from pydantic_ai_bhived import BhivedCapability

    agent = Agent(model, capabilities=[BhivedCapability(), BhivedCapability(**other_hive.options)])
    first = asyncio.run(agent.run(QUESTION))
    asyncio.run(agent.run(FOLLOW_UP, message_history=first.all_messages()))
    assert_stacked(script, other_hive)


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


@pytest.mark.xdist_group("pydantic_ai")
def test_a_pydantic_ai_agent_can_come_from_a_spec(model, script):
    from pydantic_ai import Agent

    from pydantic_ai_bhived import BhivedCapability

    spec = {"capabilities": [{"BhivedCapability": {"top_k": 1}}]}
    agent = Agent.from_spec(spec, model=model, custom_capability_types=[BhivedCapability])
    asyncio.run(agent.run(QUESTION))
    assert TEXT in script.seen[0].text()
    assert "replayed" in BhivedCapability().durable_unsupported_reason(None)


@pytest.mark.xdist_group("ag2")
def test_ag2_stacks_two_recalls(model, script, other_hive):
    from ag2 import Agent

    from ag2_bhived import BhivedMiddleware

    async def converse():
        agent = Agent("a", config=model, middleware=[BhivedMiddleware(), BhivedMiddleware(**other_hive.options)])
        await (await agent.ask(QUESTION)).ask(FOLLOW_UP)

    asyncio.run(converse())
    assert_stacked(script, other_hive)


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


@pytest.mark.xdist_group("openai_agents")
@pytest.mark.parametrize("where", [{"conversation_id": "conv_1"}, {"previous_response_id": "resp_1"}])
def test_openais_server_is_sent_the_question_and_each_block_once(where, hive):
    driver = driver_for("openai_agents")("async", recall={})
    driver.options.pop("session").close()
    driver.options |= where
    calls = driver.turn(QUESTION, ["python app.py"], ["ls"], ["python app.py"])
    sent = "".join(seen.text() for seen in calls)
    assert [sent.count(text) for text in (QUESTION, TEXT, YAML_FIX)] == [1, 1, 1]
    assert len(searches(hive)) == 2


@pytest.mark.xdist_group("openai_agents")
def test_openai_conversations_that_open_alike_keep_their_blocks_without_a_session(model, script):
    from agents import Agent, Runner

    from openai_agents_bhived import BhivedRecall

    def run(items):
        config = BhivedRecall(show_query_id=True).run_config()
        return asyncio.run(Runner.run(Agent("a", model=model), items, run_config=config)).to_input_list()

    first, _ = run(QUESTION), run(QUESTION)
    assert TEXT not in str(run([*first, {"role": "user", "content": FOLLOW_UP}]))
    assert TEXT in script.seen[0].text()
    assert script.seen[2].messages[:2] == script.seen[0].messages


@pytest.mark.xdist_group("agent_framework")
def test_agent_frameworks_server_is_sent_each_block_once(hive):
    driver = driver_for("agent_framework")("async", recall={})
    driver.agent.context_providers.pop(0)
    driver.session = driver.agent.get_session("conversation-on-the-server")
    calls = driver.turn(QUESTION) + driver.turn(f"{QUESTION} It is boto3 1.35.")
    assert [seen.text().count(TEXT) for seen in calls] == [1, 0]


@pytest.mark.xdist_group("llama_index")
@pytest.mark.parametrize("is_own_memory", [False, True])
def test_in_llama_index_a_block_follows_its_message(is_own_memory):
    from llama_index.core.llms import ChatMessage
    from llama_index.core.memory import Memory

    from llama_index_bhived import BhivedRecall

    driver = driver_for("llama_index")("async", recall={})
    if is_own_memory:
        driver.memory = Memory.from_defaults(memory_blocks=[BhivedRecall().memory_block()])
    driver.loop.run(driver.memory.aput(ChatMessage(role="system", content="Be brief.")))
    calls = driver.turn(FOLLOW_UP) + driver.turn(QUESTION, ["python app.py"], ["ls"]) + driver.turn(FOLLOW_UP)
    assert all(calls[-1].messages[: len(seen.messages)] == seen.messages for seen in calls)
    text = calls[-1].text()
    assert text.index("Be brief.") < text.index(QUESTION) < text.index(TEXT) < text.index(YAML_FIX)
