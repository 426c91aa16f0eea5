import asyncio
import json
import os
import socket
import subprocess

import httpx
import pytest
from mcp import Client, StdioServerParameters

from bhived_mcp import build_server
from drivers.ag2_driver import scripted_model
from drivers.base import Script
from support import BIN, LESSON, QUESTION, TEXT, TITLE, code_blocks, eventually, run_example, searches

pytestmark = pytest.mark.xdist_group("mcp")
README = "generated/bhived-mcp/README.md"


def session(server, *calls):
    async def run():
        async with Client(server) as client:
            return [await client.call_tool(*call) for call in calls] or (await client.list_tools()).tools

    return asyncio.run(run())


def test_annotations(configured):
    hints = {tool.name: tool.annotations for tool in session(build_server())}
    harmless = [name for name, hint in hints.items() if not hint.destructive_hint]
    assert (
        harmless == [name for name, hint in hints.items() if hint.read_only_hint] == ["bhived_query", "bhived_inspect"]
    )
    assert [name for name, hint in hints.items() if hint.idempotent_hint] == [*harmless, "bhived_feedback"]
    assert all(hint.open_world_hint for hint in hints.values())


def test_feedback_is_offered_only_with_a_hive_of_ones_own(configured):
    hosted = build_server(api_key=configured.create_key(hosted=True))
    assert "bhived_feedback" not in [tool.name for tool in session(hosted)]
    vote = {"bhived_id": configured.add(TITLE, TEXT), "verdict": "wrong", "reason": "Gone in 2.0."}
    _, read = session(build_server(), ("bhived_feedback", vote), ("bhived_inspect", {"bhived_id": vote["bhived_id"]}))
    assert read.structured_content["objections"] == ["Gone in 2.0."]


def test_results_and_errors(configured):
    write = ("bhived_write_update", LESSON)
    written, duplicate, unknown = session(build_server(), write, write, ("bhived_query", {"query": "x", "limit": 3}))
    lesson_id = written.structured_content["bhived_id"]
    assert [each.is_error for each in (written, duplicate, unknown)] == [False, True, True]
    assert "no argument named limit" in unknown.content[0].text
    for inspected in session(
        build_server(), *[("bhived_inspect", {name: lesson_id}) for name in ("bhived_id", "memory_id")]
    ):
        assert (inspected.structured_content["bhived_id"], inspected.structured_content["version_count"]) == (
            lesson_id,
            1,
        )
        assert TEXT in inspected.content[0].text


def test_stdio_with_cursors_config_and_an_embedded_hive(tmp_path):
    (config,) = code_blocks(README, "json")
    server = json.loads(config.replace("/srv", str(tmp_path)))["mcpServers"]["bhived"]
    launch = StdioServerParameters(
        command=str(BIN / server["command"]), env=server["env"] | {"BHIVED_KEYWORDS_ONLY": "1"}
    )
    _, found = session(launch, ("bhived_write_update", LESSON), ("bhived_query", {"query": QUESTION}))
    assert TEXT in found.content[0].text


def test_streamable_http_on_loopback(configured):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"http://127.0.0.1:{port}/mcp"

    def listening():
        with socket.socket() as attempt:
            return attempt.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([BIN / "bhived-mcp", "--http", str(port), "--scope", "team_only"]) as server:
        try:
            eventually(listening)
            session(url, ("bhived_query", {"query": QUESTION}))
            assert httpx.post(url, json={}, headers={"Origin": "https://site.example"}).status_code == 403
        finally:
            server.kill()
    assert [(body["top_k"], body["scope"]) for body in searches(configured)] == [(10, "team_only")]


def test_ag2s_mcp_toolkit_as_in_the_readme(configured, monkeypatch):
    configured.add(TITLE, TEXT)
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    script = Script()
    script.plan("bhived_query", {"query": QUESTION})
    run_example(*code_blocks(README), {"model": scripted_model(script)}, asyncio.run)
    assert list(script.seen[0].tools) == ["bhived_query"]
    assert TEXT in script.seen[-1].text("tool")
