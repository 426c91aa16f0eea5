"""The commands that setup writes, run by real shells, and what setup does with the user's changes to them."""

import json
import shutil
import sys

import pytest
from host_files import put
from host_formats import FIX, HOSTS, LESSON, ran, text_in

from bhived.coding_agents.setup import hooks
from support import BIN, ROOT

HOOK_FILES = {
    "claude": ".claude/settings.json",
    "codex": ".codex/hooks.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".copilot/hooks/bhived.json",
}


def hooks_of(user, host):
    events = json.loads((user.home / HOOK_FILES[host]).read_text())["hooks"]
    return {name: entries[-1].get("hooks", entries)[-1] for name, entries in events.items()}


@pytest.fixture
def programs(user, monkeypatch):
    """Our programs, in a folder whose name needs quoting."""
    folder = user.home / "Zoë's $tools (x86)"
    folder.mkdir()
    for name in ("bhived", "bhived-hook"):
        (folder / name).symlink_to(BIN / name)
    monkeypatch.setattr(sys, "argv", [str(folder / "bhived")])
    return folder


@pytest.mark.parametrize("host", HOSTS)
def test_a_hook_is_quiet_once_our_programs_are_gone(setup, user, programs, host):
    setup(host)
    shutil.rmtree(programs)
    for hook in hooks_of(user, host).values():
        done = user.run("/bin/sh", "-c", hook["command"], text="{}")
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize("shell", ["posix", pytest.param("powershell", marks=pytest.mark.npm_hosts)])
def test_the_hosts_shell_runs_the_hook(setup, bhived, user, programs, monkeypatch, shell):
    monkeypatch.setattr(hooks, "SHELL", shell)
    assert "again" not in setup("claude")
    assert "nothing to change" in setup("claude")
    bhived("write", "--title", *LESSON.values())
    name, payload = ran("claude")
    pwsh = shutil.which("pwsh") or ROOT / ".envs/powershell/bin/pwsh"
    start = ["/bin/sh", "-c"] if shell == "posix" else [pwsh, "-NoProfile", "-Command"]
    quiet = {
        "POWERSHELL_TELEMETRY_OPTOUT": "1",
        "POWERSHELL_UPDATECHECK": "Off",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    }

    def run():
        done = user.run(*start, hooks_of(user, "claude")[name]["command"], text=json.dumps(payload), **quiet)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    assert FIX in text_in("claude", json.loads(run()))
    shutil.rmtree(programs)
    assert not run()


def test_the_users_changes_to_a_hook_are_kept(setup, bhived, user):
    setup("claude")
    path = user.home / HOOK_FILES["claude"]
    data = json.loads(path.read_text())
    data["hooks"]["PostToolUseFailure"][0]["hooks"][0]["command"] = "redact | bhived-hook claude"
    data["hooks"]["PostToolUse"][0]["hooks"][0]["timeout"] = 60
    data["hooks"]["PostToolUse"][0]["matcher"] = "Bash"
    del data["hooks"]["UserPromptSubmit"]
    put(path, json.dumps(data))
    printed = setup("claude")
    assert json.loads(path.read_text()) == data
    assert "kept your own command for PostToolUseFailure" in printed
    assert "left out UserPromptSubmit" in printed
    assert bhived("doctor")[0] == 0
    setup("claude", "--remove")
    assert not path.exists()


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_setup_and_doctor_say_how_to_allow_the_tools(setup, bhived, user, host):
    assert "--allow-tools" in setup(host)
    assert "--allow-tools" in bhived("doctor")[1]
    assert "--allow-tools" not in setup(host, "--allow-tools") + setup(host) + bhived("doctor")[1]
    setup(host, "--remove")
    assert not (user.home / HOOK_FILES[host]).exists()


def test_an_earlier_installation_gains_the_new_events_and_keeps_the_users_filter(setup, bhived, user):
    hook = {"type": "command", "command": f"{BIN}/bhived-hook claude", "timeout": 10}
    filtered, lint = hook | {"command": "redact | bhived-hook claude"}, {"type": "command", "command": "lint"}
    earlier = {
        "UserPromptSubmit": [{"hooks": [hook]}],
        "PostToolUse": [{"matcher": "Bash|PowerShell", "hooks": [lint, filtered]}],
        "PostToolUseFailure": [{"matcher": "Bash|PowerShell", "hooks": [hook | {"timeout": 60}]}],
        "SessionStart": [{"matcher": "compact|clear", "hooks": [hook]}],
    }
    setup("claude")
    path = put(user.home / HOOK_FILES["claude"], json.dumps({"hooks": earlier}))
    assert "run `bhived setup claude` again, to add the Stop hook" in bhived("doctor")[1]
    setup("claude")
    assert bhived("doctor")[0] == 0
    events, ours = json.loads(path.read_text())["hooks"], hooks_of(user, "claude")
    assert [("Write" in group["matcher"], group["hooks"]) for group in events["PostToolUse"]] == [
        (False, [lint]),
        (True, [filtered]),
    ]
    assert "matcher" not in events["SessionStart"][0]
    assert (ours["Stop"], ours["PostToolUseFailure"]["timeout"]) == (filtered, 60)
    assert ours["UserPromptSubmit"]["command"].startswith("command -v")
