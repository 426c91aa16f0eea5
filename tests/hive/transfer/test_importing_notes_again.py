"""Notes change, move and go, and their lessons follow without doubles."""

import json
import shutil
import uuid

import pytest

from hive_support import Agent, bhived

DISK = "## The disk of the builder is full\nRun docker system prune."
PORT = "## The port of the database is taken\nUse port 5432."


@pytest.fixture
def notes(tmp_path):
    folder = tmp_path / "notes"
    (folder / "ops").mkdir(parents=True)
    (folder / "deploy.md").write_text("# Deploying\nRun make deploy.")
    (folder / "ops/faq.md").write_text(f"# FAQ\n{DISK}\n{PORT}")
    return folder


@pytest.fixture
def load(sqlite_url, export):
    """Imports a path, and returns the texts of the active lessons."""

    def run(path, *options):
        assert bhived("import", path, "--db", sqlite_url, *options) == 0
        return sorted(lesson["text"] for lesson in export(sqlite_url) if lesson["status"] == "active")

    return run


@pytest.fixture
def local(sqlite_url, stack):
    return lambda: stack.enter_context(Agent.embedded(sqlite_url))


@pytest.mark.parametrize(
    "move", [lambda old, new: old, shutil.move, shutil.copytree], ids=["stays", "renamed", "copied"]
)
def test_an_edited_note_updates_its_lesson_wherever_the_folder_is(notes, tmp_path, load, export, sqlite_url, move):
    load(notes)
    folder = move(notes, tmp_path / "elsewhere")
    (folder / "deploy.md").write_text("# Deploying\nPush a tag, and CI does the rest.")
    assert load(folder) == ["Push a tag, and CI does the rest.", "Run docker system prune.", "Use port 5432."]
    assert export(sqlite_url)[0]["version_history"][0]["text"] == "Run make deploy."

    (folder / "deploy.md").unlink()
    assert len(load(folder)) == 3
    assert load(folder, "--prune") == ["Run docker system prune.", "Use port 5432."]


def test_a_part_of_the_folder_a_renamed_file_and_an_old_checkout_add_nothing(notes, tmp_path, load):
    old = shutil.copytree(notes, tmp_path / "old")
    load(notes)
    (notes / "ops/faq.md").write_text(f"# FAQ\n{DISK}\n{PORT.replace('5432', '6432')}")
    current = load(notes / "ops", "--prune")
    (notes / "deploy.md").rename(notes / "release.md")
    assert (
        load(notes, "--prune")
        == load(old)
        == current
        == ["Run docker system prune.", "Run make deploy.", "Use port 6432."]
    )


def test_a_section_that_is_removed_is_archived_until_it_returns(notes, load, export, sqlite_url):
    everything = load(notes)
    (notes / "ops/faq.md").write_text(f"# FAQ\n{PORT}")
    assert load(notes) == ["Run make deploy.", "Use port 5432."]
    (notes / "ops/faq.md").write_text(f"# FAQ\n{PORT}\n{DISK.replace('builder', 'runner')}")
    assert load(notes) == everything
    assert len(export(sqlite_url)) == 3


def test_an_unchanged_note_undoes_no_edit_and_no_archiving(notes, load, local, export, sqlite_url, capsys):
    load(notes)
    deploy, disk, _ = (lesson["id"] for lesson in export(sqlite_url))
    local().write("Run make ship.", action="update", supersedes_id=deploy)
    local().archive(disk)
    assert bhived("import", notes, "--db", sqlite_url) == 0
    assert "stays archived" in capsys.readouterr().err
    assert load(notes) == ["Run make ship.", "Use port 5432."]


def test_notes_of_the_same_name_in_two_projects_are_both_kept(tmp_path, load):
    for project, command in (("web", "npm"), ("api", "make")):
        (docs := tmp_path / project / "docs").mkdir(parents=True)
        (docs / "README.md").write_text(f"# Setup\nRun {command} install.")
        texts = load(docs, "--prune")
    assert texts == ["Run make install.", "Run npm install."]


@pytest.mark.parametrize("keeps_checkout", [True, False])
def test_two_projects_from_one_template_do_not_overwrite_each_other(tmp_path, load, keeps_checkout):
    for project in ("web", "api"):
        (docs := tmp_path / project / "docs").mkdir(parents=True)
        port = f"and then open the service in a browser, as {project}" if keeps_checkout else project
        (docs / "README.md").write_text(f"# Setup\nRun {port}.")
        (docs / f"{project}.md").write_text(f"# About {project}\n{project}")
        texts = load(docs, "--prune")
        if not keeps_checkout:
            shutil.rmtree(docs)
    assert len(texts) == 4


def import_as_format_1_did(notes, load, **changes):
    """Each note whole, with an id made from its path, and with no record of its origin."""
    lines = []
    for name in ("deploy.md", "ops/faq.md"):
        heading, _, text = (notes / name).read_text().partition("\n")
        lesson = {"type": "instruction", "title": heading[2:], "text": text, "source": f"notes/{name}"}
        lines.append(json.dumps(lesson | changes | {"id": str(uuid.uuid5(uuid.NAMESPACE_OID, f"{notes / name}\0001"))}))
    (export := notes.parent / "export.jsonl").write_text("\n".join(lines))
    load(export)


@pytest.mark.parametrize("name", ["notes", "renamed"])
def test_notes_that_were_imported_whole_do_not_double(notes, load, name):
    import_as_format_1_did(notes, load)
    folder = notes.rename(notes.with_name(name))
    assert load(folder) == load(folder) == ["Run docker system prune.", "Run make deploy.", "Use port 5432."]


def test_a_whole_note_that_was_archived_does_not_return_in_pieces(notes, load):
    import_as_format_1_did(notes, load, status="archived")
    assert load(notes) == []
