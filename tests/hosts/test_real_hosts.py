"""The real programs, after a real `bhived setup`, against a scripted model on loopback."""

import json
import re

import host_programs
import pytest
from host_files import put
from host_formats import COMMAND, FIX, LESSON
from model_mock import ModelMock, Step

from bhived_server.storage.tables import PUBLIC
from support import BIN, ROOT, searches, writes

NPM_HOSTS = [pytest.param(host, marks=pytest.mark.npm_hosts) for host in ("codex", "gemini", "copilot")]


def converse(user, host, model, prepare, prompt="Carry on with the task.", **variables):
    user.run("git", "init", "-q")
    command, own_variables = getattr(host_programs, host)(user.home, model.url)
    prepare()
    done = user.run(*command, prompt, **own_variables, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def with_the_lesson(user, *hosts):
    def prepare():
        for host in hosts:
            user.bhived("setup", *host.split())
        user.bhived("write", "--title", LESSON["title"], LESSON["text"])

    return prepare


@pytest.mark.parametrize("host", ["claude", *NPM_HOSTS])
def test_the_fix_for_a_failing_command_is_in_the_next_request(user, host):
    with ModelMock([COMMAND, COMMAND, "true"]) as model:
        converse(user, host, model, with_the_lesson(user, host))

    requests = [model.text_of(number) for number in range(4)]
    assert [text.count(FIX) for text in requests] == [0, 1, 1, 1]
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


def test_a_background_job_that_fails_gets_its_fix(user):
    job = Step(tool="Bash", arguments={"command": COMMAND, "description": "Try it", "run_in_background": True})
    with ModelMock([job, "sleep 1"]) as model:
        converse(user, "claude", model, with_the_lesson(user, "claude"))
    assert FIX in model.text_of(-1)


@pytest.mark.npm_hosts
@pytest.mark.parametrize(
    "steps",
    [
        [f"seq 1 40000; {COMMAND}"],
        [
            Step(tool="bash", arguments={"command": f"sleep 1; {COMMAND}", "description": "Try it", "mode": "async"}),
            Step(tool="read_bash", arguments={"shellId": "0", "delay": 10}),
        ],
        [
            Step(tool="bash", arguments={"command": f"sleep 0.1; {COMMAND}", "description": "Try it", "mode": "async"}),
            *["sleep 2"] * 2,
        ],
    ],
    ids=["large", "slow", "slow-and-announced"],
)
def test_copilots_large_and_slow_commands_get_their_fix(user, steps):
    with ModelMock(steps) as model:
        converse(user, "copilot", model, with_the_lesson(user, "copilot"))
    assert FIX in model.text_of(len(steps))


@pytest.mark.npm_hosts
def test_geminis_subagent_and_its_parent_both_get_the_fix(user):
    delegate = Step(tool="invoke_agent", arguments={"agent_name": "generalist", "prompt": "Check the rest."})
    complete = Step(tool="complete_task", arguments={"result": {"response": "It fails."}})
    with ModelMock([delegate, COMMAND, complete, COMMAND]) as model:
        converse(user, "gemini", model, with_the_lesson(user, "gemini"))
    assert [FIX in model.text_of(number) for number in range(5)] == [False, False, True, False, True]


@pytest.mark.npm_hosts
def test_copilot_handles_an_event_once_though_it_runs_claude_codes_hooks(user, hive):
    user.variables |= {"BHIVED_API_URL": hive.url, "BHIVED_API_KEY": hive.key}
    put(user.home / ".copilot/config.json", json.dumps({"trustedFolders": [str(user.project)]}))
    with ModelMock([]) as model:
        converse(user, "copilot", model, with_the_lesson(user, "copilot", "claude --project"), LESSON["title"])
    assert (len(searches(hive)), model.text_of(0).count(FIX)) == (1, 1)


WRITE_TOOL = {
    "claude": "mcp__bhived__bhived_write_update",
    "codex": "mcp__bhived.bhived_write_update",
    "gemini": "mcp_bhived_bhived_write_update",
    "copilot": "bhived-bhived_write_update",
}


@pytest.mark.parametrize("host", ["claude", *NPM_HOSTS])
def test_the_tools_can_be_allowed_for_a_run_that_nobody_attends(user, hive, host, monkeypatch):
    user.variables |= {"BHIVED_API_URL": hive.url, "BHIVED_API_KEY": hive.key}
    started = getattr(host_programs, host)

    def with_no_other_permission(home, url):
        command, variables = started(home, url)
        as_setup_says = {"--yolo": "--approval-mode=default", "--allow-all-tools": "--allow-tool=bhived"}
        return [as_setup_says.get(part, part) for part in command], variables

    monkeypatch.setattr(host_programs, host, with_no_other_permission)
    with ModelMock([Step(tool=WRITE_TOOL[host], arguments=LESSON)]) as model:
        converse(user, host, model, lambda: user.bhived("setup", host, "--allow-tools"))
    assert len(writes(hive)) == 1, model.text_of(-1)[-500:]


@pytest.mark.parametrize("host", NPM_HOSTS)
def test_the_hook_and_the_tools_get_the_variables_that_a_host_hides(user, hive, host):
    public = {"BHIVED_API_URL": hive.url, "BHIVED_API_KEY": hive.create_key(PUBLIC)}
    user.variables |= {"GITHUB_SHA": "0" * 40}
    narrowing = {"BHIVED_PRIVATE_ONLY": "1", "BHIVED_ON_FAILURE": "0"}
    with ModelMock([COMMAND, Step(tool=WRITE_TOOL[host], arguments=LESSON)]) as model:
        converse(
            user,
            host,
            model,
            lambda: user.bhived("setup", host, "--allow-tools", "--on-failure", **public),
            **narrowing,
        )
    assert "must stay private" in model.text_of(-1)
    assert (writes(hive), [search["query"] for search in searches(hive)]) == ([], ["Carry on with the task."])


@pytest.mark.parametrize("host", ["claude", *NPM_HOSTS])
def test_a_notice_reaches_the_person_and_not_the_model(user, hive, host):
    def prepare():
        user.bhived("setup", host, BHIVED_API_URL=hive.url, BHIVED_API_KEY="bhive_revoked")

    with ModelMock([COMMAND]) as model:
        shown = converse(user, host, model, prepare)
    if host == "claude":  # With -p it prints only the answer, and keeps what its screen would show.
        shown = "".join(path.read_text() for path in user.home.glob(".claude/projects/*/*.jsonl"))
    # `codex exec` shows no notice, but it fails a hook whose reply it does not accept.
    assert "UserPromptSubmit Completed" in shown if host == "codex" else "no longer accepts your key" in shown
    assert "no longer accepts" not in model.text_of(-1)
