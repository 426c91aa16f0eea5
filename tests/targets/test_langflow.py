"""The components as steps of a flow. The conformance suite has their tool mode."""

import asyncio
import json
from importlib.metadata import entry_points

import pytest

from drivers.langflow_driver import build  # isort: skip  # First, to keep Langflow's files out of the real home.

from lfx.components.input_output import ChatInput, ChatOutput
from lfx.components.models_and_agents import AgentComponent
from lfx.custom import Component
from lfx.extension.loader._bundles_root import load_lfx_bundles_extensions
from lfx.field_typing import LanguageModel
from lfx.graph import Graph
from lfx.io import Output
from lfx.schema import Message

from bhived_server import faults
from drivers.base import Script
from drivers.langchain_model import ScriptedChatModel
from langflow_bhived import BhivedRecallComponent, BhivedSearchComponent, BhivedWriteComponent
from support import LESSON, QUESTION, ROOT, TEXT, TITLE, code_blocks, github_token, run_example, searches, writes

pytestmark = pytest.mark.usefixtures("configured")


@pytest.fixture
def connection(hive, monkeypatch):
    """A flow has the name of a variable in place of the key."""
    monkeypatch.setenv("FLOWS_KEY", hive.key)
    return {"api_key": "FLOWS_KEY", "api_url": hive.url}


def search(**form):
    return build(BhivedSearchComponent, **{"query": QUESTION} | form).search().to_dict("records")


def write(**form):
    return build(BhivedWriteComponent, **LESSON | form).write().data


def test_langflow_finds_the_installed_bundle():
    assert "langflow_bhived" in entry_points(group="lfx.bundles").names
    (bundle,) = load_lfx_bundles_extensions()
    assert (bundle.bundle, bundle.errors, bundle.warnings) == ("bhived", [], [])
    assert sorted(each.class_name for each in bundle.components) == [
        each.__name__ for each in (BhivedRecallComponent, BhivedSearchComponent, BhivedWriteComponent)
    ]


def test_the_readme_example_finds_what_it_saved(hive):
    (example,) = code_blocks(ROOT / "generated/langflow-bhived/README.md")
    names = run_example(example, {"api_key": hive.key, "api_url": hive.url}, asyncio.run)
    assert list(names["rows"]["id"]) == [names["saved"].data["bhived_id"]]
    assert hive.requests[0].headers["user-agent"].endswith(" langflow")


def test_a_search_gives_a_row_for_each_hit(hive):
    assert search() == []
    ids = [hive.add(TITLE, TEXT), hive.add(f"{TITLE}: retries", "Retries never cure boto3 NoRegionError.", "mistake")]
    rows = search()
    assert [(row["id"], row["kind"], row["type"], row["tier"]) for row in rows] == [
        (ids[0], "lesson", "instruction", "team"),
        (ids[1], "warning", "mistake", "team"),
    ]
    assert (rows[0]["title"], rows[0]["text"]) == (TITLE, TEXT)
    assert all(row["score"] > 0 and row["query_id"] for row in rows)


def test_a_failed_approach_is_a_row_too(hive):
    answer = {"query_id": "q-1", "public_failed_approaches": [{"id": "f-1", "title": "Retry", "reason": "No use."}]}
    hive.script(faults.respond(200, json.dumps(answer)))
    (row,) = search()
    assert (row["kind"], row["tier"], row["text"], row["query_id"]) == ("failed_approach", "public", "No use.", "q-1")


def test_max_results_is_kept_within_its_range(hive):
    for count in (-3, 0, 7, 500):
        search(max_results=count, scope="team_only")
    assert [(body["top_k"], body["scope"]) for body in searches(hive)] == [(n, "team_only") for n in (1, 1, 7, 100)]


def test_a_write_reports_a_new_lesson_and_then_a_duplicate(hive):
    search()
    saved = write(lesson_type="mistake")
    assert writes(hive) == [LESSON | {"type": "mistake", "action": "new"}]
    assert (saved["saved"], saved["lesson_type"], saved["action"]) == (True, "mistake", "created")
    again = write(lesson_type="mistake")
    assert again == {"saved": False, "lesson_type": "mistake", "duplicate_of": saved["bhived_id"], "similarity": 1.0}


def test_failures_are_data_without_the_key(hive):
    hive.always(faults.respond(403, json.dumps({"detail": f"bad key {hive.key}"})))
    for failure in (*search(), write(), write(lesson_type="rumour"), write(text=github_token()), *search(query="")):
        assert failure["error"]
        assert hive.key not in failure["error"]


@pytest.mark.parametrize("form", [{"api_key": ""}, {"api_url": "sqlite:///lessons.db"}])
def test_the_servers_own_settings_and_files_are_out_of_reach(hive, form):
    (row,) = search(**form)
    assert "error" in row
    assert hive.requests == []


def test_the_timeout_bounds_a_search(hive):
    hive.always(faults.hang())
    assert "0.2" in search(timeout=0.2)[0]["error"]


def test_the_editor_can_list_the_tools_before_there_is_a_key():
    actions = asyncio.run(BhivedWriteComponent(extra_tools=["feedback"])._build_tools_metadata_input()).value
    kinds = ("write_instruction", "write_mistake", "write_update", "feedback")
    assert [action["name"] for action in actions] == [f"bhived_{kind}" for kind in kinds]


def test_a_saved_flow_adds_lessons_to_a_chat_message(hive, connection):
    hive.add(TITLE, TEXT)
    asked = ChatInput(should_store_message=False)
    recall = BhivedRecallComponent(**connection).set(input_value=asked.message_response)
    shown = ChatOutput(should_store_message=False).set(input_value=recall.with_lessons)
    flow = Graph.from_payload(json.loads(Graph(asked, shown).dumps()))
    (run,) = asyncio.run(flow.arun([{"input_value": QUESTION}]))
    text = run.outputs[0].results["message"].text
    assert text.startswith(QUESTION)
    assert TEXT in text


def test_recall_leaves_the_given_message_alone_and_survives_an_outage(hive):
    hive.add(TITLE, TEXT)
    message = Message(text=QUESTION, id="m-1", sender="User")
    longer = asyncio.run(build(BhivedRecallComponent, input_value=message).with_lessons())
    assert (longer.id, longer.sender, message.text) == ("m-1", "User", QUESTION)
    assert TEXT in longer.to_lc_message().content
    hive.always(faults.respond(500, "{}"))
    assert asyncio.run(build(BhivedRecallComponent, input_value=message).with_lessons()).text == QUESTION


def test_langflows_agent_gets_recall_and_calls_the_tools(hive, connection):
    hive.add(TITLE, TEXT)
    script = Script()
    script.plan("bhived_write_update", {"title": "Renamed flag", "text": "Version 2 renamed the flag."})
    script.plan("bhived_query", {"query": "renamed flag in version 2"})
    asked = ChatInput(should_store_message=False)
    toolkits = [each(**connection) for each in (BhivedSearchComponent, BhivedWriteComponent)]
    for each in toolkits:
        each._append_tool_to_outputs_map()  # What the editor's switch for tool mode does.

    class ModelComponent(Component):
        outputs = [Output(name="model", method="model")]  # noqa: RUF012

        def model(self) -> LanguageModel:
            return ScriptedChatModel(script=script)

    agent = AgentComponent().set(
        model=ModelComponent().model,
        input_value=BhivedRecallComponent(**connection).set(input_value=asked.message_response).with_lessons,
        tools=[each.to_toolkit for each in toolkits],
    )
    shown = ChatOutput(should_store_message=False).set(input_value=agent.message_response)
    asyncio.run(Graph(asked, shown).arun([{"input_value": QUESTION}]))
    assert TEXT in script.seen[0].text("user")
    assert "Version 2 renamed the flag." in script.seen[-1].text("tool")
