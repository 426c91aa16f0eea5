"""Two recalls on one agent, each with its own hive."""

import asyncio

import pytest
from histories import FOLLOW_UP, queries

from bhived_server.testing import LocalHive
from support import QUESTION, TEXT, TITLE


@pytest.fixture
def other_hive():
    with LocalHive() as other:
        other.add(TITLE, "For boto3's NoRegionError inside Lambda, set AWS_REGION.")
        other.options = {"api_url": other.url, "api_key": other.key}
        yield other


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


@pytest.mark.xdist_group("pydantic_ai")
def test_pydantic_ai_stacks_two_recalls(model, script, other_hive):
    from pydantic_ai import Agent

    from pydantic_ai_bhived import BhivedCapability

    agent = Agent(model, capabilities=[BhivedCapability(), BhivedCapability(**other_hive.options)])
    first = asyncio.run(agent.run(QUESTION))
    asyncio.run(agent.run(FOLLOW_UP, message_history=first.all_messages()))
    assert_stacked(script, other_hive)


@pytest.mark.xdist_group("ag2")
def test_ag2_stacks_two_recalls(model, script, other_hive):
    from ag2 import Agent

    from ag2_bhived import BhivedMiddleware

    async def converse():
        agent = Agent("a", config=model, middleware=[BhivedMiddleware(), BhivedMiddleware(**other_hive.options)])
        await (await agent.ask(QUESTION)).ask(FOLLOW_UP)

    asyncio.run(converse())
    assert_stacked(script, other_hive)
