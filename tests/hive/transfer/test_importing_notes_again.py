"""Notes change, move and go. Their lessons follow, and nothing that a person did in the hive is undone."""

import json
import shutil

import pytest

DISK = "## The disk of the builder is full\nRun docker system prune."
PORT = "## The port of the database is taken\nUse port 5432."
FAQ = f"# FAQ\n{DISK}\n{PORT}"
ALL = ["Run docker system prune.", "Run make deploy.", "Use port 5432."]


@pytest.fixture
def notes(write):
    write("notes/ops/faq.md", FAQ)
    return write("notes/deploy.md", "# Deploying\nRun make deploy.").parent


@pytest.fixture
def ids(notes, load, export, sqlite_url):
    """Of the imported lessons on deploying, the disk and the port."""
    load(notes)
    return [lesson["id"] for lesson in export(sqlite_url)]


def correct(local, lesson_id, **fields):
    local.patch(f"/v1/memories/{lesson_id}", json=fields).raise_for_status()


def test_an_edited_note_updates_its_lesson_and_a_deleted_one_is_pruned(notes, ids, load, local):
    (notes / "deploy.md").write_text("# Releasing\nPush a tag.")
    assert load(notes) == ["Push a tag.", "Run docker system prune.", "Use port 5432."]
    assert local.read(ids[0])["version_history"][0]["text"] == "Run make deploy."
    (notes / "deploy.md").unlink()
    assert len(load(notes)) == len(load(notes / "ops", "--prune")) == 3
    assert load(notes, "--prune") == ["Run docker system prune.", "Use port 5432."]


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize("one_by_one", [False, True])
def test_notes_of_the_same_name_are_kept_apart(tmp_path, write, load, repository, local, in_git, one_by_one):
    if in_git:
        repository(tmp_path, "app")
    for place, advice in [("production", "Page the lead."), ("staging", "Just drop it."), ("test", "Just drop it.")]:
        files = [write(f"runbooks/{place}/{name}.md", f"# {name} is full\n{advice}") for name in ("db", "queue")]
        for path in files if one_by_one else [files[0].parent]:
            texts = load(path, "--prune")
    assert texts == ["Just drop it."] * 4 + ["Page the lead."] * 2
    hits = local.post("/v2/query", json={"query": "db is full: page the lead"}).json()["team_recommendations"]
    assert hits[0]["folder"].endswith("production")


@pytest.mark.parametrize("by_name", [False, True])
def test_two_repositories_from_one_path_are_both_kept(tmp_path, write, load, repository, by_name):
    for name, advice in [("web", "Run npm ci."), ("api", "Run make."), ("web", "Run pnpm install.")]:
        docs = write("build/docs/README.md", f"# Setup\n{advice}").parent
        if not by_name:
            repository(docs.parent, name)
        texts = load(docs, "--prune", *["--source", name] * by_name)
        shutil.rmtree(docs.parent)
    assert texts == ["Run make.", "Run pnpm install."]


def test_a_clone_is_the_same_project_and_lessons_know_their_place(notes, tmp_path, load, repository, local, ids):
    repository(notes, "app")  # The folder was imported before it became a repository.
    assert load(notes) == ALL
    clone = shutil.copytree(notes, tmp_path / "clone")
    (clone / "ops/faq.md").write_text(FAQ.replace("5432", "6432"))
    assert load(clone / "ops") == [*ALL[:2], "Use port 6432."]
    assert [local.read(ids[2])[name] for name in ("project_name", "folder")] == ["acme/app", "ops"]


def test_public_lessons_name_no_project(notes, repository, report, export, sqlite_url):
    report(repository(notes, "app"), "--public")
    assert [lesson.get("project_name") for lesson in export(sqlite_url, "--public")] == [None] * 3


def test_a_note_has_moved_only_if_it_is_gone_and_the_same(notes, tmp_path, ids, report, load):
    (notes / "deploy.md").rename(notes / "release.md")
    assert report(notes, "--prune") == {"added": 0, "updated": 0, "unchanged": 3}
    moved = notes.rename(tmp_path / "moved")
    (moved / "release.md").write_text("# Deploying to staging\nRun make deploy.")
    done = report(moved, "--prune")
    assert (done["added"], done["unchanged"]) == (1, 2)
    assert "notes/release.md is gone" in done["remarks"][0]
    notes.mkdir()
    assert load(notes, "--prune") == ALL


def test_a_section_that_is_removed_is_archived_until_it_returns(notes, ids, load, export, sqlite_url):
    (notes / "ops/faq.md").write_text(f"# FAQ\n{PORT}")
    assert load(notes) == ALL[1:]
    (notes / "ops/faq.md").write_text(f"# FAQ\n{PORT}\n{DISK.replace('builder', 'runner')}")
    assert load(notes) == ALL
    assert len(export(sqlite_url)) == 3


def test_a_new_tag_undoes_no_archiving_no_correction_and_no_vote(notes, ids, report, load, local):
    deploy, disk, port = ids
    local.post(f"/v1/memories/{deploy}/feedback", json={"verdict": "worked"}).raise_for_status()
    local.archive(disk)
    correct(local, port, text="Use port 6432.")
    for note in notes.rglob("*.md"):
        note.write_text(f"---\ntags: [ops]\n---\n{note.read_text()}")
    done = report(notes)
    assert (done["updated"], done.get("conflicts")) == (1, None)
    assert "stays archived" in done["remarks"][0]
    assert load(notes) == ["Run make deploy.\n\ntags: ops", "Use port 6432."]
    assert local.read(deploy)["corroboration_count"] == 1


def test_a_corrected_section_still_gets_a_new_heading_above_it(notes, ids, load, local):
    correct(local, ids[2], text="Use port 6432.")
    (notes / "ops/faq.md").write_text(FAQ.replace("FAQ", "Staging only"))
    assert "Use port 6432." in load(notes)
    assert local.read(ids[2])["title"].startswith("Staging only: ")


@pytest.mark.parametrize(
    ("done", "act"),
    [
        ("edited", lambda local, lesson: correct(local, lesson, text="Use port 6432.")),
        ("edited", lambda local, lesson: correct(local, lesson, type="mistake")),
        ("archived", lambda local, lesson: local.archive(lesson)),
        ("replaced", lambda local, lesson: local.add("Use a socket.", supersedes_id=lesson)),
    ],
)
def test_a_change_on_both_sides_is_a_conflict_until_it_is_settled(notes, ids, report, load, local, done, act):
    act(local, ids[2])
    before = local.read(ids[2])
    (notes / "ops/faq.md").write_text(FAQ.replace("5432", "7432"))
    for _ in range(2):
        (conflict,) = report(notes)["conflicts"]
        assert (conflict["id"], conflict["cause"].split()[2]) == (ids[2], done)
    assert local.read(ids[2]) == before
    assert ("Use port 7432." in load(notes, "--overwrite")) == (done != "replaced")


def test_a_conflict_ends_when_the_file_takes_the_correction_over(notes, ids, report, load, local):
    correct(local, ids[2], text="Use port 6432.")
    (notes / "ops/faq.md").write_text(f"# FAQ\n{DISK}")
    assert "no longer has it" in report(notes)["conflicts"][0]["cause"]
    for port in ("6432", "7432"):
        (notes / "ops/faq.md").write_text(FAQ.replace("5432", port))
        assert "conflicts" not in report(notes)
    assert "Use port 7432." in load(notes)


def test_archived_text_does_not_return_under_another_heading(notes, ids, report, load, local):
    local.archive(ids[1])
    (notes / "ops/faq.md").write_text(f"# FAQ\n## No room\nRun docker system prune.\nThen retry.\n{PORT}")
    assert [each["id"] for each in report(notes)["conflicts"]] == [ids[1]]
    assert load(notes) == ALL[1:]


def test_a_copy_made_by_export_goes_on_following_the_notes(notes, ids, load, local, export, sqlite_url, write):
    correct(local, ids[2], text="Use port 6432.")
    lines = write("all.jsonl", "\n".join(map(json.dumps, export(sqlite_url))))
    load(lines, db=(copy := f"sqlite:///{lines}.db"))
    assert export(copy) == export(sqlite_url)
    (notes / "deploy.md").write_text("# Deploying\nPush a tag.")
    assert load(notes, db=copy) == ["Push a tag.", "Run docker system prune.", "Use port 6432."]
