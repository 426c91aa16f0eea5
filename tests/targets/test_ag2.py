import asyncio
import json

import httpx
import pytest
from ag2 import Agent, Variable
from ag2.events import ToolErrorEvent
from ag2.extensions.bhived import BhivedMiddleware, BhivedQueryResponse, BhivedToolkit

import bhived
from drivers.ag2_driver import scripted_model
from drivers.base import Script
from support import QUESTION, TEXT, TITLE, searches

pytestmark = [pytest.mark.xdist_group("ag2"), pytest.mark.usefixtures("configured")]


def use(tool, name="bhived_query", arguments=None, **variables):
    """What the model reads after it calls the tool."""
    script = Script()
    script.plan(name, arguments or {"query": QUESTION})
    asyncio.run(Agent("assistant", config=scripted_model(script), tools=[tool]).ask("Go", variables=variables))
    return script.seen[-1].text("tool")


def recorder(outcomes):
    async def record(call_next, event, context):
        outcomes.append(await call_next(event, context))
        return outcomes[-1]

    return record


def test_a_search_gives_a_typed_result(hive):
    lesson_id, outcomes = hive.add(TITLE, TEXT), []
    use(BhivedToolkit(middleware=[recorder(outcomes)]))
    response = outcomes[0].result.parts[0].data
    assert isinstance(response, BhivedQueryResponse)
    assert [(lesson.id, lesson.text, lesson.tier) for lesson in response.lessons] == [(lesson_id, TEXT, "team")]
    assert hive.requests[0].headers["user-agent"] == f"bhived-python/{bhived.__version__} ag2"
    assert searches(hive)[0]["top_k"] == 5


def test_a_factory_tool_inherits_the_toolkits_settings(hive):
    outcomes = []
    toolkit = BhivedToolkit(hive.key, top_k=7, scope="team_only", middleware=[recorder(outcomes)])
    use(toolkit.query(name="lookup", description="Mine", middleware=[recorder(outcomes)]), "lookup")
    use(toolkit.query(top_k=3))
    assert [(body["top_k"], body["scope"]) for body in searches(hive)] == [(7, "team_only"), (3, "team_only")]
    assert len(outcomes) == 3
    assert len({request.client_port for request in hive.requests}) == 1


def test_variables_are_resolved_on_each_call(hive):
    keys = [hive.create_key(team="a"), hive.create_key(team="b")]
    toolkit = BhivedToolkit(Variable("key"), top_k=Variable(), scope=Variable(default_factory=lambda: "team_only"))
    for top_k, key in enumerate(keys, 1):
        use(toolkit, key=key, top_k=top_k)
    sent = [(request.headers["x-api-key"], request.json["top_k"], request.json["scope"]) for request in hive.requests]
    assert sent == [(keys[0], 1, "team_only"), (keys[1], 2, "team_only")]


@pytest.mark.parametrize(
    ("variables", "title", "error"),
    [
        ({}, TITLE, KeyError),
        ({"key": " "}, TITLE, bhived.AuthenticationError),
        ({"key": None}, TITLE, bhived.AuthenticationError),
        ({"key": "some-key"}, "x" * 101, ValueError),
    ],
)
def test_middleware_sees_the_exception_and_the_model_a_short_message(hive, variables, title, error):
    outcomes = []
    toolkit = BhivedToolkit(Variable("key"), middleware=[recorder(outcomes)])
    text = use(toolkit, "bhived_write_update", {"text": TEXT, "title": title}, **variables)
    assert isinstance(outcomes[0], ToolErrorEvent)
    assert isinstance(outcomes[0].error, error)
    assert text.startswith("Error writing update")
    assert "Traceback" not in text
    assert hive.requests == []


def test_a_duplicate_is_not_an_error(hive):
    existing = hive.add(TITLE, TEXT)
    result = json.loads(use(BhivedToolkit(), "bhived_write_instruction", {"text": TEXT, "title": TITLE}))
    assert (result["saved"], result["duplicate_of"], result["similarity"]) == (False, existing, 1)


def test_recall_keeps_users_apart_and_never_falls_back_to_the_operators_key(hive):
    hive.add(TITLE, TEXT)
    script = Script()
    agent = Agent("assistant", config=scripted_model(script), middleware=[BhivedMiddleware(api_key=Variable("key"))])
    for variables in ({"key": hive.key}, {"key": hive.create_key(team="other")}, {"key": ""}, {}):
        asyncio.run(agent.ask(QUESTION, variables=variables))
    assert [TEXT in seen.text() for seen in script.seen] == [True, False, False, False]
    assert len(hive.requests) == 2


def test_a_users_key_beats_the_key_of_a_shared_client(hive):
    users_key = hive.create_key(team="other")
    with httpx.Client() as http:
        use(BhivedToolkit(Variable("key"), client=bhived.BhivedClient(http_client=http)), key=users_key)
    assert [request.headers["x-api-key"] for request in hive.requests] == [users_key]
