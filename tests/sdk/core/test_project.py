import shutil

import pytest

from bhived_project import Project, normalised_remote
from support import git, repository


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/Acme/App.git",
        "https://ci:p@ss-w0rd@github.com/acme/app/",
        "git@github.com:acme/app.git",
        "ssh://git@ssh.github.com:443/acme/app.git",
        "git+https://github.com/acme/app?token=secret",
    ],
)
def test_every_address_of_a_repository_is_one_remote(url):
    assert normalised_remote(url) == "github.com/acme/app"


@pytest.mark.parametrize("url", ["/srv/app.git", "../app", "file:///srv/app", r"C:\code\app"])
def test_a_path_is_no_remote(url):
    assert normalised_remote(url) is None


@pytest.mark.parametrize("remote", [None, "git@example.com:acme/app.git"])
def test_worktrees_clones_and_moves_are_one_project(tmp_path, remote):
    first = repository(tmp_path / "app", remote)
    project_id = Project(first).id
    git(first, "worktree", "add", "-b", "other", tmp_path / "worktree")
    git(tmp_path, "clone", first, "clone")
    assert Project(tmp_path / "worktree").id == Project(tmp_path / "clone").id == project_id
    assert Project(shutil.move(first, tmp_path / "moved")).id == project_id


def test_two_repositories_at_one_path_are_two_projects(tmp_path):
    first = Project(repository(tmp_path / "build")).id
    shutil.rmtree(tmp_path / "build")
    assert first not in Project(repository(tmp_path / "build", message="Another")).ids


def test_a_project_remembers_what_it_was_known_by(tmp_path):
    as_a_folder = Project(tmp_path).id
    git(tmp_path, "init")
    assert Project(tmp_path).id == as_a_folder
    as_a_commit = Project(repository(tmp_path)).id
    git(tmp_path, "remote", "add", "origin", "https://user:secret@example.com/acme/app")
    project = Project(tmp_path / "services/api")
    assert project.fields() == {
        "id": project.id,
        "name": "acme/app",
        "folder": "services/api",
        "earlier_ids": [as_a_commit, as_a_folder],
    }
