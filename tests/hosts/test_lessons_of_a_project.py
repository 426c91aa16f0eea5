"""Lessons know their project, travel with its repository, and are read together with the private and the team's."""

import json
import re
import shutil

import pytest
from host_files import put
from host_formats import COMMAND, ERROR, FIX, LESSON, TRACEBACK, ran, text_in
from model_mock import ModelMock
from test_real_hosts import converse

import bhived
from bhived.recall import Recall, ToolResult
from bhived_server import faults
from support import BIN, git, github_token, repository, searches

FILE = f"# {LESSON['title']}\n\n{LESSON['text']}\n"


def write(user, text=LESSON["text"], *options, **where):
    return json.loads(user.bhived("write", "--title", LESSON["title"], text, "--json", *options, **where))["memory_id"]


def reply(user, folder, sessions=iter(range(10**6)), **variables):  # noqa: B008
    return user.hook("claude", ran("claude", session=str(next(sessions)), cwd=str(folder)), cwd=folder, **variables)


def told(user, folder, **variables):
    return text_in("claude", reply(user, folder, **variables))


def test_a_shared_lesson_reaches_a_teammate_who_has_only_cloned(user, tmp_path):
    repository(user.project, "git@example.com:acme/shop.git")
    user.bhived("setup", "claude")
    lesson_id = write(user, f"{LESSON['text']} Ask ops.lead@acme-widgets.io.")
    assert "Replaced with placeholders" in user.bhived("share", lesson_id)
    git(user.project, "add", ".bhived")
    git(user.project, "commit", "-m", "Share a lesson")
    assert told(user, user.project).count(FIX) == 1, "the private copy is not shown beside the shared one"

    teammate = type(user)(tmp_path / "another home", tmp_path / "clone")
    teammate.home.mkdir()
    git(tmp_path, "clone", user.project, teammate.project)
    try:
        with ModelMock([COMMAND]) as model:
            converse(teammate, "claude", model, lambda: teammate.bhived("setup", "claude"))
    finally:
        shutil.rmtree(teammate.home / ".bhived/helpers", ignore_errors=True)
    assert re.search(rf"\[repository\] .*{FIX}.*<email>", model.text_of(1), re.S)


def test_share_refuses_a_credential_a_link_and_a_withdrawn_lesson(user, hive, tmp_path):
    settings = {"BHIVED_API_URL": hive.url, "BHIVED_API_KEY": hive.key}
    repository(user.project)

    def refusal(lesson_id):
        done = user.run(BIN / "bhived", "share", lesson_id, **settings)
        assert done.returncode
        return done.stderr

    assert "credential" in refusal(hive.add("Token", f"Use {github_token()}."))
    user.bhived("archive", archived := hive.add("Old", "Old advice."), **settings)
    assert "archived" in refusal(archived)
    (user.project / ".bhived").symlink_to(tmp_path)
    assert "link" in refusal(hive.add("Good", "Good advice."))
    assert list(tmp_path.rglob("*.md")) == []


def test_lessons_follow_edits_and_branches_and_worktrees_stay_apart(user, tmp_path):
    main, other = repository(user.project), tmp_path / "other"
    git(main, "worktree", "add", "-b", "other", other)
    put(main / ".bhived/lessons/frob.md", FILE)
    put(other / ".bhived/lessons/frob.md", FILE.replace("python-frob", "frob2"))
    assert "python-frob" in told(user, main)
    assert "frob2" in told(user, other)
    put(main / ".bhived/lessons/frob.md", FILE.replace("python-frob", "python-brof"))
    assert "python-brof" in told(user, main)
    shutil.rmtree(user.home / ".bhived/repositories")
    (user.home / ".bhived/repositories").mkdir()
    assert "python-brof" in told(user, main)
    (main / ".bhived/lessons/frob.md").unlink()
    assert told(user, main) == ""


def test_another_projects_lesson_names_it_unless_it_holds_only_there(user, tmp_path):
    shop, blog = repository(user.project, "git@example.com:acme/shop"), repository(tmp_path / "blog")
    user.bhived("setup", "claude")
    write(user)
    write(user, f"{ERROR}\nRun make db-reset, which drops the tables.", "--only-here")
    assert "db-reset" in told(user, shop)
    assert "from project" not in told(user, shop)
    assert "from project acme/shop" in (elsewhere := told(user, blog))
    assert "db-reset" not in elsewhere
    listed = [json.loads(user.bhived("list", "--json", "--project", name, cwd=blog)) for name in ("acme/shop", ".")]
    assert [page["total"] for page in listed] == [2, 0]


def test_in_a_monorepo_a_service_gets_its_own_lesson_first(user):
    repository(user.project)
    user.bhived("setup", "claude")
    services = ["api", "web", "worker", "billing", "search"]
    for name in services:
        (folder := user.project / "services" / name).mkdir(parents=True)
        write(user, f"{ERROR}\nRun make deps-{name}.", cwd=folder)
    for name in services:
        assert re.search(r"make deps-(\w+)", told(user, user.project / "services" / name))[1] == name


def test_all_sources_come_in_one_block_and_one_that_is_down_silences_no_other(user, hive):
    repository(user.project)
    user.bhived("setup", "claude")
    private_id = write(user, f"{ERROR}\nMy own way.")
    put(user.project / ".bhived/lessons/frob.md", FILE)
    hive.add(LESSON["title"], f"{ERROR}\nThe team's way.")
    user.bhived("setup", "claude", BHIVED_API_URL=hive.url, BHIVED_API_KEY=hive.key)

    answer = reply(user, user.project)
    assert re.findall(r"\d\. \[(\w+)\]", text_in("claude", answer)) == ["repository", "private", "team"]
    assert f"bhived: showed the agent {LESSON['title']} ({private_id})" in answer["systemMessage"].splitlines()
    assert "My own way." in user.bhived("show", private_id)

    hive.always(faults.respond(503))
    assert re.findall(r"\d\. \[(\w+)\]", told(user, user.project)) == ["repository", "private"]
    assert "My own way." in user.bhived("query", ERROR)
    hive.recover()
    assert "Lesson created" in user.bhived("share", private_id, "--to", "team")
    assert hive.lessons()[-1]["project_name"] == user.project.name


@pytest.mark.parametrize("is_shared", [False, True])
def test_what_is_learned_reaches_the_team_only_by_choice(user, hive, is_shared):
    user.bhived("setup", "claude", *["--share-learned"] * is_shared, BHIVED_API_URL=hive.url, BHIVED_API_KEY=hive.key)
    for step in (
        (COMMAND, TRACEBACK, 1),
        ("pip install python-frob", "", 0),
        (COMMAND, "", 0),
        (COMMAND, TRACEBACK, 1),
    ):
        user.hook("claude", ran("claude", *step, session="first"))
    answer = reply(user, user.project)
    assert "pip install python-frob" in text_in("claude", answer)
    assert answer["systemMessage"].startswith("bhived: learned Error")
    assert ("pip install" in str([request.json for request in hive.requests])) == is_shared
    assert len(hive.lessons()) == is_shared


def test_a_framework_reads_the_repository_and_obeys_its_marks(tmp_path, configured, monkeypatch):
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    put(repository(tmp_path) / ".bhived/lessons/frob.md", FILE)
    hosted = Recall(api_key=configured.create_key(hosted=True), project=tmp_path)
    assert FIX in hosted.block_for(results=[ToolResult(TRACEBACK, COMMAND, 1)])
    assert searches(configured) == []
    put(tmp_path / ".bhived/project.json", '{"private": true}')
    with pytest.raises(bhived.ConfigurationError, match="keeps this project on this machine"):
        Recall(project=tmp_path)
