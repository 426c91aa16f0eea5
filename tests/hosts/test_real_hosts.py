"""The real programs, after a real `bhived setup`, against a scripted model on loopback."""

import json
import re

import host_programs
import pytest
from host_formats import COMMAND, FIX, LESSON
from model_mock import ModelMock

from support import BIN, ROOT, searches

NPM_HOSTS = [pytest.param(host, marks=pytest.mark.npm_hosts) for host in ("codex", "gemini", "copilot")]
REMINDER = "may be worth saving"


def converse(user, host, model, prepare, prompt="Carry on with the task.", **variables):
    user.run("git", "init", "-q")
    command, own_variables = getattr(host_programs, host)(user.home, model.url)
    prepare()
    done = user.run(*command, prompt, **own_variables, **variables)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("host", ["claude", *NPM_HOSTS])
def test_the_fix_for_a_failing_command_is_in_the_next_request(user, host):
    def prepare():
        user.bhived("setup", host)
        user.bhived("write", "--title", LESSON["title"], LESSON["text"])

    unknown = "python3 -c 'import os; os.environ[\"DEPLOY_REGION\"]'"
    with ModelMock([COMMAND, COMMAND, unknown, "true", f"DEPLOY_REGION=eu {unknown}"]) as model:
        converse(user, host, model, prepare)

    requests = [model.text_of(number) for number in range(6)]
    assert [text.count(FIX) for text in requests] == [0, 1, 1, 1, 1, 1]
    assert [text.count(REMINDER) for text in requests] == [0, 0, 0, 0, 0, 1]
    assert ("[/bhived-notes]" if host == "gemini" else "</bhived-notes>") in requests[1]
    assert "bhived_query" in json.dumps(model.requests[-1]), "the MCP server's tools are offered"
    assert re.search("bhived/SKILL.md|a memory that agents share", requests[-1]), "the skill is offered"
    assert len(user.sockets) == 1, "the hook and the MCP server share a helper"


@pytest.mark.parametrize("host", ["claude", *NPM_HOSTS])
def test_a_prompt_is_searched_in_the_hive_of_the_session(user, hive, host):
    settings = {"BHIVED_API_URL": hive.url, "BHIVED_API_KEY": hive.key}
    user.bhived("write", "--title", LESSON["title"], LESSON["text"], **settings)
    (user.project / "notes.txt").write_text("Contents of an attached file")
    prompt = f"I get {LESSON['title']} from @notes.txt"
    with ModelMock([]) as model:
        converse(user, host, model, lambda: user.bhived("setup", host), prompt, **settings)
    assert FIX in model.text_of(0)
    assert [search["query"] for search in searches(hive)] == [prompt]


def test_the_plugin_works_without_setup(user):
    variables = {"PATH": f"{BIN}:{user.variables['PATH']}", **host_programs.claude(user.home, "")[1]}
    del variables["ANTHROPIC_BASE_URL"]
    marketplace = ROOT / "generated/claude-plugin"

    def prepare():
        for step in (["validate", marketplace], ["marketplace", "add", marketplace], ["install", "bhived@bhived"]):
            done = user.run(host_programs.claude_program(), "plugin", *step, ANTHROPIC_BASE_URL=model.url, **variables)
            assert done.returncode == 0, done.stdout + done.stderr
        (user.home / ".bhived").mkdir()
        user.bhived("write", "--db", f"sqlite:///{user.home}/.bhived/lessons.db", "--title", *LESSON.values())

    with ModelMock([COMMAND]) as model:
        converse(user, "claude", model, prepare, PATH=variables["PATH"])
    assert FIX in model.text_of(1)
    assert "bhived_query" in json.dumps(model.requests[-1])
