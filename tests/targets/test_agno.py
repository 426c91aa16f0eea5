import json

import pytest
from agno.agent import Agent
from agno.db.in_memory import InMemoryDb
from agno.models.anthropic import Claude

from agno_bhived import BhivedRecall
from drivers import agno_driver
from drivers.anthropic_api import AnthropicApi
from drivers.base import YAML_FIX, Script
from support import QUESTION, TEXT, TITLE, searches

pytestmark = pytest.mark.xdist_group("agno")


@pytest.fixture
def script(configured):
    configured.add(TITLE, TEXT)
    return Script()


def test_the_real_anthropic_client_is_never_refused(script, hive, monkeypatch):
    hive.add("No module named 'yaml'", YAML_FIX)
    with AnthropicApi(["ls", "python app.py", "ls"]) as api:
        claude = Claude(id="claude-sonnet-5", api_key="dummy", client_params={"base_url": api.url})
        monkeypatch.setattr(agno_driver, "scripted_model", lambda _: claude)
        driver = agno_driver.Driver("sync", tools={}, recall={})
        driver.turn(QUESTION)
        driver.turn("Now start the app for me, please.")
        driver.resume()
        driver.turn("Which files are in this folder?")
    assert (len(api.accepted), api.refused) == (6, [])
    last = json.dumps(api.accepted[-1])
    assert [last.count(fix) for fix in (TEXT, YAML_FIX)] == [1, 1]
    assert "anchor" not in last  # The ledger stays in the session.


def test_what_agno_writes_itself_is_not_searched(script, hive):
    Agent(
        model=BhivedRecall().wrap(agno_driver.scripted_model(script)),
        db=InMemoryDb(),
        dependencies={"customer": "Acme"},
        add_dependencies_to_context=True,
        enable_session_summaries=True,
        update_memory_on_run=True,
    ).run(QUESTION)
    assert any("Acme" in seen.text() and TEXT in seen.text() for seen in script.seen)
    assert len(script.seen) == 3
    assert [body["query"] for body in searches(hive)] == [QUESTION]


def test_the_given_model_is_left_alone_and_a_copied_agent_still_recalls(script):
    model = agno_driver.scripted_model(script)
    Agent(model=BhivedRecall().wrap(model)).deep_copy().run(QUESTION)
    Agent(model=model).run(QUESTION)
    assert [TEXT in seen.text() for seen in script.seen] == [True, False]
