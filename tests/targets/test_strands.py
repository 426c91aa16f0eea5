import asyncio
import copy
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel
from strands import Agent
from strands.multiagent import GraphBuilder, Swarm
from strands.vended_plugins.context_injector import ContextInjector

import strands_bhived
from drivers.base import Script
from drivers.strands_driver import Driver, scripted_model
from examples.scripted_strands import ScriptedModel
from strands_bhived import BhivedClients, BhivedPlugin, bhived_tools
from strands_bhived.plugin import latest_user_text
from support import LESSON, QUESTION, TEXT, TITLE, searches

pytestmark = pytest.mark.xdist_group("strands")
A_TOOL_CALL = ("write_update", {"title": "Other", "text": "Something else changed."})


@pytest.fixture(autouse=True)
def _one_lesson(configured):
    configured.add(TITLE, TEXT)


def test_every_turn_has_lessons_and_sockets_do_not_pile_up(hive):
    """Each blocking call runs on a new event loop."""
    driver = Driver("sync", recall={})
    for number in range(6):
        assert TEXT in driver.turn(f"{QUESTION} {number}")[0].text()
    assert hive.open_connections == 1

    plugin = BhivedPlugin()

    def converse(name):
        script = Script()
        agent = Agent(scripted_model(script), plugins=[plugin], callback_handler=None)
        for number in range(4):
            agent(f"{QUESTION} {name}{number}")
        return [TEXT in seen.text() for seen in script.seen]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(converse, "ab")) == [[True] * 4] * 2
    assert hive.open_connections <= 2


@pytest.mark.parametrize(
    ("trigger", "shown"),
    [(None, [True, True]), ("everyTurn", [True, True]), (lambda context: len(context.messages) > 1, [False, True])],
)
def test_triggers(hive, trigger, shown):
    calls = Driver("sync", tools={}, recall={"trigger": trigger}).turn(QUESTION, A_TOOL_CALL)
    assert [TEXT in seen.text() for seen in calls] == shown
    assert len(searches(hive)) == 1


def test_build_query_gets_the_injection_context(hive):
    Driver("sync", recall={"build_query": lambda context: f"{len(context.messages)} message so far"}).turn(QUESTION)
    assert searches(hive)[0]["query"] == "1 message so far"


def test_the_plugin_and_the_tools_can_share_clients(hive):
    clients = BhivedClients()
    driver = Driver("sync", tools={"clients": clients}, recall={"clients": clients})
    driver.turn(QUESTION, ("query", {"query": "something else"}))
    assert {request.headers["user-agent"].split()[1] for request in hive.requests} == {
        f"strands-bhived/{strands_bhived.__version__}"
    }
    plugin = BhivedPlugin(clients=clients, top_k=2)
    assert isinstance(plugin, ContextInjector)
    assert (plugin.clients, plugin.top_k, plugin.name) == (clients, 2, "bhived")


def test_tools_can_be_awaited_directly():
    query, write, *_ = bhived_tools()
    assert (query.tool_name, write.tool_spec["name"]) == ("bhived_query", "bhived_write_instruction")
    assert TEXT in asyncio.run(query(query=QUESTION, top_k=1))
    assert "NOT saved" in asyncio.run(write(**LESSON))


def test_a_failed_call_is_marked_as_an_error():
    driver = Driver("sync", tools={})
    driver.call("query", query="")
    assert driver.agent.messages[-2]["content"][0]["toolResult"]["status"] == "error"


def test_latest_user_text_passes_over_tool_results():
    asked = {"role": "user", "content": [{"text": "one"}, {"text": "two"}]}
    result = {"role": "user", "content": [{"toolResult": {"content": [{"text": "output"}]}}]}
    assert latest_user_text([asked, {"role": "assistant", "content": [{"text": "hm"}]}, result]) == "one\ntwo"
    assert latest_user_text([result]) == latest_user_text([{"role": "user", "content": []}]) == ""


@pytest.mark.parametrize("signs_thinking", [False, True])
def test_a_session_holds_blocks_only_for_the_sake_of_signed_thinking(signs_thinking):
    driver = Driver("sync", recall={})
    driver.script.signs_thinking = signs_thinking
    driver.turn(QUESTION)
    assert ("region_name" in driver.save()) == signs_thinking
    assert "region_name" not in str(driver.agent.messages)


def test_blocks_survive_the_sliding_window_until_their_message_goes(hive):
    driver = Driver("sync", recall={})
    driver.agent.conversation_manager.window_size = 6
    calls = [driver.turn(text)[0] for text in ["Hello", QUESTION, "Yes", "No", "Hm", "Well", QUESTION]]
    assert [seen.text().count(TEXT) for seen in calls] == [0, 1, 1, 1, 1, 0, 1]


def test_users_who_take_turns_on_one_agent_each_keep_their_blocks():
    script, histories = Script(), {"ann": [], "bob": []}
    agent = Agent(scripted_model(script), plugins=[BhivedPlugin()], callback_handler=None)
    for user, text in [("ann", QUESTION), ("bob", "Hello"), ("ann", "Thanks"), ("bob", "Thanks")]:
        agent.messages = histories[user]
        agent(text)
    assert [seen.text().count(TEXT) for seen in script.seen] == [1, 0, 1, 0]


def test_the_prompt_for_structured_output_is_not_the_users(hive):
    class Verdict(BaseModel):
        cause: str

    answers = ["It needs a region.", [("Verdict", {"cause": "no region"})]]
    agent = Agent(ScriptedModel(lambda *_: answers.pop(0)), plugins=[BhivedPlugin()], callback_handler=None)
    assert agent(QUESTION, structured_output_model=Verdict).structured_output.cause == "no region"
    assert [body["query"] for body in searches(hive)] == [QUESTION]


def test_other_agents_answers_are_not_the_users(hive):
    def node(name):
        model = ScriptedModel(lambda *_: "The customer is Acme.")
        return Agent(model, name=name, plugins=[BhivedPlugin()], callback_handler=None)

    builder = GraphBuilder()
    builder.add_edge(builder.add_node(node("first"), "first"), builder.add_node(node("second"), "second"))
    builder.build()(QUESTION)
    Swarm([node("first"), node("second")])(QUESTION)
    assert [body["query"] for body in searches(hive)] == [QUESTION] * 3


def test_a_plugin_can_be_copied_after_a_search():
    script = Script()
    plugin = BhivedPlugin()
    Agent(scripted_model(script), plugins=[plugin], callback_handler=None)(QUESTION)
    Agent(scripted_model(script), plugins=[copy.deepcopy(plugin)], callback_handler=None)(QUESTION)
    assert [TEXT in seen.text() for seen in script.seen] == [True, True]
