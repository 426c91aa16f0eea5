import json
from itertools import pairwise

import pytest
from claude_agent_sdk import HookMatcher, query

from claude_agent_sdk_bhived import BhivedRecall
from drivers.claude_agent_sdk_driver import Driver
from support import QUESTION, TEXT, TITLE, searches

pytestmark = pytest.mark.xdist_group("claude_agent_sdk")

FIX = "No module named 'nosuchmod' goes away after pip install nosuch-mod."


class WithBash(Driver):
    prefix, built_in_tools = "", ("Bash",)


@pytest.fixture
def driver(configured):
    configured.add(TITLE, TEXT)
    configured.add("No module named 'nosuchmod'", FIX)
    driver = WithBash("async", recall={})
    yield driver
    driver.close()


def as_sent(request):
    """Claude Code moves its cache mark to the end of each request, and writes a lone text in either form."""

    def parts(content):
        listed = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return [{name: value for name, value in part.items() if name != "cache_control"} for part in listed]

    return [(message["role"], parts(message["content"])) for message in request["messages"]]


def test_a_real_command_fails_and_the_raw_requests_only_grow(driver, hive):
    failing = ("Bash", {"command": "python3 -c 'import nosuchmod'"})
    driver.turn(QUESTION, failing, ("Bash", {"command": "echo 'Error: only words'"}))
    driver.turn("Run that import once more for me.", failing)
    requests = [as_sent(request) for request in driver.script.requests]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(requests))
    assert [json.dumps(request).count(FIX) for request in requests] == [0, 1, 1, 1, 1]
    assert [body["query"] for body in searches(hive) if body["trigger"] == "failure"] == [
        "ModuleNotFoundError: No module named 'nosuchmod'"
    ]


def test_ones_own_hooks_are_kept(driver):
    prompts = []

    async def note(event, *_):
        prompts.append(event["prompt"])
        return {}

    driver.options.hooks = BhivedRecall().hooks({"UserPromptSubmit": [HookMatcher(hooks=[note])]})
    assert TEXT in driver.turn(QUESTION)[0].text()
    assert prompts == [QUESTION]


@pytest.mark.parametrize("resumes", [False, True])
def test_a_lesson_may_return_after_a_compaction(driver, resumes):
    driver.turn(QUESTION)
    driver.turn("/compact")
    if resumes:
        driver.resume()
    assert driver.turn(QUESTION)[-1].text().count(TEXT) == 1


def test_a_single_query_recalls_too(driver):
    async def ask():
        return [message async for message in query(prompt=QUESTION, options=driver.options)]

    driver.loop.run(ask())
    assert TEXT in driver.script.seen[0].text()
