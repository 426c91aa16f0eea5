"""What is particular to the frameworks that have little of it. Each is imported by the worker that tests it."""

import asyncio

import pydantic
import pytest

from drivers import driver_for
from support import LESSON, QUESTION, TEXT, TITLE, searches

pytestmark = pytest.mark.usefixtures("configured")


@pytest.mark.xdist_group("langchain")
def test_langchain_tools_stand_alone(hive):
    import langchain_bhived
    from langchain_bhived.tools import BhivedQueryInput

    assert "Lesson created" in langchain_bhived.BhivedWriteMistakeTool().invoke(LESSON)
    assert TEXT in langchain_bhived.BhivedQueryTool().invoke(QUESTION)
    failed = langchain_bhived.BhivedQueryTool().invoke({"type": "tool_call", "id": "1", "name": "q", "args": {}})
    assert failed.status == "error"
    names = [tool.name for tool in langchain_bhived.BhivedToolkit().get_tools()]
    assert names == [langchain_bhived.QUERY_TOOL_NAME, *langchain_bhived.WRITE_TOOL_NAMES]
    assert BhivedQueryInput(query="x", top_k="None").top_k == 5
    with pytest.raises(pydantic.ValidationError, match="top_k must be at most 100"):
        BhivedQueryInput(query="x", top_k=101)
    with pytest.raises(pydantic.ValidationError, match="api_key"):
        langchain_bhived.BhivedQueryTool(api_key="one-users-key")


@pytest.mark.xdist_group("agent_framework")
def test_agent_frameworks_own_approval_covers_only_writes(hive):
    from agent_framework_bhived import BhivedContextProvider

    driver = driver_for("agent_framework")("async", tools={"write_approval_mode": "always_require"})
    driver.turn("Go", ("query", {"query": QUESTION}), ("write_update", LESSON))
    assert (len(searches(hive)), hive.lessons()) == (1, [])
    assert BhivedContextProvider("lessons").source_id == "lessons"


@pytest.mark.xdist_group("openai_agents")
def test_openai_agents_keeps_the_users_filter_and_is_strict(hive):
    from agents import RunConfig
    from agents.run import ModelInputData

    from openai_agents_bhived import BhivedRecall

    hive.add(TITLE, TEXT)
    driver = driver_for("openai_agents")("async", tools={})
    own = RunConfig(call_model_input_filter=lambda _: ModelInputData([{"role": "user", "content": QUESTION}], None))
    driver.options["run_config"] = BhivedRecall().run_config(own)
    (seen,) = driver.turn("Text that the user's filter removes")
    assert [body["query"] for body in searches(hive)] == [QUESTION]
    assert TEXT in seen.text("user")
    assert all(schema["required"] == list(schema["properties"]) for _, schema in seen.tools.values())


@pytest.mark.xdist_group("google_adk")
def test_googles_own_types_accept_the_gemini_definitions():
    from google.genai import types

    from bhived.function_calling import FunctionTools

    (query, *_) = types.Tool(function_declarations=FunctionTools().definitions("gemini")).function_declarations
    assert query.parameters.properties["top_k"].type == types.Type.INTEGER


@pytest.mark.xdist_group("strands")
def test_botocore_accepts_the_bedrock_definitions():
    import botocore.session
    from botocore.validate import ParamValidator

    from bhived.function_calling import FunctionTools

    shape = botocore.session.Session().get_service_model("bedrock-runtime").shape_for("ToolConfiguration")
    assert not ParamValidator().validate({"tools": FunctionTools().definitions("bedrock")}, shape).has_errors()


@pytest.mark.xdist_group("llama_index")
def test_llama_index_tools_can_be_called_directly(hive):
    from llama_index_bhived import bhived_tools

    query, write, *_ = bhived_tools()
    assert not write(**LESSON).is_error
    assert TEXT in asyncio.run(query.acall(query=QUESTION)).content
