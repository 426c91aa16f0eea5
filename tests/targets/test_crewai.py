"""What CrewAI does to prompts, models and tools, beyond the conformance suite."""

import copy
import json

import pytest

from drivers.crewai_driver import engineer, scripted_model  # isort: skip  # First, to switch telemetry off.

from crewai import BaseLLM, CheckpointConfig, Crew, Task
from crewai.tools import tool

from bhived import ConfigurationError
from bhived_server import faults
from crewai_bhived import BhivedRecall, bhived_tools
from drivers.base import YAML_FIX, Script, shell
from support import LESSON, QUESTION, TEXT, TITLE, searches

POOL_FIX = "When pgbouncer refused the connection on port 6432, its max_client_conn was too low."


@pytest.fixture
def script(configured):
    configured.add(TITLE, TEXT)
    configured.add("No module named 'yaml'", YAML_FIX)
    return Script()


def recalling(script, tools=(), **options):
    return engineer(BhivedRecall().wrap(scripted_model(script)), tools, **options)


def crew_of(agent, *descriptions, **options):
    tasks = [Task(description=each, expected_output="A report for Acme", agent=agent) for each in descriptions]
    return Crew(agents=[agent], tasks=tasks, **options)


def queries(hive):
    return [body["query"] for body in searches(hive)]


def test_only_a_tasks_description_is_searched_and_no_lesson_is_stored(script, hive):
    script.steps = ["Acme's private findings"]
    output = crew_of(recalling(script, inject_date=True), QUESTION, "Write up the {topic} fix").kickoff(
        {"topic": "AWS"}
    )
    assert "private findings" in script.seen[1].text()
    assert queries(hive) == [QUESTION, "Write up the AWS fix"]
    assert TEXT in script.seen[0].text("user")
    assert TEXT not in str([each.messages for each in output.tasks_output])


def test_an_agent_without_a_system_prompt_keeps_its_backstory_to_itself(script, hive):
    recalling(script, use_system_prompt=False, inject_date=True).kickoff(QUESTION)
    assert queries(hive) == [QUESTION]


def test_a_history_of_plain_messages_gets_its_lesson_back(script, hive):
    agent, history = recalling(script), [{"role": "user", "content": QUESTION}]
    history += [{"role": "assistant", "content": agent.kickoff(history).raw}, {"role": "user", "content": "Thanks!"}]
    agent.kickoff(history)
    assert TEXT in script.seen[1].messages[1][1]
    assert queries(hive) == [QUESTION]


def test_a_persons_feedback_is_searched(script, hive, monkeypatch):
    replies = iter(["Use Terraform instead", ""])
    monkeypatch.setattr("builtins.input", lambda *_: next(replies))
    script.plan("shell", {"command": "python app.py"})
    crew = crew_of(recalling(script, [tool("shell")(shell)]), QUESTION)
    crew.tasks[0].human_input = True
    crew.kickoff()
    assert queries(hive) == [QUESTION, "ModuleNotFoundError: No module named 'yaml'", "Use Terraform instead"]
    _, first, second = script.seen
    assert second.messages[: len(first.messages)] == first.messages


def test_a_model_without_function_calling_gets_tools_and_fixes(script, hive, monkeypatch):
    hive.add("pgbouncer refused the connection", POOL_FIX)
    llm = scripted_model(script)
    monkeypatch.setattr(type(llm), "supports_function_calling", lambda self: False)
    calls = [("shell", {"command": each}) for each in ("ls", "cat app.py", "python app.py", "psql shop")]
    calls.append(("bhived_write_update", {"title": "Renamed flag", "text": "Version 2 renamed the flag."}))
    script.steps = [f"Thought: hm\nAction: {name}\nAction Input: {json.dumps(given)}" for name, given in calls]
    script.steps.append("Final Answer: done")
    crew_of(engineer(BhivedRecall().wrap(llm), [tool("shell")(shell), *bhived_tools()]), QUESTION).kickoff()
    assert [(body.get("context"), body["query"]) for body in searches(hive)] == [
        (None, QUESTION),
        ("python", "ModuleNotFoundError: No module named 'yaml'"),
        ("psql", "pgbouncer refused the connection on port 6432"),
    ]
    assert [script.seen[-1].text("user").count(fix) for fix in (TEXT, YAML_FIX, POOL_FIX)] == [1, 1, 1]
    assert "Renamed flag" in str(hive.lessons())


def test_a_planning_agent_gets_lessons_for_its_task_alone(script, hive):
    crew_of(recalling(script, planning=True), QUESTION).kickoff()
    assert TEXT in script.seen[-1].text()
    assert set(queries(hive)) == {QUESTION}


def test_the_forced_last_answer_keeps_the_lessons(script, hive):
    script.plan("shell", {"command": "ls"})
    crew_of(recalling(script, [tool("shell")(shell)], max_iter=1), QUESTION).kickoff()
    first, last = script.seen
    assert last.messages[: len(first.messages)] == first.messages
    assert queries(hive) == [QUESTION]


def test_a_call_that_no_agent_makes_is_not_searched(script, hive):
    llm = BhivedRecall().wrap(scripted_model(script))
    llm.call(QUESTION)
    llm.call([{"role": "user", "content": f"Summarise this.\nCurrent Task: {QUESTION}"}])
    assert searches(hive) == []


def test_copies_of_a_crew_recall_and_the_given_model_does_not(script, hive):
    plain = scripted_model(script)
    agent = engineer(BhivedRecall().wrap(plain), bhived_tools())
    crew_of(agent, "{question}").kickoff_for_each([{"question": QUESTION}] * 2)
    engineer(plain).kickoff(QUESTION)
    assert [TEXT in seen.text() for seen in script.seen] == [True, True, False]


class Rebuilt(BaseLLM):
    """Copies itself as CrewAI's `LLM` does, for the models that it reaches through LiteLLM."""

    def call(self, messages, *args, **options):
        return f"Final Answer: {TEXT in str(messages)}"

    def __copy__(self, memo=None):
        return Rebuilt(model=self.model)

    __deepcopy__ = __copy__


@pytest.mark.parametrize("copied", [copy.copy, copy.deepcopy])
def test_a_model_that_rebuilds_itself_keeps_recall(script, copied):
    assert engineer(copied(BhivedRecall().wrap(Rebuilt(model="rebuilt")))).kickoff(QUESTION).raw == "True"


def test_no_result_is_cached(script, hive):
    hive.script(faults.respond(403, "{}"), path="/v1/memories")
    lesson = LESSON | {"text": "The zebra driver needs version 2."}
    for name, arguments in [("query", {"query": "zebra driver"}), ("write_update", lesson)] * 2:
        script.plan(f"bhived_{name}", arguments)
    script.plan("bhived_query", {"query": "zebra driver"})
    crew_of(engineer(scripted_model(script), bhived_tools(), cache=True), QUESTION, cache=True).kickoff()
    assert lesson["text"] in script.seen[-1].messages[-1][1]


def test_an_optional_argument_may_be_null_in_the_strict_schema(script):
    engineer(scripted_model(script), bhived_tools()).kickoff("Hello")
    _, schema = script.seen[0].tools["bhived_write_instruction"]
    assert "supersedes_id" in schema["required"]
    assert schema["properties"]["supersedes_id"]["type"] == ["string", "null"]


def test_a_checkpoint_holds_no_key_and_its_tools_stay_unconnected(script, hive, tmp_path):
    agent = recalling(script, bhived_tools(approve=lambda lesson: False))
    crew_of(agent, QUESTION, "Save the fix", checkpoint=CheckpointConfig(location=str(tmp_path))).kickoff()
    saved = sorted(tmp_path.rglob("*.json"), key=lambda path: path.stat().st_mtime_ns)[0]
    assert hive.key not in saved.read_text()
    restored = Crew.from_checkpoint(CheckpointConfig(restore_from=str(saved)))
    with pytest.raises(ConfigurationError, match="not connected"):
        restored.agents[0].tools[0].run(query=QUESTION, context="", top_k=5, scope="team_only")
