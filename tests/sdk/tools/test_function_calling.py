import pytest
from jsonschema import Draft202012Validator

from bhived.function_calling import FunctionTools
from support import QUESTION, searches


def test_strict_schemas_require_everything_and_allow_null():
    for tool in FunctionTools().definitions("openai-strict"):
        schema = tool["function"]["parameters"]
        assert tool["function"]["strict"] is True
        assert (schema["required"], schema["additionalProperties"]) == (list(schema["properties"]), False)
        given = {name: "x" if name in ("query", "text", "title") else None for name in schema["properties"]}
        Draft202012Validator(schema).validate(given)
        assert not Draft202012Validator(schema).is_valid(dict.fromkeys(given))


def test_an_id_may_be_copied_with_its_backticks(configured):
    lesson_id = configured.add("Title", QUESTION)
    assert QUESTION in FunctionTools(extra_tools=["inspect"]).run("bhived_inspect", {"bhived_id": f"`{lesson_id}`"})


def test_gemini_gets_one_scalar_type_each():
    for tool in FunctionTools().definitions("gemini"):
        assert tool["parameters"].keys() == {"type", "properties", "required"}
        assert all(
            field["type"] in ("string", "integer", "boolean") for field in tool["parameters"]["properties"].values()
        )


def test_each_provider_gets_its_envelope():
    tools = FunctionTools(read_only=True)
    (plain,) = tools.definitions("gemini")
    schema = plain.pop("parameters")
    assert tools.definitions("openai") == [{"type": "function", "function": {**plain, "parameters": schema}}]
    assert tools.definitions("openai-responses") == [
        {"type": "function", **plain, "parameters": schema, "strict": False}
    ]
    assert tools.definitions("anthropic") == [{**plain, "input_schema": schema}]
    assert tools.definitions("bedrock") == [{"toolSpec": {**plain, "inputSchema": {"json": schema}}}]
    with pytest.raises(ValueError, match="provider must be one of"):
        tools.definitions("other")


def test_faulty_calls_come_back_as_text(configured):
    tools = FunctionTools(read_only=True)
    assert "no tool named bhived_write_update" in tools.run("bhived_write_update", {})
    assert "must be a JSON object" in tools.run("bhived_query", '{"query": "cut off')
    assert "top_k must be a whole number" in tools.run("bhived_query", {"query": QUESTION, "top_k": "many"})
    tools.run("bhived_query", {"query": QUESTION, "scope": " Team_Only", "invented": 1})
    assert [body["scope"] for body in searches(configured)] == ["team_only"]
