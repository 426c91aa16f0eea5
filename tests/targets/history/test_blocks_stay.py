"""A block stays where it was shown, and only there, however a framework retries, stores or empties its history."""

import asyncio

import pytest
from histories import FOLLOW_UP, correct_the_lesson, queries

from drivers import driver_for
from drivers.base import YAML_FIX, shell
from support import QUESTION, TEXT, searches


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
def test_langchains_threads_share_an_agent_and_no_lessons(hive):
    driver = driver_for("langchain")("sync", recall={})
    for thread, text in [("a", QUESTION), ("b", FOLLOW_UP), ("a", FOLLOW_UP), ("b", QUESTION)]:
        driver.agent.invoke({"messages": [text]}, {"configurable": {"thread_id": thread}})
    assert [seen.text().count(TEXT) for seen in driver.script.seen] == [1, 0, 1, 1]


@pytest.mark.xdist_group("langchain")
def test_langchain_retries_a_model_call_with_the_same_block_and_no_search(model, script, hive):
    from langchain.agents import create_agent
    from langchain.agents.middleware import ModelRetryMiddleware, wrap_model_call

    from langchain_bhived import BhivedMiddleware

    @wrap_model_call
    def overloaded_once(request, handler):
        response = handler(request)
        if len(script.seen) == 1:
            raise ConnectionError
        return response

    middleware = [ModelRetryMiddleware(initial_delay=0), BhivedMiddleware(show_query_id=True), overloaded_once]
    create_agent(model, middleware=middleware).invoke({"messages": [QUESTION]})
    assert script.seen[0] == script.seen[1]
    assert queries(hive) == [QUESTION]


@pytest.mark.xdist_group("langchain")
def test_langchain_takes_one_message_object_sent_twice_for_two_conversations(model, script, hive):
    from langchain.agents import create_agent
    from langchain_core.messages import HumanMessage

    from langchain_bhived import BhivedMiddleware

    agent, question = create_agent(model, middleware=[BhivedMiddleware()]), HumanMessage(QUESTION)
    agent.invoke({"messages": [question]})
    correct_the_lesson(hive)
    agent.invoke({"messages": [question]})
    assert [TEXT in seen.text() for seen in script.seen] == [True, False]


@pytest.mark.xdist_group("langchain")
def test_langchain_keeps_a_failures_block_in_every_branch_of_a_history_without_ids(model, script):
    from langchain.agents import create_agent
    from langchain_core.messages import convert_to_openai_messages

    from langchain_bhived import BhivedMiddleware

    agent = create_agent(model, [shell], middleware=[BhivedMiddleware()])
    script.plan("shell", {"command": "python app.py"})
    messages = agent.invoke({"messages": [QUESTION]})["messages"]
    for history in (messages, messages, convert_to_openai_messages(messages)):
        agent.invoke({"messages": [*history, FOLLOW_UP]})
    assert [seen.text().count(YAML_FIX) for seen in script.seen] == [0, 1, 1, 1, 1]


@pytest.mark.xdist_group("strands")
@pytest.mark.parametrize("signs_thinking", [False, True])
def test_an_emptied_strands_agent_starts_a_new_conversation(model, script, hive, signs_thinking):
    from strands import Agent

    from strands_bhived import BhivedPlugin

    script.signs_thinking = signs_thinking
    agent = Agent(model, plugins=[BhivedPlugin()], callback_handler=None)
    agent(QUESTION)
    correct_the_lesson(hive)
    agent.messages.clear()
    agent(QUESTION)
    assert [TEXT in seen.text() for seen in script.seen] == [True, False]


@pytest.mark.xdist_group("strands")
def test_a_strands_history_never_gets_the_block_of_another_with_the_same_words(model, script, hive):
    from strands import Agent

    from strands_bhived import BhivedPlugin

    def ask(text, history):
        agent = Agent(model, history, plugins=[BhivedPlugin()], callback_handler=None)
        agent(text)
        return agent.messages

    question = "Why does Redis say MISCONF?"
    first = ask(question, [])
    hive.add("Redis says MISCONF", "Redis says MISCONF when its disk is full.")
    ask(question, [])
    ask(FOLLOW_UP, first)
    assert ["disk is full" in seen.text() for seen in script.seen] == [False, True, False]


@pytest.mark.xdist_group("ag2")
def test_ag2s_retries_add_no_block_and_no_search(model, script, hive):
    from ag2 import Agent
    from ag2.middleware import BaseMiddleware
    from pydantic import ValidationError

    from ag2_bhived import BhivedMiddleware

    class Twice(BaseMiddleware):
        async def on_llm_call(self, call_next, events, context):
            await call_next(events, context)
            return await call_next(events, context)

    async def converse():
        agent = Agent("a", config=model, middleware=[Twice, BhivedMiddleware()], response_schema=int)
        await (await agent.ask(QUESTION)).content(retries=1)

    with pytest.raises(ValidationError):
        asyncio.run(converse())
    assert [seen.text().count(TEXT) for seen in script.seen] == [1, 1, 1, 1]
    assert queries(hive) == [QUESTION]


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


@pytest.mark.xdist_group("openai_agents")
def test_an_openai_session_is_one_conversation_until_it_is_emptied(hive):
    driver = driver_for("openai_agents")("async", recall={})
    driver.turn(QUESTION, ["python app.py"])
    driver.resume()
    driver.turn(FOLLOW_UP, ["python app.py"])
    assert len(searches(hive)) == 3
    correct_the_lesson(hive)
    driver.loop.run(driver.options["session"].clear_session())
    assert "AWS_REGION" in driver.turn(QUESTION)[0].text()
    driver.close()


@pytest.mark.xdist_group("agent_framework")
def test_agent_framework_keeps_a_block_when_the_program_passes_the_history(model, script):
    from agent_framework import Agent, Message

    from agent_framework_bhived import BhivedContextProvider

    agent, history = Agent(model, context_providers=[BhivedContextProvider()]), []

    async def converse():
        for text in (QUESTION, FOLLOW_UP):
            history.append(Message("user", [text]))
            history.extend((await agent.run(list(history))).messages)

    asyncio.run(converse())
    assert [seen.text().count(TEXT) for seen in script.seen] == [1, 1]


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

    def resume():
        driver.resume()
        if is_own_memory:
            blocks = [BhivedRecall().memory_block()]
            driver.memory = Memory.from_defaults("1", memory_blocks=blocks, chat_store=driver.store)

    resume()
    driver.loop.run(driver.memory.aput(ChatMessage(role="system", content="Be brief.")))
    calls = driver.turn(FOLLOW_UP) + driver.turn(QUESTION, ["python app.py"], ["ls"])
    resume()
    calls += driver.turn(FOLLOW_UP)
    assert all(calls[-1].messages[: len(seen.messages)] == seen.messages for seen in calls)
    text = calls[-1].text()
    assert text.index("Be brief.") < text.index(QUESTION) < text.index(TEXT) < text.index(YAML_FIX)


@pytest.mark.xdist_group("pydantic_ai")
def test_a_pydantic_ai_agent_can_come_from_a_spec(model, script):
    from pydantic_ai import Agent

    from pydantic_ai_bhived import BhivedCapability

    spec = {"capabilities": [{"BhivedCapability": {"top_k": 1}}]}
    agent = Agent.from_spec(spec, model=model, custom_capability_types=[BhivedCapability])
    asyncio.run(agent.run(QUESTION))
    assert TEXT in script.seen[0].text()
    assert "replayed" in BhivedCapability().durable_unsupported_reason(None)
