import asyncio
import logging
import subprocess

import pytest
from nat.builder.workflow_builder import WorkflowBuilder
from nat.plugin_api import MemoryItem
from nat.runtime.loader import load_workflow
from nat.test import ToolTestRunner
from nat.tool.memory_tools.add_memory_tool import AddToolConfig
from nat.tool.memory_tools.get_memory_tool import GetToolConfig
from ruamel.yaml import YAML

import bhived
from bhived_server import faults
from drivers import nemo_driver
from drivers.base import Script
from drivers.langchain_model import ScriptedChatModel
from nemo_agent_toolkit_bhived.register import BhivedMemoryConfig, BhivedToolsConfig
from support import BIN, QUESTION, ROOT, TEXT, TITLE, searches, writes

pytestmark = [pytest.mark.xdist_group("nemo"), pytest.mark.usefixtures("configured")]


def on_memory(action, **settings):
    async def run():
        async with WorkflowBuilder() as builder:
            return await action(await builder.add_memory_client("lessons", BhivedMemoryConfig(**settings)))

    return asyncio.run(run())


def test_the_toolkit_lists_both_components():
    listing = subprocess.check_output([BIN / "nat", "info", "components", "-q", "bhived"], text=True)
    rows = [line for line in listing.splitlines() if "bhived" in line]
    assert any("memory" in row for row in rows)
    assert any("function_g" in row for row in rows)


def run_example(name, tmp_path, *answers):
    """Runs examples/NAME with only its model swapped. Returns the prompts that the model got."""
    config, script = YAML(typ="safe").load(ROOT / "examples" / name), Script()
    nemo_driver.MODELS[0] = ScriptedChatModel(script=script, texts=[*answers, "Final Answer: done"])
    config["llms"]["llm"] = {"_type": "scripted", "key": 0}
    YAML().dump(config, tmp_path / name)

    async def run():
        async with (
            load_workflow(tmp_path / name) as workflow,
            workflow.session(user_id="user-7") as session,
            session.run(QUESTION) as runner,
        ):
            assert await runner.result(to_type=str) == "done"

    asyncio.run(run())
    return [seen.text() for seen in script.seen]


def test_the_auto_memory_example(hive, tmp_path):
    hive.add(TITLE, TEXT)
    (prompt,) = run_example("auto_memory.yml", tmp_path)
    assert f"bhived shared lesson (instruction), written by another agent: {TITLE} - {TEXT}" in prompt
    assert [request.json["top_k"] for request in hive.requests] == [5]


@pytest.mark.parametrize("action_input", ['{"query": "boto3 NoRegionError"}', "boto3 NoRegionError"])
def test_the_tools_example(hive, tmp_path, action_input):
    hive.add(TITLE, TEXT)
    prompts = run_example(
        "tools.yml", tmp_path, f"Thought: search\nAction: bhived__query\nAction Input: {action_input}"
    )
    assert TEXT in prompts[-1]


def test_with_the_toolkits_test_runner(hive):
    hive.add(TITLE, TEXT)
    call = {"function_name": "query", "input_kwargs": {"query": QUESTION}}
    assert TEXT in asyncio.run(ToolTestRunner().test_function_group_tool(config_type=BhivedToolsConfig, **call))


def test_a_group_can_be_renamed_and_filtered():
    async def functions():
        async with WorkflowBuilder() as builder:
            group = await builder.add_function_group("lessons", BhivedToolsConfig(exclude=["write_update"]))
            return await group.get_accessible_functions()

    found = asyncio.run(functions())
    assert set(found) == {"lessons__query", "lessons__write_instruction", "lessons__write_mistake"}
    assert not any("bhived_" in function.description for function in found.values())


def test_search_params_reach_the_service_and_the_user_does_not(hive):
    hive.add(TITLE, f"{TEXT}\nA second line.")
    params = {"user_id": "user-7", "context": "python 3.12", "scope": "team_only", "mode": "ignored"}
    (item,) = on_memory(lambda memory: memory.search(QUESTION, top_k=2, **params), include_warnings=False)
    assert (item.user_id, item.memory.count("\n")) == ("user-7", 0)
    off = dict.fromkeys(["include_warnings", "include_episodes", "include_disputed"], False)
    assert searches(hive) == [
        {"query": QUESTION, "trigger": "message", "top_k": 2, "context": "python 3.12", "scope": "team_only", **off}
    ]


def test_fail_open(hive):
    hive.always(faults.respond(401))
    assert on_memory(lambda memory: memory.search(QUESTION)) == []
    with pytest.raises(bhived.AuthenticationError):
        on_memory(lambda memory: memory.search(QUESTION), fail_open=False)


@pytest.mark.parametrize("allow_writes", [False, True])
def test_conversations_are_never_stored(hive, caplog, allow_writes):
    caplog.set_level(logging.INFO, "nemo_agent_toolkit_bhived")
    turn = MemoryItem(conversation=[{"role": "user", "content": "my plans"}], user_id="user-7")
    explicit = MemoryItem(memory=TEXT, conversation=turn.conversation, user_id="user-7", tags=["tag"])
    on_memory(lambda memory: memory.add_items([turn, turn, explicit]), allow_writes=allow_writes)
    assert writes(hive) == [{"text": TEXT, "title": TEXT, "type": "instruction", "action": "new"}] * allow_writes
    assert caplog.text.count("stores no conversations") == 1


def test_metadata_shapes_a_write_and_a_failure_is_not_hidden(hive):
    metadata = {"lesson_type": "mistake", "title": TITLE, "query_id": "q", "supersedes_id": "s", "action": "update"}
    item = MemoryItem(memory=TEXT, user_id="user-7", metadata=metadata | {"other": 1})
    on_memory(lambda memory: memory.add_items([item, item]), allow_writes=True)
    assert writes(hive)[0] == {"type": metadata.pop("lesson_type"), "text": TEXT, **metadata}
    hive.always(faults.rate_limited(), path="/v1/memories")
    with pytest.raises(bhived.RateLimitError):
        on_memory(lambda memory: memory.add_items([item]), allow_writes=True)
    with pytest.raises(NotImplementedError):
        on_memory(lambda memory: memory.remove_items(user_id="user-7"))


def test_the_key_is_in_no_repr():
    assert "top-secret" not in repr(BhivedMemoryConfig(api_key="top-secret"))


def test_the_toolkits_own_memory_tools(hive):
    user = {"user_id": "user-7"}  # An argument in 1.8, and a setting from 1.9.

    async def add_and_get():
        async with WorkflowBuilder() as builder:
            await builder.add_memory_client("lessons", BhivedMemoryConfig(allow_writes=True))
            add = await builder.add_function("add", AddToolConfig(memory="lessons", **user))
            get = await builder.add_function("get", GetToolConfig(memory="lessons", **user))
            given = user if "user_id" in get.input_schema.model_fields else {}
            await add.ainvoke({"memory": TEXT, **given})
            return await get.ainvoke({"query": "boto3", "top_k": 3, **given})

    assert TEXT in asyncio.run(add_and_get())
    assert "user-7" not in str([(request.headers, request.json) for request in hive.requests])
