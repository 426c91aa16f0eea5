"""LiteLLM's other APIs, its router, and its real proxy, beyond the conformance suite."""

import asyncio
import json
import os
import re
import socket
import subprocess
from contextlib import suppress

import httpx
import litellm
import pytest
from hosts.model_mock import ModelMock

from bhived_server.testing import LocalHive
from drivers.anthropic_api import AnthropicApi
from drivers.base import OUTPUTS, YAML_FIX, Script
from drivers.litellm_driver import SHELL, scripted_model
from drivers.openai_api import openai_api
from litellm_bhived import BhivedRecall, BhivedToolkit
from support import BIN, QUESTION, ROOT, TEXT, TITLE, code_blocks, eventually, searches

ASKED = [{"role": "user", "content": QUESTION}]
YAML_ERROR = "ModuleNotFoundError: No module named 'yaml'"
CLAUDE_SHELL = {"name": "shell", "description": "Runs a command.", "input_schema": SHELL["function"]["parameters"]}


def add_lessons(hive):
    hive.add(TITLE, TEXT)
    hive.add("No module named 'yaml'", YAML_FIX)


def queries(hive):
    return [body["query"] for body in searches(hive)]


@pytest.fixture
def script():
    return Script()


@pytest.fixture
def model(script, configured):
    """A scripted model, with recall switched on."""
    add_lessons(configured)
    name = scripted_model(script)
    litellm.callbacks.append(BhivedRecall())
    yield name
    litellm.logging_callback_manager._reset_all_callbacks()


@pytest.mark.parametrize("is_async", [False, True])
def test_a_fallback_gets_the_lesson_once(model, script, is_async):
    deployments = {"first": "openai/overloaded", "second": model}
    router = litellm.Router(
        [{"model_name": name, "litellm_params": {"model": each}} for name, each in deployments.items()],
        fallbacks=[{"first": ["second"]}],
        num_retries=0,
    )
    messages = list(ASKED)
    asyncio.run(router.acompletion("first", messages)) if is_async else router.completion("first", messages)
    assert script.seen[0].text().count(TEXT) == 1
    assert messages == [{"role": "user", "content": QUESTION}]


def test_messages_given_by_position_get_the_lesson(model, script):
    litellm.completion(model, ASKED)
    asyncio.run(litellm.acompletion(model, ASKED))
    assert [seen.text().count(TEXT) for seen in script.seen] == [1, 1]


def test_a_blocking_call_to_anthropic_keeps_its_signed_thinking_valid(model, hive):
    with AnthropicApi(["python app.py"]) as api:
        messages = list(ASKED)
        request = {"model": "anthropic/claude-sonnet-4-5", "api_base": api.url, "api_key": "unused", "tools": [SHELL]}
        request["thinking"] = {"type": "enabled", "budget_tokens": 1024}
        reply = litellm.completion(messages=messages, **request).choices[0].message
        messages += [
            reply,
            {"role": "tool", "tool_call_id": reply.tool_calls[0].id, "content": OUTPUTS["python app.py"]},
        ]
        litellm.completion(messages=messages, **request)
    assert [json.dumps(api.accepted[1]).count(fix) for fix in (TEXT, YAML_FIX, '"signature"')] == [1, 1, 1]


def test_a_request_that_is_signed_early_warns(model, hive, caplog):
    with ModelMock([]) as api, suppress(Exception):  # The mock does not speak SageMaker's answers.
        keys = {"aws_access_key_id": "unused", "aws_secret_access_key": "unused", "aws_region_name": "us-east-1"}
        litellm.completion("sagemaker_chat/endpoint", ASKED, sagemaker_base_url=api.url, api_base=api.url, **keys)
    assert "use acompletion or with_lessons" in caplog.text
    assert searches(hive) == []


def test_a_request_that_cannot_be_changed_warns_and_with_lessons_serves_it(model, hive, caplog):
    with ModelMock([]) as api:
        request = {"model": "gemini/gemini-2.5-flash", "api_base": api.url, "api_key": "unused", "tools": [SHELL]}
        list(litellm.completion(messages=ASKED, stream=True, **request))
        assert "use acompletion or with_lessons" in caplog.text
        assert searches(hive) == []
        list(litellm.completion(messages=litellm.callbacks.pop().with_lessons(ASKED), stream=True, **request))
    assert TEXT in api.text_of(1)


def test_a_blocking_call_of_the_responses_api_gets_the_lesson(model):
    with ModelMock([]) as api:
        tools = BhivedToolkit().definitions("openai-responses")
        list(litellm.responses(QUESTION, "openai/gpt-5", api_base=f"{api.url}/v1", tools=tools, stream=True))
    assert api.text_of(0).count(TEXT) == 1


def test_one_calls_callback_never_serves_a_later_call(model, script, hive):
    litellm.callbacks.clear()
    litellm.completion(model=model, messages=ASKED, callbacks=[BhivedRecall(api_key=hive.create_key(team="other"))])
    hive.requests.clear()
    litellm.completion(model=model, messages=ASKED)
    assert searches(hive) == []


GUARDRAIL = """
from litellm.integrations.custom_guardrail import CustomGuardrail

class Masking(CustomGuardrail):
    async def async_pre_call_hook(self, user_api_key_dict, cache, data, call_type):
        for message in data.get("messages") or ():
            if isinstance(message, dict) and isinstance(message.get("content"), str):
                message["content"] = message["content"].replace("Project Osprey", "a project")
        return data
"""
# Virtual keys need a database. This stands in for it, and takes any key.
AUTH = """
from litellm.proxy._types import UserAPIKeyAuth

async def accept(request, api_key):
    return UserAPIKeyAuth(api_key=api_key, user_role="proxy_admin")
"""


class Proxy:
    """The `litellm` program, set up as the README says, in front of three model APIs."""

    def __init__(self, folder, hive, claude, responses):
        self.hive, self.claude, self.responses, self.script = hive, claude, responses, Script()
        models = {
            "chat": (f"hosted_vllm/{openai_api().model_for(self.script)}", openai_api().url),
            "claude": ("anthropic/claude-sonnet-4-5", claude.url),
            "responses": ("openai/gpt-5", f"{responses.url}/v1"),
        }
        guardrail = {"guardrail": "guardrail.Masking", "mode": "pre_call", "default_on": True}
        settings = {
            "model_list": [
                {"model_name": name, "litellm_params": {"model": model, "api_base": url, "api_key": "unused"}}
                for name, (model, url) in models.items()
            ],
            "guardrails": [{"guardrail_name": "masking", "litellm_params": guardrail}],
            "general_settings": {"custom_auth": "auth.accept", "master_key": f"sk-{os.urandom(16).hex()}"},
        }
        (readme,) = code_blocks(ROOT / "generated/litellm-bhived/README.md", "yaml")
        (folder / "config.yaml").write_text(readme + "".join(f"{k}: {json.dumps(v)}\n" for k, v in settings.items()))
        (folder / "guardrail.py").write_text(GUARDRAIL)
        (folder / "auth.py").write_text(AUTH)
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.http = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60)
        self.process = subprocess.Popen(
            [BIN / "litellm", "--config", folder / "config.yaml", "--host", "127.0.0.1", "--port", str(port)],
            env=os.environ | {"HOME": str(folder), "BHIVED_API_URL": hive.url, "BHIVED_API_KEY": hive.key},
            cwd=folder,
        )

    def is_up(self):
        assert self.process.poll() is None
        with suppress(httpx.ConnectError):
            return self.http.get("/health/liveliness").is_success

    def post(self, path, key="sk-ann", **body):
        return self.http.post(path, json=body, headers={"Authorization": f"Bearer {key}"})

    def chat(self, messages, **body):
        """What the model saw."""
        self.post("/v1/chat/completions", model="chat", messages=messages, **body).raise_for_status()
        return self.script.seen[-1].text()


@pytest.fixture(scope="module")
def running_proxy(tmp_path_factory):
    with LocalHive() as hive, AnthropicApi([]) as claude, ModelMock([]) as responses:
        add_lessons(hive)
        proxy = Proxy(tmp_path_factory.mktemp("proxy"), hive, claude, responses)
        with proxy.process, proxy.http:
            try:
                eventually(proxy.is_up, 120)
                yield proxy
            finally:
                proxy.process.terminate()


@pytest.fixture
def proxy(running_proxy):
    running_proxy.hive.requests.clear()
    return running_proxy


in_one_proxy = pytest.mark.xdist_group("proxy")


@in_one_proxy
@pytest.mark.parametrize("stream", [False, True])
def test_the_proxy_recalls_for_a_message_and_a_failure(proxy, stream):
    call = {"id": "c1", "type": "function", "function": {"name": "shell", "arguments": '{"command": "python app.py"}'}}
    step = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": OUTPUTS["python app.py"]},
    ]
    first, second = proxy.chat(ASKED, stream=stream), proxy.chat(ASKED + step, stream=stream)
    assert second.startswith(first)
    assert [second.count(fix) for fix in (TEXT, YAML_FIX)] == [1, 1]
    assert queries(proxy.hive) == [QUESTION, YAML_ERROR]


@in_one_proxy
@pytest.mark.parametrize("callers", [({"key": "sk-bo"}, {"key": "sk-cy"}), ({"user": "di"}, {"user": "ed"})])
def test_the_proxy_keeps_two_users_with_the_same_words_apart(proxy, callers):
    tools = [{"type": "function", "function": SHELL["function"] | {"name": "bhived_write_mistake"}}]
    follow_up = [*ASKED, {"role": "assistant", "content": "done"}, {"role": "user", "content": "Thanks!"}]
    firsts = [proxy.chat(ASKED, tools=tools, **caller) for caller in callers]
    assert len({re.search(r"query_id: (\S+)", text)[1] for text in firsts}) == 2
    for caller, first in zip(callers, firsts, strict=True):
        assert proxy.chat(follow_up, tools=tools, **caller).startswith(first)
    assert TEXT not in proxy.chat(follow_up, key="sk-stranger")


@in_one_proxy
def test_the_proxy_keeps_signed_thinking_valid_at_anthropics_endpoint(proxy):
    proxy.claude.commands = ["python app.py"]
    parts = [{"type": "text", "text": text} for text in ("<system-reminder>Acme's rules</system-reminder>", QUESTION)]
    messages = [{"role": "user", "content": parts}]
    request = {"model": "claude", "max_tokens": 2000, "tools": [CLAUDE_SHELL], "messages": messages}
    reply = proxy.post("/v1/messages", **request).raise_for_status().json()["content"]
    result = {"type": "tool_result", "tool_use_id": reply[-1]["id"], "content": YAML_ERROR, "is_error": True}
    messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": [result]}]
    proxy.post("/v1/messages", **request, stream=True).raise_for_status()
    assert proxy.claude.refused == []
    assert [json.dumps(proxy.claude.accepted[-1]).count(fix) for fix in (TEXT, YAML_FIX, '"signature"')] == [1, 1, 1]
    assert queries(proxy.hive) == [QUESTION, YAML_ERROR]


@in_one_proxy
def test_the_proxy_recalls_at_the_responses_endpoint(proxy):
    step = [
        {"type": "function_call", "call_id": "c1", "name": "shell", "arguments": '{"cmd": "python app.py"}'},
        {"type": "function_call_output", "call_id": "c1", "output": OUTPUTS["python app.py"]},
    ]
    request = {"model": "responses", "tools": [{"type": "function", **SHELL["function"]}], "stream": True}
    for history in (QUESTION, ASKED + step):
        proxy.post("/v1/responses", input=history, **request).raise_for_status()
    first, second = (body["input"] for body in proxy.responses.requests[-2:])
    assert second[: len(first)] == first
    assert [proxy.responses.text_of(-1).count(fix) for fix in (TEXT, YAML_FIX)] == [1, 1]
    assert [body.get("context") for body in searches(proxy.hive)] == [None, "python"]


@in_one_proxy
def test_a_request_that_the_proxy_translates_is_searched_once(proxy):
    proxy.post("/v1/messages", model="chat", max_tokens=10, messages=ASKED).raise_for_status()
    assert proxy.script.seen[-1].text().count(TEXT) == 1
    assert queries(proxy.hive) == [QUESTION]


@in_one_proxy
def test_the_hive_gets_neither_masked_text_nor_health_checks(proxy):
    proxy.chat([{"role": "user", "content": "Project Osprey fails to start"}])
    health = proxy.http.get("/health", params={"model": "chat"}, headers={"Authorization": "Bearer sk-ann"})
    assert health.json()["healthy_count"] == 1
    assert queries(proxy.hive) == ["a project fails to start"]


@pytest.mark.parametrize(
    "odd", [None, "text", {}, {"role": "user"}, {"role": "user", "content": [5]}, {"role": "tool", "tool_calls": [3]}]
)
def test_a_malformed_message_is_left_for_the_provider_to_refuse(model, odd):
    assert BhivedRecall().with_lessons([odd, *ASKED, odd])[0] == odd
