"""The real programs learn from a scripted model that never calls our tools, and share what they know."""

import json

import pytest
from host_files import put
from model_mock import ModelMock, Step
from test_real_hosts import NPM_HOSTS, converse

from bhived_spec import texts
from support import eventually

MAKEFILE = """\
test:
\t@test -e orders.db || {{ echo 'sqlite3.OperationalError: no such table: orders' >&2; exit 1; }}
{target}:
\t@touch orders.db
"""
OLD_FIX = "If `make test` says no such table: orders, run `make db-migrate` first."


def play(user, host, *steps, target="migrate", is_set_up=True):
    """One conversation in a fresh checkout. Gives the text of each of the model's requests."""
    (user.project / "Makefile").write_text(MAKEFILE.format(target=target))
    (user.project / "orders.db").unlink(missing_ok=True)
    with ModelMock(steps) as model:
        converse(user, host, model, lambda: is_set_up and user.bhived("setup", host, "--allow-tools"))
    return [model.text_of(number) for number in range(len(model.requests))]


def listed(user, *command):
    return json.loads(user.bhived(*command, "--json"))


@pytest.mark.parametrize("host", ["claude", *NPM_HOSTS])
def test_a_fix_in_one_conversation_is_shown_in_the_next_and_then_in_the_briefing(user, host):
    reason = Step("The orders table is missing, so I need to migrate first.", command="make migrate")
    assert texts.BLOCK_HEADING not in play(user, host, "make test", "ls", reason, "make test")[-1]
    (draft,) = eventually(lambda: listed(user, "drafts")["drafts"])
    assert listed(user, "list")["total"] == 0

    before, after = play(user, host, "make test")
    assert ("$ make migrate" in before, "$ make migrate" in after) == (False, True)
    assert draft["text"].splitlines()[1:] == ["$ make migrate", f"The agent's reason: {reason.says}"]
    (first,) = play(user, host)
    assert texts.BRIEFING_WORKED in first
    assert first.count("$ make migrate") == 1


def test_a_lesson_that_stops_working_gives_way_to_the_new_fix(user):
    user.run("git", "init", "-q")
    user.bhived("setup", "claude")
    old_id = listed(user, "write", "--title", "no such table: orders", OLD_FIX)["memory_id"]
    for _ in range(3):
        play(user, "claude", "make test", "make db-migrate", "make test", target="db-migrate")
    assert "worked 3 of 3 times" in play(user, "claude")[0]
    for _ in range(3):
        play(user, "claude", "make test", "make db-migrate", "make migrate", "make test")

    worked, _, doubted = play(user, "claude", "make test")[-1].partition(texts.BLOCK_DISPUTED)
    assert "$ make migrate" in worked
    assert OLD_FIX not in worked
    assert "worked 3 of 6 times" in doubted
    assert [each["memory"]["id"] for each in listed(user, "review")["reviews"]] == [old_id]
    assert "Gone stale" in user.bhived("report")


@pytest.mark.parametrize("host", ["claude", *NPM_HOSTS])
def test_a_lesson_that_the_model_writes_keeps_the_failure(user, host):
    prefixes = {"claude": "mcp__bhived__", "codex": "mcp__bhived.", "gemini": "mcp_bhived_", "copilot": "bhived-"}
    tool = f"{prefixes[host]}bhived_write_instruction"
    play(user, host, "make test", Step(tool=tool, arguments={"title": "A fresh checkout", "text": "Make the schema."}))
    (lesson,) = listed(user, "list")["lessons"]
    assert lesson["project_name"] == user.project.name
    assert "no such table: orders" in eventually(lambda: listed(user, "show", lesson["id"])["failures"])[0]


@pytest.mark.parametrize("host", ["claude", *NPM_HOSTS])
def test_history_teaches_before_the_first_conversation(user, host):
    for _ in range(2):
        play(user, host, "make test", "make migrate", "make test", is_set_up=False)
    transcripts = {path: path.read_bytes() for path in user.home.rglob("*.jsonl")}
    assert "2 conversations, 2 fixes, 1 new lessons" in user.bhived("learn", "--dry-run")
    assert not (user.home / ".bhived").exists()

    (project,) = listed(user, "learn")["projects"].values()
    assert (project["conversations"], len(project["lessons"])) == (2, 1)
    assert listed(user, "learn") == {"projects": {}, "skipped": {"they were read before": 2}, "problems": []}
    assert {path: path.read_bytes() for path in transcripts} == transcripts
    assert "$ make migrate" in play(user, host)[0]


def test_a_fork_is_no_recurrence_and_a_project_can_switch_learning_off(user):
    play(user, "claude", "make test", "make migrate", "make test", is_set_up=False)
    (transcript,) = user.home.glob(".claude/projects/*/*.jsonl")
    transcript.with_name("fork.jsonl").write_text(transcript.read_text().replace(transcript.stem, "fork") + '{"torn')
    put(user.project / ".bhived/project.json", '{"learn": false}')
    assert listed(user, "learn")["skipped"] == {"learning is off for their project": 2}

    (user.project / ".bhived/project.json").unlink()
    learned = listed(user, "learn")
    assert learned["projects"] == {user.project.name: {"conversations": 2, "fixes": 1, "lessons": []}}
    assert "fork.jsonl" in learned["problems"][0]
