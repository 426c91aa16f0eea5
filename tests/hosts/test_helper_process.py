"""The hook as a host runs it, with the helper process behind it."""

import json
import os
import shutil
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from host_formats import FIX, LESSON, ran, started, text_in

from bhived import BhivedClient
from bhived.coding_agents import hook, settings
from bhived.coding_agents.choice import choice_for
from bhived.coding_agents.shared_hive import agent_client
from bhived_server.testing import LocalHive
from support import BIN, eventually, searches

only_on_linux = pytest.mark.skipif(sys.platform != "linux", reason="finds the helper through /proc")


@pytest.fixture
def connected(user, hive):
    user.variables |= {"BHIVED_API_URL": hive.url, "BHIVED_API_KEY": hive.key}
    BhivedClient(hive.key, api_url=hive.url).write_instruction(**LESSON)


def told(user, session="one", **options):
    return text_in("claude", user.hook("claude", ran("claude", session=session), **options))


def helpers(user):
    """The ids of the processes that this test's hooks started."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [int(path.parent.name)] * (f"{user.home}/.bhived/helpers/" in path.read_text(errors="replace"))
    return found


@only_on_linux
def test_parallel_hooks_start_one_helper_which_survives_a_kill(user, connected):
    with ThreadPoolExecutor() as pool:
        assert sum(FIX in text for text in pool.map(lambda _: told(user), range(4))) == 1
    [helper] = helpers(user)
    private = [*user.sockets, *user.home.glob(".bhived/conversations/*"), user.home / ".bhived/helpers"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in private] == [0o600, 0o600, 0o700]

    os.kill(helper, signal.SIGKILL)
    assert not told(user)
    assert FIX in told(user, "two")


@only_on_linux
def test_an_idle_helper_exits_and_the_next_remembers_the_conversation(user, connected):
    user.variables["BHIVED_HELPER_IDLE_SECONDS"] = "0.1"
    assert FIX in told(user)
    eventually(lambda: not helpers(user))
    assert not user.sockets
    assert not told(user)


def test_an_upgrade_retires_the_helper(user, connected, tmp_path):
    package = Path(settings.__file__).parents[1]
    shutil.copytree(package, tmp_path / "site/bhived")
    user.variables["PYTHONPATH"] = str(tmp_path / "site")
    told(user)
    [old] = user.sockets
    (tmp_path / "site/bhived/coding_agents/helper_link.py").touch()
    assert FIX in told(user, "two")
    eventually(lambda: not old.exists())
    assert len(user.sockets) == 1


def test_sessions_never_get_each_others_hive_or_key(user, connected, hive):
    with LocalHive() as other:
        assert FIX in told(user)
        assert not told(user, "two", BHIVED_API_URL=other.url, BHIVED_API_KEY=other.key)
        assert {request.headers["x-api-key"] for request in other.requests} == {other.key}
    assert len(searches(hive)) == 1


def test_a_relative_database_belongs_to_the_project_wherever_the_agent_goes(user, tmp_path):
    user.variables["BHIVED_API_URL"] = "sqlite:///lessons.db"
    BhivedClient(api_url="sqlite:///lessons.db").write_instruction(**LESSON)
    (user.project / "json.py").write_text("raise SystemExit")
    assert FIX in told(user, cwd=tmp_path, CLAUDE_PROJECT_DIR=str(user.project))
    assert not told(user, "two", cwd=tmp_path)


def test_a_long_home_path_still_gets_a_helper(user, connected):
    user.home = user.home / ("é" * 60)
    user.home.mkdir()
    assert FIX in told(user, HOME=str(user.home))
    [path] = user.sockets
    path.unlink()


@only_on_linux
def test_a_helper_that_hangs_is_replaced(user, connected, monkeypatch):
    told(user)
    [helper] = helpers(user)
    os.kill(helper, signal.SIGSTOP)
    monkeypatch.setattr(os, "environ", dict(user.variables))
    monkeypatch.setattr(hook, "_PATIENCE_SECONDS", 0.05)
    try:
        with pytest.raises(TimeoutError):
            hook._reply_to(ran("claude")[1], "claude")
        assert FIX in told(user, "two")
    finally:
        os.kill(helper, signal.SIGKILL)


def test_without_a_helper_the_hook_answers_by_itself(user, connected):
    (user.home / ".bhived").mkdir()
    (user.home / ".bhived/helpers").touch()
    assert FIX in told(user)


@pytest.mark.parametrize(
    ("arguments", "text"), [(["claude"], ""), (["claude"], "[1]"), (["claude"], "{"), (["nobody"], '{"cwd": 5}')]
)
def test_bad_input_is_met_with_silence(user, connected, arguments, text):
    done = user.run(BIN / "bhived-hook", *arguments, text=text)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_hook_imports_nothing_slow(user, connected):
    told(user)
    _, payload = ran("claude", "ls", "a.txt", 0)
    done = user.run(BIN / "bhived-hook", "claude", text=json.dumps(payload), PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("| ")[2].strip() for line in done.stderr.partition("| site\n")[2].splitlines()}
    assert "bhived.coding_agents.hook" in imported
    assert not imported & {"httpx", "typing", "pathlib", "socket", "hashlib", "subprocess", "bhived_spec"}


def test_the_start_of_a_conversation_starts_the_helper(user, connected):
    assert user.hook("claude", started("claude", "resume")) is None
    assert len(user.sockets) == 1


def test_a_project_that_is_off_starts_nothing(user, connected):
    assert not told(user, BHIVED_OFF="1")
    assert not user.sockets


def test_projects_with_other_switches_share_a_helper(user, connected):
    assert FIX in told(user, BHIVED_LEARN="0", BHIVED_NOTICES="0")
    assert FIX in told(user, "two")
    assert len(user.sockets) == 1


def test_an_event_that_starts_the_helper_is_not_waited_for_and_keeps_its_place(user, connected):
    assert FIX in told(user)
    shutil.rmtree(user.home / ".bhived/helpers")
    shell = {"toolName": "bash", "toolArgs": {"command": "cat build.log"}}
    running = {"textResultForLlm": "<command started in background with shellId: 0>"}
    assert user.hook("copilot", ran("copilot", **shell, toolResult=running)) is None
    assert user.hook("copilot", ran("copilot", toolName="read_bash", toolArgs={})) is None, "it only printed a log"


def test_an_mcp_server_writes_through_the_helper_that_the_hook_uses(user, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(user.variables))
    monkeypatch.setattr("bhived._transport.pools.open_transport", lambda *_: pytest.fail("opened its own hive"))
    client = agent_client(choice_for())
    saved = client.write_instruction(**LESSON)
    assert FIX in told(user)
    [path] = user.sockets
    path.unlink()
    assert client.get_lesson(saved.memory_id).title == LESSON["title"]
