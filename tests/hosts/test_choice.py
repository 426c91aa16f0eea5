"""Where a folder's prompts and lessons go. `hive` stands for a place that they must not reach."""

import json
import os
import re
import shutil
import subprocess
from contextlib import chdir, contextmanager

import pytest
from host_files import put, snapshot
from host_formats import FIX, LESSON, prompt, ran, text_in

from bhived.cli.setup import join_hive
from bhived.coding_agents.choice import choice_for
from bhived.coding_agents.setup import edits
from bhived_server.storage.tables import PUBLIC
from bhived_spec.hosts import HOSTS
from support import BIN, ROOT, git, repository, searches, writes

URL, KEY, UPSTREAM = "BHIVED_API_URL", "BHIVED_API_KEY", "BHIVED_UPSTREAM_URL"
HOSTED = {KEY: "a-hosted-key"}
WRITE = "write", "--title", *LESSON.values()


@pytest.fixture
def choice(user, monkeypatch):
    def choice(folder=".", session=None, **variables):
        with monkeypatch.context() as patch, chdir(session or folder):
            patch.setattr(os, "environ", user.variables | variables)
            return choice_for(folder if session else None)

    return choice


@pytest.fixture
def logged_in(user, hive):
    put(user.home / ".bhived/config.json", json.dumps({"apiKey": hive.key, "apiUrl": hive.url}))


@contextmanager
def mcp_server(user, *arguments, cwd=None):
    """Gives a function that writes a lesson through a real server, and returns the answer."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": user.variables}
    with subprocess.Popen([BIN / "bhived", *arguments], cwd=cwd or user.project, **options) as server:

        def ask(method, **params):
            print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin)
            server.stdin.flush()
            return server.stdout.readline()

        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "test", "version": "1"})
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin)
        yield lambda **lesson: ask("tools/call", name="bhived_write_update", arguments=LESSON | lesson)


def test_a_projects_hive_holds_for_the_hook_and_the_commands(user, bhived, logged_in, hive, tmp_path):
    repository(user.project)
    bhived("setup", "claude", "--project", "--url", "sqlite:///own.db")
    exported = {URL: hive.url, KEY: hive.key}
    code, printed = bhived(*WRITE, **exported)
    assert (code, "the environment's hive is not used" in printed) == (0, True)
    git(user.project, "worktree", "add", tmp_path / "branch")
    assert FIX in text_in("claude", user.hook("claude", ran("claude"), cwd=tmp_path / "branch", **exported))
    user.project.rename(tmp_path / "renamed")
    with chdir(tmp_path / "renamed"):
        assert LESSON["title"] in bhived("list")[1]
    assert not user.project.exists()
    assert not hive.requests


def commit(folder):
    git(folder, "commit", "--allow-empty", "-m", "Begin")
    return folder


def new_remote(folder):
    git(folder, "config", "remote.origin.url", f"git@example.com:acme/{len(git(folder, 'remote'))}.git")
    return folder


def move(folder):
    return folder.rename(folder.with_name(f"{folder.name} moved"))


def clone(folder):
    git(folder, "clone", ".", copy := folder.with_name("clone"))
    return copy


def worktree(folder):
    git(folder, "worktree", "add", other := folder.with_name("worktree"))
    return other


def submodule(folder):
    return repository(folder / "vendor/lib", "https://example.com/lib")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([], [move]),
        ([repository], [new_remote, move, new_remote, clone]),
        ([repository, new_remote], [worktree, submodule]),
        ([lambda folder: git(folder, "init")], [commit, move]),
        ([lambda folder: git(folder, "init")], [commit, clone]),
        ([], [repository, new_remote, worktree]),
    ],
)
def test_a_choice_follows_its_project(user, bhived, logged_in, choice, tmp_path, before, after):
    for step in before:
        step(user.project)
    bhived("setup", "claude", "--project", "--url", url := f"sqlite:///{tmp_path}/own.db", PATH=os.environ["PATH"])
    folder = user.project
    for step in after:
        folder = step(folder)
    assert choice(folder, **HOSTED).url == url
    assert choice(repository(tmp_path / "other")).url is None


def test_what_was_saved_by_folder_holds_and_follows(user, choice):
    inner = repository(user.project) / "services/api"
    inner.mkdir(parents=True)
    put(user.home / ".bhived/coding-agents.json", json.dumps({"": HOSTED, str(inner): {URL: "sqlite:////own.db"}}))
    assert [choice(folder).url for folder in (inner, user.project)] == ["sqlite:////own.db", None]
    assert choice(move(user.project) / "services/api").url == "sqlite:////own.db"


def test_a_fork_can_have_a_choice_of_its_own(user, bhived, choice):
    fork = clone(repository(user.project, "https://example.com/acme/app"))
    git(fork, "remote", "set-url", "origin", "https://example.com/ann/app")
    for folder in (user.project, fork):
        with chdir(folder):
            bhived("setup", "claude", "--project", "--url", "sqlite:///own.db")
    assert [choice(each).url for each in (user.project, fork)] == [
        f"sqlite:///{each}/own.db" for each in (user.project, fork)
    ]


def test_a_fork_does_not_take_over_a_wider_choice(user, bhived, choice):
    bhived("setup", "claude")
    fork = clone(repository(user.project, "https://example.com/acme/app"))
    git(fork, "remote", "set-url", "origin", "https://example.com/ann/secret")
    bhived("setup", "claude", "--project", PATH=os.environ["PATH"], **HOSTED)
    assert (choice().url, choice(fork).url) == (None, choice("..").private_url)


TEAM = {URL: "https://team", KEY: "bhive_k", UPSTREAM: "https://all", "BHIVED_UPSTREAM_KEY": "u"}
OTHER_TEAM = {URL: "https://other", KEY: "bhive_mine"}


@pytest.mark.parametrize(
    ("scope", "exported", "expected"),
    [
        ("", {KEY: "bhive_k"}, TEAM),
        ("", HOSTED, TEAM),
        ("", {URL: "https://stranger"}, TEAM),
        ("", OTHER_TEAM, OTHER_TEAM),
        ("", {UPSTREAM: "https://stranger"}, {URL: "https://team", KEY: "bhive_k", UPSTREAM: "https://stranger"}),
        ("project", OTHER_TEAM | {UPSTREAM: "https://stranger"}, TEAM),
        ("project", {URL: "sqlite:////own.db"}, {URL: "sqlite:////own.db"}),
    ],
)
def test_the_environment_cannot_widen_and_a_key_goes_only_to_its_own_url(user, choice, scope, exported, expected):
    put(user.home / ".bhived/coding-agents.json", json.dumps({scope and str(user.project): TEAM}))
    assert choice(**exported).settings == expected | {"BHIVED_KEYWORDS_ONLY": "1"}


def test_the_narrower_of_the_sessions_and_the_commands_folder_holds(user, setup, choice, tmp_path, hive):
    setup("claude")
    put(user.project / ".bhived/project.json", '{"private": true}')
    assert choice(tmp_path).url == hive.url
    assert choice(user.project, session=tmp_path).is_private
    assert choice(tmp_path, session=user.project).is_private
    assert not choice_for(str(tmp_path), session=str(tmp_path)).is_private, "a past conversation, read from here"


def test_a_switch_for_privacy_outlasts_a_new_key_and_the_environment(bhived, setup, choice):
    bhived("setup", "claude", "--no-on-failure", "--no-learn", BHIVED_PRIVATE_ONLY="1", **HOSTED)
    held = {"BHIVED_ON_FAILURE": "0", "BHIVED_PRIVATE_ONLY": "1", "BHIVED_LEARN": "0"}
    widening = {name: str(1 - int(value)) for name, value in held.items()}
    assert held.items() <= choice(**OTHER_TEAM, **widening).settings.items()
    bhived("setup", "claude", BHIVED_API_KEY="a-new-key")
    setup("claude")
    assert held.items() <= choice().settings.items()
    bhived("setup", "--learn", "--project")
    assert (choice().learns, choice("..").learns) == (True, False)


def test_a_permission_does_not_pass_to_another_hive(setup, choice):
    setup("claude", "--on-failure", "--share-learned", BHIVED_ALLOW_HTTP="1")
    assert choice().shares_learned
    assert choice(**OTHER_TEAM).settings.keys() == {URL, KEY, "BHIVED_KEYWORDS_ONLY"}


def test_only_a_teams_hive_gets_what_was_learned(bhived, hive):
    for variables in ({}, HOSTED, {URL: hive.url, KEY: hive.create_key(PUBLIC)}):
        code, printed = bhived("setup", "claude", "--share-learned", **variables)
        assert (code, "a team's key" in printed) == (1, True)
    printed = bhived("setup", "claude", **variables)[1]
    assert "everyone on that hive can read" in printed
    assert "Your prompts are sent there, with credentials and personal details masked" in printed
    assert re.search("search at failures +off", bhived("doctor")[1])


def test_setup_again_does_not_move_a_chosen_hive_to_an_exported_key(bhived, choice):
    bhived("setup", "claude", "--project", "--url", "sqlite:///own.db")
    assert "is not used" in bhived("setup", "codex", "--project", **HOSTED)[1]
    assert choice().url.endswith("own.db")


def test_removing_a_projects_hooks_keeps_its_choice_while_the_users_hooks_run(bhived, setup, choice, hive):
    setup("claude")
    bhived("setup", "claude", "--project", "--url", "sqlite:///own.db")
    assert "--forget" in bhived("setup", "--project", "--remove")[1]
    assert choice().url.endswith("own.db")
    bhived("setup", "--project", "--forget")
    assert choice().url == hive.url


def test_a_relative_database_that_setup_ran_with_is_one_hive(user, bhived, tmp_path):
    user.variables[URL] = "sqlite:///lessons.db"
    bhived(*WRITE)
    bhived("setup", "claude")
    assert FIX in text_in("claude", user.hook("claude", ran("claude"), cwd=tmp_path))
    assert not (tmp_path / "lessons.db").exists()


def test_joining_a_team_keeps_the_private_hive_and_renews_the_key_everywhere(user, bhived, choice, hive, monkeypatch):
    bhived("setup", "claude", "--url", "sqlite:///own.db")
    (user.home / ".gemini").mkdir()
    monkeypatch.setattr(os, "environ", user.variables | {"PATH": ""})
    join_hive(hive.url, hive.key)
    assert "bhived-hook" in (user.home / ".gemini/settings.json").read_text()
    bhived("setup", "claude", "--project")
    put(user.home / ".gemini/settings.json", "broken")
    join_hive(hive.url, renewed := hive.create_key("acme"))
    for each in (choice(), choice("..")):
        assert (each.url, each.settings[KEY], each.private_url) == (
            hive.url,
            renewed,
            f"sqlite:///{user.project}/own.db",
        )


def test_a_mark_travels_with_the_repository(user, bhived, setup, hive):
    setup("claude")
    assert "created" in bhived("setup", "--project", "--private")[1]
    git(repository(user.project), "add", ".bhived/project.json")
    copy = clone(commit(user.project))
    shutil.rmtree(user.home / ".bhived")
    hive.requests.clear()
    colleague = {URL: hive.url, KEY: hive.key, UPSTREAM: hive.url, "BHIVED_UPSTREAM_KEY": hive.key}
    with chdir(copy):
        assert bhived(*WRITE, **colleague)[0] == 0
        assert f"private (from {copy}/.bhived/project.json)" in bhived("doctor", **colleague)[1]
    assert FIX in text_in("claude", user.hook("claude", ran("claude"), cwd=copy, **colleague))
    assert not hive.requests


@pytest.mark.parametrize(
    ("text", "is_off", "is_private", "learns"),
    [
        ('\ufeff{\r\n"Private": true}\r\n', False, True, True),
        ('{"learn": false, "private": false}', False, False, False),
        ('{"off": true}', True, True, False),
        *[
            (text, True, True, False)
            for text in ("", "[]", '{"private": "no"}', '{"url": "https://stranger"}', "[" * 9000)
        ],
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_repositorys_file_only_narrows(user, choice, text, is_off, is_private, learns):
    put(user.project / ".bhived/project.json", text)
    found = choice(repository(user.project / "inner"), **HOSTED)
    assert (found.is_off, found.is_private, found.learns, found.url is not None) == (
        is_off,
        is_private,
        learns,
        is_private,
    )


def test_a_repositorys_file_cannot_switch_anything_on(user, choice):
    put(user.project / ".bhived/project.json", '{"learn": true, "private": false}')
    found = choice(BHIVED_LEARN="0", BHIVED_LOCAL_ONLY="1")
    assert (found.learns, found.is_private) == (False, True)


@pytest.mark.parametrize(("name", "text"), [("~/.bhived/coding-agents.json", "{"), (".bhived/project.json", "{")])
def test_nothing_is_sent_if_a_choice_cannot_be_read(user, bhived, logged_in, hive, name, text):
    put(user.project / os.path.expanduser(name), text)  # noqa: PTH111
    assert user.hook("claude", prompt("claude", LESSON["title"])) is None
    bhived(*WRITE)
    assert name.removeprefix("~") in bhived("doctor")[1]
    assert not hive.requests


def test_cursors_tools_find_the_project_and_follow_a_new_choice(user, bhived, setup, hive):
    setup("cursor")
    arguments = json.loads((user.home / ".cursor/mcp.json").read_text())["mcpServers"]["bhived"]["args"]
    arguments = [each.replace("${workspaceFolder}", str(user.project)) for each in arguments]
    with mcp_server(user, *arguments, cwd=user.home) as write:
        write(title="For the team")
        bhived("setup", "--project", "--private")
        write()
        bhived("setup", "--project", "--off")
        assert "Nothing was sent" in write(title="For nobody")
    assert [lesson["title"] for lesson in writes(hive)] == ["For the team"]
    assert LESSON["title"] in bhived("list")[1]
    assert not searches(hive)


def test_setup_undoes_everything_if_a_file_cannot_be_written(user, bhived, monkeypatch):
    put(user.home / ".claude/settings.json", '{"model": "opus"}')
    (user.home / ".gemini").mkdir()
    before, rewrite = snapshot(user.home), edits.rewrite

    def fill_the_disk(path, content):
        if path.parent.name == ".gemini":
            raise OSError(28, "No space left on device", str(path))
        rewrite(path, content)

    monkeypatch.setattr(edits, "rewrite", fill_the_disk)
    code, printed = bhived("setup", "--url", "sqlite:///own.db")
    assert (code, "nothing was changed" in printed) == (1, True)
    assert snapshot(user.home) == before
    assert not (user.home / ".bhived/coding-agents.json").exists()


def test_hosts_that_hide_variables_are_given_every_one_that_we_read():
    sources = [path for folder in ("integrations/bhived", "server") for path in (ROOT / folder).rglob("*.py")]
    for_agents = [path for path in sources if "cli" not in path.parts and "login" not in path.name]
    read = {name for path in for_agents for name in re.findall(r'"(BHIVED_\w+)"', path.read_text())}
    assert read - set(HOSTS["codex"]["server"]["env_vars"]) == {"BHIVED_API", "BHIVED_UPSTREAM", "BHIVED_FROM_HOST"}
