"""The examples in the README and docs/. Those of the hive, the installs and each wheel run with their own tests."""

import asyncio
import logging
import os
import re
import shutil
import subprocess
import sys

import httpx
import pytest

from bhived import BhivedClient
from bhived._client import clients
from bhived.learning import wait_until_sent
from bhived.recall import Recall
from examples.scripted_strands import ScriptedModel
from hive_support import Server, follow
from support import BIN, ROOT, code_blocks, run_example

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.xdist_group("strands")
def test_the_readme_from_its_export_to_its_agent(tmp_path, monkeypatch):
    from drivers.base import Script
    from drivers.strands_driver import scripted_model

    _, _, setup, commands, *_ = code_blocks("README.md", "sh")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    output = subprocess.check_output(["sh", "-ec", setup.partition("\n")[2] + commands], text=True)
    assert "Set AWS_DEFAULT_REGION" in output
    assert "All is well" in output

    monkeypatch.setenv("BHIVED_API_URL", "sqlite:///lessons.db")
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    script = Script()
    agent = run_example(*code_blocks("README.md"), {"model": scripted_model(script)}, asyncio.run)["agent"]
    agent("boto3 raises NoRegionError in Docker")
    assert "Set AWS_DEFAULT_REGION" in script.seen[0].text()


def test_the_readme_for_a_coding_agent_and_for_a_team(tmp_path, home, monkeypatch):
    _, coding_agent, *_, team, _ = code_blocks("README.md", "sh")
    _, load, create_key, serve = team.splitlines()
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    subprocess.run(["sh", "-ec", coding_agent.partition("\n")[2] + load], check=True)
    assert "bhived-hook" in (home / ".claude/settings.json").read_text()

    key = subprocess.check_output(["sh", "-ec", create_key], text=True).strip()
    with Server(serve.split()[-1]) as served, BhivedClient(key, api_url=served.url) as client:
        assert "bhived backup restore" in client.query("restore a backup").to_markdown()
        assert httpx.get(f"{served.url}/console", follow_redirects=True).status_code == 200


def test_the_demo(tmp_path):
    output = subprocess.check_output([sys.executable, "-m", "examples.demo"], cwd=ROOT, text=True)
    assert re.search("no such table.*AG2.*no such table.*What worked.*12 passed.*keep meeting.*12 passed", output, re.S)
    (excerpt,) = code_blocks("README.md", "text")
    assert [line for line in excerpt.splitlines() if line not in output] == []


def follow_python(page, names, capsys, only_with_output=False):
    """Runs a page's Python blocks in order. A `text` block after one is what it prints, and `...` is any text."""
    blocks = re.findall(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", (ROOT / page).read_text(), re.M | re.S)
    for code, shown in (block for block in blocks if block[1] or not only_with_output):
        run_example(code, names, asyncio.run)
        wait_until_sent(20)
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in shown.split("..."))
        printed = " ".join(capsys.readouterr().out.split())
        assert re.search(pattern, printed), printed


@pytest.fixture
def fresh_default_client(monkeypatch):
    monkeypatch.setattr(clients, "_default_client", None)


@pytest.mark.parametrize("page", ["integrations.md", "projects.md", "nothing-shown.md"])
def test_the_python_examples_of_a_page(page, configured, fresh_default_client, capsys, monkeypatch):
    monkeypatch.setattr(logging, "basicConfig", lambda: None)
    follow_python(f"docs/{page}", {"users_key": configured.create_key()}, capsys)


@pytest.mark.parametrize("page", ["client.md", "search.md"])
def test_the_python_examples_on_an_embedded_hive(page, tmp_path, capsys, monkeypatch):
    """The client's tests run the examples that need a server."""
    monkeypatch.chdir(tmp_path)
    follow_python(f"docs/{page}", {}, capsys, only_with_output=True)


@pytest.mark.xdist_group("strands")
def test_the_tutorial_for_a_developer(tmp_path, fresh_default_client, capsys, monkeypatch):
    def answer(messages, _):
        """Tries without a currency, and then with one."""
        results = [
            block["toolResult"]["status"] for each in messages for block in each["content"] if "toolResult" in block
        ]
        return "" if "success" in results else [("refund", {"order": 1} | ({"currency": "EUR"} if results else {}))]

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(*code_blocks("docs/tutorial-developer.md", "sh")[0].split()[-1].split("="))
    follow_python("docs/tutorial-developer.md", {"model": ScriptedModel(answer)}, capsys)


@pytest.mark.parametrize("page", ["commands.md", "projects.md", "nothing-shown.md", "search.md"])
def test_the_commands_of_a_page(page, tmp_path, home):
    try:
        follow(page, tmp_path)
    finally:
        shutil.rmtree(home / ".bhived/helpers", ignore_errors=True)


def test_the_privacy_page(configured):
    check = """
for text in ("Use TKT-0123456789ABCDEF.", "About Project Falcon."):
    try:
        client.write_update(text, "title")
    except bhived.WriteRefusedError as error:
        print(error.reason)
"""
    program = "".join(code_blocks("docs/privacy.md")) + check  # In its own process, since the pattern stays.
    refusal, *reasons = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert refusal.endswith(code_blocks("docs/privacy.md", "text")[0].partition("...")[2].strip())
    assert reasons == ["credential", "not_approved"]


def test_every_option_of_recall_is_documented():
    page = (ROOT / "docs/integrations.md").read_text()
    assert [name for name in vars(Recall()) if not name.startswith("_") and f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
