import json
import shlex
import sys
import tomllib

import pytest
from host_files import put, snapshot
from host_formats import HOSTS, LESSON

from bhived_spec import DEFAULT_API_URL
from generator.hosts import coding_agent_values
from generator.source import SpecError, YamlFile
from support import BIN, ROOT

OTHER_HOOK = '{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}'
JSON_FILES = {
    "empty": "",
    "bare": "{}",
    "empty-parts": '{\n  "hooks": {\n  },\n  "mcpServers": {}\n}\n',
    "empty-events": '{"version":1,"hooks":{"PostToolUse":[],"postToolUse":[ ],"AfterTool":[]}}',
    "only-a-comment": "// Mine.",
    "only-a-version": '{ "version": 1 }\n',
    "windows": f'\ufeff{{\r\n\t"version": 1, // é\r\n\t"hooks": {{"PostToolUse": [{OTHER_HOOK}]}}\r\n}}\r\n',
    "other-server": '{\n    "version": 1,\n    "mcpServers": {\n        "x": {"command": "y"} /* keep */\n    }\n}',
}
TOML_FILES = [
    "",
    'model = "o3"',
    '\ufeff# Mine.\r\n[mcp_servers.x]\r\ncommand = "y" # keep\r\n\r\n# The end.\r\n\r\n',
    'mcp_servers.x.command = "y"\n[tui]\n',
]
FILES = {
    "claude": [".claude/settings.json", ".claude.json"],
    "codex": [".codex/hooks.json"],
    "cursor": [".cursor/hooks.json", ".cursor/mcp.json"],
    "gemini": [".gemini/settings.json"],
    "copilot": [".copilot/mcp-config.json"],
}


@pytest.mark.parametrize("text", JSON_FILES.values(), ids=JSON_FILES)
@pytest.mark.parametrize("host", HOSTS)
def test_setup_can_be_repeated_and_removal_gives_back_every_byte(setup, user, host, text):
    for name in FILES[host]:
        put(user.home / name, text).chmod(0o640)
    before = snapshot(user.home)
    assert "changed ~/" in setup(host)
    connected = snapshot(user.home)
    assert "nothing to change" in setup(host)
    assert snapshot(user.home) == connected
    setup(host, "--remove")
    assert snapshot(user.home) == before


@pytest.mark.parametrize("text", TOML_FILES)
def test_codex_gets_a_table_and_keeps_the_rest(setup, user, text):
    path = put(user.home / ".codex/config.toml", text)
    setup("codex")
    assert tomllib.loads(path.read_text("utf-8-sig"))["mcp_servers"]["bhived"]["args"] == ["mcp"]
    setup("codex", "--remove")
    assert path.read_bytes() == text.encode()


def test_removal_keeps_what_was_added_later(setup, user):
    setup("codex")
    config, hooks = user.home / ".codex/config.toml", user.home / ".codex/hooks.json"
    later = '\n# Trusted.\n[projects."/x"]\ntrust_level = "trusted"\n'
    config.write_text(config.read_text() + '\n[mcp_servers.bhived.env]\nA = "b"\n' + later)
    data = json.loads(hooks.read_text())
    data["hooks"]["PostToolUse"][0]["hooks"].append({"command": "lint"})
    hooks.write_text(json.dumps(data))
    setup("codex", "--remove")
    assert config.read_text().strip() == later.strip()
    assert json.loads(hooks.read_text()) == {
        "hooks": {"PostToolUse": [data["hooks"]["PostToolUse"][0] | {"hooks": [{"command": "lint"}]}]}
    }


@pytest.mark.parametrize("scope", [[], ["--project"]])
def test_hosts_that_share_a_file_keep_it_until_the_last_goes(setup, user, hive, scope):
    folder = user.project if scope else user.home
    (folder / ".gemini").mkdir()
    before = snapshot(folder)
    for host in HOSTS:
        setup(host, *scope)
    assert not any(hive.key.encode() in content for content, _ in snapshot(folder).values() if content)
    setup("claude", "--remove", *scope)
    setup("codex", "--remove", *scope)
    assert (folder / ".agents/skills/bhived/SKILL.md").read_text().startswith("---\nname: bhived\n")
    assert (folder / ".mcp.json").exists() == bool(scope)
    setup("--remove", *scope)
    assert snapshot(folder) == before
    assert not list(user.home.glob(".bhived/*"))


@pytest.mark.parametrize(
    ("host", "name", "content", "cause"),
    [
        ("claude", ".claude.json", b'{"a": 1,\n "b": }', "line 2"),
        ("claude", ".claude/settings.json", b"[]", "JSON object"),
        ("claude", ".claude/settings.json", b'{"hooks": {"PostToolUse": {}}}', "`PostToolUse` should be a list"),
        ("cursor", ".cursor/mcp.json", "{}".encode("utf-16"), "UTF-8"),
        ("codex", ".codex/config.toml", b"model = ", "Invalid value"),
        ("codex", ".codex/config.toml", b"mcp_servers = {}", "[mcp_servers.NAME]"),
    ],
)
def test_a_file_that_cannot_be_edited_stops_every_change(setup, user, host, name, content, cause):
    put(user.home / name, "").write_bytes(content)
    before = snapshot(user.home)
    printed = setup(host, code=1)
    assert name in printed
    assert cause in printed
    assert snapshot(user.home) == before


@pytest.mark.parametrize(
    ("text", "advice"), [("{} // Mine.", "the comments"), ('{"disableAllHooks": true}', "disable")]
)
def test_setup_names_what_would_keep_the_hooks_from_running(setup, user, text, advice):
    put(user.home / ".claude/settings.json", text)
    assert f"Take {advice}" in setup("claude")


def test_a_read_only_file_is_left_alone(setup, user):
    put(user.home / ".claude.json", "{}").chmod(0o444)
    assert "read-only" in setup("claude", code=1)
    assert not (user.home / ".claude").exists()


def test_links_stay_links(setup, user):
    settings, servers = (put(user.home / "dotfiles" / name, "{}\n") for name in ("settings.json", "servers.json"))
    (user.home / ".claude").mkdir()
    (user.home / ".claude/settings.json").symlink_to(settings)
    (user.home / ".claude.json").hardlink_to(servers)
    before = snapshot(user.home)
    setup("claude")
    assert "bhived-hook" in settings.read_text()
    assert "mcpServers" in servers.read_text()
    setup("claude", "--remove")
    assert snapshot(user.home) == before


def test_another_server_or_skill_of_our_name_is_kept(setup, user):
    servers = put(user.home / ".claude.json", '{"mcpServers": {"bhived": {"command": "npx", "args": ["bhived"]}}}')
    skill = put(user.home / ".claude/skills/bhived/SKILL.md", "Mine.")
    before = servers.read_text()
    assert setup("claude").count("kept the other") == 2
    setup("claude", "--remove")
    assert (servers.read_text(), skill.read_text()) == (before, "Mine.")


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_setup_from_another_place_replaces_the_old_paths(setup, bhived, user, monkeypatch, host):
    folder = user.home / "Zoë's tools"
    for name in ("bhived", "bhived-hook"):
        put(folder / name, "").chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "argv", [str(folder / "bhived")])
        setup(host)
    hooks = user.home / FILES[host][0]
    [group] = json.loads(hooks.read_text())["hooks"]["UserPromptSubmit"]
    assert shlex.split(group["hooks"][0]["command"])[-2:] == [str(folder / "bhived-hook"), host]

    (folder / "bhived-hook").unlink()
    code, printed = bhived("doctor")
    assert code == 1
    assert f"run `bhived setup {host}` again" in printed
    setup(host)
    assert not any(b"tools/" in content for content, _ in snapshot(user.home).values() if content)
    code, printed = bhived("doctor")
    assert code == 0
    assert ("Trust the hooks" in printed) == (host == "codex")


def test_a_project_names_a_program_that_every_shell_finds_without_its_folder(setup, user):
    linked = user.home / ".local/bin"
    linked.mkdir(parents=True)
    for name in ("bhived", "bhived-hook"):
        (linked / name).symlink_to(BIN / name)
    setup("cursor", "--project", PATH=str(linked))
    [hook] = json.loads((user.project / ".cursor/hooks.json").read_text())["hooks"]["postToolUse"]
    assert hook["command"].endswith("exec bhived-hook cursor")
    assert json.loads((user.project / ".cursor/mcp.json").read_text()) == {
        "mcpServers": {"bhived": {"command": "bhived", "args": ["mcp", "--folder=${workspaceFolder}"]}}
    }


def test_without_a_host_it_finds_those_that_are_installed(setup, user):
    assert "found no coding agent" in setup(code=1)
    (user.home / ".gemini").mkdir()
    (user.home / "elsewhere").mkdir()
    printed = setup(CODEX_HOME=str(user.home / "elsewhere"))
    assert [title in printed for title in ("Gemini CLI", "Codex", "Claude Code")] == [True, True, False]
    assert (user.home / "elsewhere/hooks.json").exists()


def test_a_dry_run_writes_nothing(bhived, user):
    code, printed = bhived("setup", "claude", "--dry-run")
    assert code == 0
    assert "would create ~/.claude/settings.json (hooks)" in printed
    assert not list(user.home.iterdir())


def test_without_a_key_the_commands_reach_the_private_hive_and_a_later_key_does_not(bhived, user):
    assert "sends them nowhere" in bhived("setup", "claude")[1]
    assert bhived("write", "--title", *LESSON.values())[0] == 0
    assert LESSON["title"] in bhived("list")[1]
    assert LESSON["title"] in bhived("export")[1]
    assert DEFAULT_API_URL in bhived("setup", "claude", "--dry-run", BHIVED_API_KEY="a-hosted-key")[1]
    put(user.home / ".bhived/config.json", '{"apiKey": "a-hosted-key"}')
    assert DEFAULT_API_URL in bhived("setup", "claude", "--dry-run")[1]


def test_a_stored_key_is_kept_but_does_not_undo_the_choice_of_a_private_hive(bhived, user, hive):
    stored = json.dumps({"apiKey": hive.key, "apiUrl": hive.url})
    config = put(user.home / ".bhived/config.json", stored)
    assert hive.url in bhived("setup", "claude")[1]
    assert "lessons.db" in bhived("setup", "claude", "--db", "sqlite:///lessons.db")[1]
    assert config.read_text() == stored
    hive.requests.clear()
    bhived("setup", "codex")
    bhived("list")
    assert not hive.requests
    bhived("list", "--url", hive.url)
    assert hive.requests


def test_setup_says_what_the_hosted_service_would_get(bhived):
    printed = bhived("setup", "claude", BHIVED_API_KEY="a-hosted-key")[1]
    assert "Your prompts are sent there" in printed
    assert "public for good" in printed
    assert "a-hosted-key" not in printed
    assert "error lines of failed commands are sent" in bhived("setup", "claude", "--on-failure")[1]


def test_setup_says_when_it_moves_another_host(setup, bhived):
    bhived("setup", "claude", BHIVED_API_KEY="a-hosted-key")
    assert "also apply to Claude Code" in setup("codex")


def test_a_project_keeps_its_hive_when_the_users_setup_is_removed(setup, bhived, hive):
    setup("claude")
    bhived("setup", "claude", "--project")
    setup("claude", "--remove")
    assert hive.url in bhived("setup", "claude", "--project", "--dry-run")[1]


@pytest.mark.parametrize("option", ["--url", "--ur", "--db"])
def test_a_saved_key_does_not_follow_a_commands_own_url(setup, user, hive, option):
    setup("claude")
    done = user.run(BIN / "bhived", "list", f"{option}={hive.url}/elsewhere")
    assert "no API key" in done.stderr
    assert not [request for request in hive.requests if "elsewhere" in request.path]


def test_a_server_without_a_key_is_refused_before_any_change(bhived, user, hive):
    code, printed = bhived("setup", "claude", "--url", hive.url)
    assert code == 1
    assert "no API key" in printed
    assert not list(user.home.iterdir())


def test_a_mistake_in_the_hosts_file_is_named_with_its_line(tmp_path):
    path = put(tmp_path / "spec/hosts.yaml", (ROOT / "spec/hosts.yaml").read_text().replace("flat_hooks", "flat_hoks"))
    with pytest.raises(SpecError, match=r"spec/hosts.yaml:\d+: cursor.flat_hoks"):
        coding_agent_values(YamlFile(path), {}, "1.0")
