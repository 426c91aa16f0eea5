"""Each framework's real Anthropic client, against an API that refuses a conversation whose start has changed."""

import json
from importlib import import_module

import anthropic
import pytest

from drivers.anthropic_api import AnthropicApi, signatures
from drivers.base import YAML_FIX
from support import QUESTION, TEXT, TITLE

MODEL = "claude-sonnet-5"


def strands(url):
    from strands.models.anthropic import AnthropicModel

    return AnthropicModel(client_args={"base_url": url}, model_id=MODEL, max_tokens=2000)


def langchain(url):
    from langchain_anthropic import ChatAnthropic

    return ChatAnthropic(model=MODEL, base_url=url, max_tokens=2000)


def pydantic_ai(url):
    from pydantic_ai.models.anthropic import AnthropicModel
    from pydantic_ai.providers.anthropic import AnthropicProvider

    return AnthropicModel(MODEL, provider=AnthropicProvider(base_url=url))


def google_adk(url):
    from google.adk.models.anthropic_llm import AnthropicLlm

    return AnthropicLlm(model=MODEL)


def ag2(url):
    from ag2.config import AnthropicConfig

    return AnthropicConfig(MODEL, base_url=url)


@pytest.fixture
def api(monkeypatch):
    with AnthropicApi(["ls", "python app.py", "ls"]) as api:
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
        yield api


@pytest.mark.parametrize(
    "model",
    [
        pytest.param(each, marks=pytest.mark.xdist_group(each.__name__))
        for each in (strands, langchain, pydantic_ai, google_adk, ag2)
    ],
)
def test_three_turns_with_tools_and_a_resume_are_never_refused(model, api, configured, monkeypatch):
    configured.add(TITLE, TEXT)
    configured.add("No module named 'yaml'", YAML_FIX)
    drivers = import_module(f"drivers.{model.__name__}_driver")
    monkeypatch.setattr(drivers, "scripted_model", lambda _: model(api.url))
    driver = drivers.Driver("async", tools={}, recall={})
    driver.turn(QUESTION)
    driver.turn("Now start the app for me, please.")
    driver.resume()
    driver.turn("Which files are in this folder?")
    driver.close()

    assert (len(api.accepted), api.refused) == (6, [])
    last = api.accepted[-1]
    assert all(last["messages"][: len(each["messages"])] == each["messages"] for each in api.accepted)
    assert len(signatures(last)) == (0 if model is ag2 else 5)  # AG2 does not send thinking back.
    assert [json.dumps(last).count(fix) for fix in (TEXT, YAML_FIX)] == [1, 1]


def test_the_api_refuses_a_changed_start(api):
    def ask(*messages):
        return client.messages.create(model=MODEL, max_tokens=10, messages=messages)

    with anthropic.Anthropic() as client:
        reply = ask({"role": "user", "content": f"{QUESTION} {TEXT}"})
        with pytest.raises(anthropic.BadRequestError, match="different conversation"):
            ask({"role": "user", "content": QUESTION}, {"role": "assistant", "content": reply.content})
