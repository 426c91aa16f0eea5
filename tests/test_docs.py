"""The examples in the README and docs/. Those of the hive, the installs and each wheel run with their own tests."""

import asyncio
import os
import re
import shutil
import subprocess
import sys

import httpx
import pytest

from bhived import BhivedClient
from bhived.cli import build_parser
from bhived.recall import Recall
from hive_support import Server
from support import BIN, ROOT, TEXT, TITLE, code_blocks, run_example

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.xdist_group("strands")
def test_the_readme_from_its_export_to_its_agent(tmp_path, monkeypatch):
    from drivers.base import Script
    from drivers.strands_driver import scripted_model

    _, setup, commands, *_ = code_blocks("README.md", "sh")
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
    *_, coding_agent, team = code_blocks("README.md", "sh")
    _, load, create_key, serve = team.splitlines()
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    subprocess.run(["sh", "-ec", f"{coding_agent.splitlines()[1]}\n{load}"], check=True)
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


def test_the_client_page(configured, capsys):
    configured.add(TITLE, TEXT)
    run_example(code_blocks("docs/client.md")[0], {}, asyncio.run)
    assert re.search(f"{TITLE}\n.* private", capsys.readouterr().out)


def test_the_integrations_page(configured):
    configured.add("boto3 NoRegionError in Docker", "A container has no ~/.aws/config.\nSet AWS_DEFAULT_REGION.")
    names = run_example(*code_blocks("docs/integrations.md"), {}, asyncio.run)
    assert "AWS_DEFAULT_REGION" in names["result"]
    (shown,) = code_blocks("docs/integrations.md", "text")
    date_and_id = re.compile(r"\(instruction, .*")
    assert date_and_id.sub("", names["block"] + "\n") == date_and_id.sub("", shown)


def test_the_privacy_page(configured):
    check = """
for text in ("Use TKT-0123456789ABCDEF.", "About Project Falcon."):
    try:
        client.write_update(text, "title")
    except bhived.WriteRefusedError as error:
        print(error.reason)
"""
    program = code_blocks("docs/privacy.md")[0] + check  # In its own process, since the pattern stays.
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["credential", "not_approved"]


def test_every_command_and_recall_option_is_documented():
    (commands,) = build_parser()._subparsers._group_actions
    assert [name for name in commands.choices if f"`bhived {name}" not in (ROOT / "docs/commands.md").read_text()] == []
    page = (ROOT / "docs/integrations.md").read_text()
    assert [name for name in vars(Recall()) if not name.startswith("_") and f"`{name}`" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
