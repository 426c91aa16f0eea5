"""A conversation only grows, and a failed tool brings its fix."""

from itertools import pairwise

import pytest

from drivers.base import YAML_FIX
from support import QUESTION, TEXT, TITLE, searches, writes

pytestmark = pytest.mark.needs("recall")

POOL_FIX = "When pgbouncer refused the connection on port 6432, its max_client_conn was too low."
SECOND_QUESTION = "Terraform says Error acquiring the state lock. What now?"
SECOND_FIX = "Error acquiring the state lock in Terraform: run terraform force-unlock."


@pytest.fixture(autouse=True)
def _lessons(hive):
    hive.add(TITLE, TEXT)
    hive.add("No module named 'yaml'", YAML_FIX)
    hive.add("pgbouncer refused the connection", POOL_FIX)
    hive.add("Terraform state lock", SECOND_FIX)


def assert_only_grows(calls):
    for earlier, later in pairwise(calls):
        assert later.messages[: len(earlier.messages)] == earlier.messages


def failure_searches(hive):
    return [body for body in searches(hive) if body["query"] not in (QUESTION, SECOND_QUESTION)]


@pytest.mark.every_mode
@pytest.mark.needs("history")
def test_each_request_starts_with_the_one_before(agent, hive, features):
    driver = agent(tools={}, recall={})
    calls = driver.turn(QUESTION, ["ls"], ["python app.py"], ["ls"])
    calls += driver.turn(f"{QUESTION} It is boto3 1.35.", ["python app.py"])
    calls += driver.turn(SECOND_QUESTION, ["ls"])
    assert_only_grows(calls)
    for fix in (TEXT, YAML_FIX, SECOND_FIX):
        assert calls[-1].text().count(fix) == calls[-1].text(driver.recall_role).count(fix) == 1
        assert features.stores_blocks or fix not in str(driver.history())
    assert writes(hive) == []


@pytest.mark.every_mode
@pytest.mark.needs("history", "resumes")
def test_a_resumed_conversation_starts_with_its_last_request(agent):
    driver = agent(tools={}, recall={})
    driver.script.signs_thinking = True
    calls = driver.turn(QUESTION, ["python app.py"])
    driver.resume()
    calls += driver.turn(SECOND_QUESTION, ["python app.py"])
    driver.resume()
    calls += driver.turn(QUESTION)
    assert_only_grows(calls)
    assert [calls[-1].text().count(fix) for fix in (TEXT, YAML_FIX, SECOND_FIX)] == [1, 1, 1]


@pytest.mark.needs("history")
def test_a_follow_up_keeps_the_lesson_and_adds_nothing(agent, hive):
    hive.add("Still failing with the same error", "If it is still failing with the same error, clear the cache.")
    driver = agent(recall={})
    driver.turn(QUESTION)
    (seen,) = driver.turn("still failing, same error")
    assert TEXT in seen.text()
    assert seen.text().count(driver.recall_mark) == 1


@pytest.mark.every_mode
def test_the_call_after_parallel_failures_has_each_fix(agent, hive):
    before, after, *later = agent(recall={}).turn(
        QUESTION, ["python app.py", "cat app.py", "psql shop", "ls"], ["python app.py"]
    )
    assert YAML_FIX not in before.text()
    assert [later[-1].text().count(fix) for fix in (YAML_FIX, POOL_FIX)] == [1, 1]
    assert YAML_FIX in after.text()
    assert POOL_FIX in after.text()
    assert_only_grows([before, after, *later])

    sent = {body["context"]: body for body in failure_searches(hive)}
    assert len(failure_searches(hive)) == 2
    assert sent["python"]["query"] == "ModuleNotFoundError: No module named 'yaml'"
    assert "pgbouncer refused the connection" in sent["psql"]["query"]
    assert {body["trigger"] for body in sent.values()} == {"failure"}


@pytest.mark.needs("tools")
def test_our_own_tools_never_count_as_failures(agent, hive):
    hive.add("A traceback", "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'zebra'")
    agent(tools={}, recall={}).turn(QUESTION, ("query", {"query": "KeyError zebra"}), ("query", {"query": ""}))
    assert [body["query"] for body in failure_searches(hive)] == ["KeyError zebra"]


@pytest.mark.parametrize(
    ("is_hosted", "on_failure", "is_sent"), [(True, None, False), (True, True, True), (False, False, False)]
)
def test_tool_output_goes_to_the_hosted_service_only_on_request(
    agent, hive, monkeypatch, is_hosted, on_failure, is_sent
):
    monkeypatch.setenv("BHIVED_API_KEY", hive.create_key(hosted=is_hosted))
    options = {} if on_failure is None else {"on_failure": on_failure}
    calls = agent(recall=options).turn(QUESTION, ["python app.py", "psql shop"])
    assert len(failure_searches(hive)) == 2 * is_sent
    assert (YAML_FIX in calls[-1].text()) == is_sent
    assert "Acme" not in str(searches(hive))
