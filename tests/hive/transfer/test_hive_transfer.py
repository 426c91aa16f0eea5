import json

import pytest

from bhived_server.errors import StorageError
from bhived_server.lessons import store
from hive_support import ENUM, PRUNE, Agent, bhived

LESSON = {"type": "instruction", "title": "Enums", "text": ENUM}


@pytest.fixture
def export(capsys):
    def run(db_url, *options):
        capsys.readouterr()
        assert bhived("export", "--db", db_url, *options) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


@pytest.fixture
def file(tmp_path):
    def write(*lines):
        path = tmp_path / "lessons.jsonl"
        path.write_text("".join(f"{x if isinstance(x, str) else json.dumps(x)}\n" for x in lines), "utf-8")
        return path

    return write


def test_export_then_import_loses_nothing(db_url, ana, ben, export, file, tmp_path):
    old = ana.add(PRUNE, model="scripted")
    ana.add(PRUNE.replace("24", "25"), supersedes_id=old, query_id=ana.search("docker")["query_id"])
    edited = ana.add("A first draft \u2028 with 漢字.")
    ana.write(ENUM, action="update", supersedes_id=edited)
    ben.write(ENUM)
    ben.add(ENUM, type="mistake")
    ana.archive(ana.restore(ana.archive(ana.add("Wrong advice."))["id"])["id"])
    exported = export(db_url)

    copy = f"sqlite:///{tmp_path / 'copy.db'}"
    assert bhived("import", file(*exported), "--db", copy) == 0
    assert export(copy) == exported
    assert bhived("import", file(*exported), "--db", db_url, "--team", "copy") == 0
    assert export(db_url, "--team", "copy") == exported
    uncounted = {"times_retrieved": None}
    with Agent.embedded(copy) as local:
        for lesson in exported:
            assert local.read(lesson["id"]) | uncounted == ana.read(lesson["id"]) | uncounted
        assert local.search("alembic enum")["team_disputed"] == ana.search("alembic enum")["team_disputed"] != []


def test_an_import_is_exact_and_can_be_repeated(db_url, ana, export, file, capsys):
    path = file(LESSON, LESSON | {"id": "kept", "source": "wiki"}, LESSON | {"title": ""}, LESSON)
    for added in (3, 0):
        assert bhived("import", path, "--db", db_url, "--json") == 0
        assert json.loads(capsys.readouterr().out) == {"added": added, "updated": 0, "unchanged": 4 - added}
    assert (len(export(db_url)), ana.read("kept")["source"]) == (3, "wiki")
    assert ana.write(ENUM)["action_performed"] == "corroborated"


def test_an_old_file_undoes_no_edit(sqlite_url, file, export):
    path = file(LESSON | {"id": "a"})
    bhived("import", path, "--db", sqlite_url)
    with Agent.embedded(sqlite_url) as local:
        local.write(PRUNE, action="update", supersedes_id="a")
    assert bhived("import", path, "--db", sqlite_url) == 0
    assert [lesson["text"] for lesson in export(sqlite_url)] == [PRUNE]


def test_a_file_as_people_save_it(sqlite_url, tmp_path, export):
    path = tmp_path / "windows.jsonl"
    line = json.dumps(
        {"ID": 7, "Type": "Mistake", "Title": "Enums", "text": "a\u2028b", "model": None, "x": 1},
        ensure_ascii=False,
    )
    path.write_bytes(f"\ufeff\r\n {line} \r\n\r\n".encode())
    assert bhived("import", path, "--db", sqlite_url) == 0
    assert [(x["id"], x["type"], x["text"]) for x in export(sqlite_url)] == [("7", "mistake", "a\u2028b")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "JSON"),
        ("[]", "JSON object"),
        ("[" * 100_000, "nests deeper"),
        ({"type": "instruction", "text": "x"}, "title"),
        (LESSON | {"type": "tip"}, "instruction"),
        (LESSON | {"title": "x" * 101}, "100"),
        (LESSON | {"text": " "}, "blank"),
        (LESSON | {"created_at": "yesterday"}, "ISO 8601"),
        (LESSON | {"id": "first", "text": PRUNE}, "same id"),
        (LESSON | {"id": "stored", "text": PRUNE}, "already has a different lesson"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_named_and_nothing_is_imported(sqlite_url, file, export, capsys, line, cause):
    bhived("import", file(LESSON | {"id": "stored"}), "--db", sqlite_url)
    assert bhived("import", file(LESSON | {"id": "first"}, "", line), "--db", sqlite_url) == 1
    message = capsys.readouterr().err
    assert "lessons.jsonl, line 3: " in message
    assert cause in message
    assert [lesson["id"] for lesson in export(sqlite_url)] == ["stored"]


def test_a_failure_while_storing_leaves_nothing(db_url, file, export, monkeypatch):
    def fail(*arguments):
        raise StorageError("the database went away")

    monkeypatch.setattr(store.Store, "find", fail)
    assert bhived("import", file(LESSON), "--db", db_url) == 1
    assert export(db_url) == []


def test_a_folder_of_notes(sqlite_url, tmp_path, export):
    notes = {
        "heading.md": "\ufeff\r\n# Enum values\r\n\r\nAdd them by hand.\r\n",
        "deep/front.MD": "---\ntitle: 'No: sudo'\nType: Mistake\n---\nIt broke the cache.",
        "plain-note.markdown": "```sh\n# not a title\n```",
        "underlined.md": "Ports\n=====\nUse 8710.",
        "empty.md": "\n",
        "other.txt": "Not Markdown.",
        ".obsidian/hidden.md": "Not a note.",
    }
    folder = tmp_path / "notes"
    for name, text in notes.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    assert bhived("import", folder, "--db", sqlite_url) == 0
    assert [(x["source"], x["type"], x["title"], x["text"]) for x in export(sqlite_url)] == [
        ("notes/deep/front.MD", "mistake", "No: sudo", "It broke the cache."),
        ("notes/heading.md", "instruction", "Enum values", "Add them by hand."),
        ("notes/plain-note.markdown", "instruction", "plain note", "```sh\n# not a title\n```"),
        ("notes/underlined.md", "instruction", "Ports", "Use 8710."),
    ]

    (folder / "heading.md").write_text("# Enum values\nUse ALTER TYPE.")
    assert bhived("import", folder, "--db", sqlite_url) == 0
    _, edited, _, _ = export(sqlite_url)
    assert (edited["text"], edited["version_history"][0]["text"]) == ("Use ALTER TYPE.", "Add them by hand.")

    assert bhived("import", folder.rename(tmp_path / "moved"), "--db", sqlite_url) == 0
    assert bhived("import", tmp_path / "moved/deep", "--db", sqlite_url) == 0
    assert len(export(sqlite_url)) == 4


def test_a_long_note_becomes_numbered_lessons(sqlite_url, tmp_path, export):
    sections = [f"## Part {n}\n\n{PRUNE}" for n in range(150)]
    note = tmp_path / "handbook.md"
    note.write_text("\n\n".join(["# Handbook", *sections]))
    assert bhived("import", note, "--db", sqlite_url) == 0
    parts = export(sqlite_url)
    assert [part["title"] for part in parts] == ["Handbook (1/2)", "Handbook (2/2)"]
    assert "\n\n".join(part["text"] for part in parts) == "\n\n".join(sections)

    note.write_text("# Handbook\nMuch shorter now.")
    assert bhived("import", note, "--db", sqlite_url) == 0
    assert [part["status"] for part in export(sqlite_url)] == ["active", "archived"]

    note.write_text("\n\n".join(["# Handbook", *sections]))
    assert bhived("import", note, "--db", sqlite_url) == 0
    assert [(x["status"], x["text"]) for x in export(sqlite_url)] == [("active", x["text"]) for x in parts]


def test_notes_of_the_same_name_in_two_projects_are_both_kept(sqlite_url, tmp_path, export):
    for project in ("web", "api"):
        docs = tmp_path / project / "docs"
        docs.mkdir(parents=True)
        (docs / "README.md").write_text(f"About {project}.")
        assert bhived("import", docs, "--db", sqlite_url) == 0
    assert [lesson["text"] for lesson in export(sqlite_url)] == ["About web.", "About api."]
