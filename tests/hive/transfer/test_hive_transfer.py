import json

import pytest

from bhived_server.errors import StorageError
from bhived_server.lessons import history
from hive_support import ENUM, PRUNE, Agent, bhived, follow

LESSON = {"type": "instruction", "title": "Enums", "text": ENUM}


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
    project = {"id": "3f2a1b9c0d4e5f60", "name": "acme/app", "folder": "api"}
    placed = ana.add("DB_PASSWORD=q7Xk2mVb9RtL <p>", project=project, only_here=True, failures=[{"lines": ["boom"]}])
    outcome = {"outcome": "worked", "conversation": "a", "project": project}
    ben.post(f"/v1/memories/{placed}/outcomes", json=outcome).raise_for_status()
    ben.add(ENUM, type="mistake")
    ana.archive(ana.restore(ana.archive(ana.add("Wrong advice."))["id"])["id"])
    exported = export(db_url)

    copy = f"sqlite:///{tmp_path / 'copy.db'}"
    assert bhived("import", file(*exported), "--db", copy) == 0
    assert export(copy) == exported
    assert bhived("import", file(*exported), "--db", db_url, "--team", "copy") == 0
    assert export(db_url, "--team", "copy") == exported
    assert any(lesson.keys() >= {"project", "folder", "only_here", "failures", "outcomes"} for lesson in exported)
    uncounted = {"times_retrieved": None}
    with Agent.embedded(copy) as local:
        for lesson in exported:
            assert local.read(lesson["id"]) | uncounted == ana.read(lesson["id"]) | uncounted
    assert [vote["verdict"] for lesson in exported for vote in lesson.get("votes", ())] == ["wrong"]


def test_an_import_is_exact_and_can_be_repeated(db_url, ana, export, file, capsys):
    path = file(LESSON, LESSON | {"id": "kept", "source": "wiki"}, LESSON | {"title": ""}, LESSON)
    for added in (3, 0):
        assert bhived("import", path, "--db", db_url, "--json") == 0
        assert json.loads(capsys.readouterr().out) == {"added": added, "updated": 0, "unchanged": 4 - added}
    assert (len(export(db_url)), ana.read("kept")["source"]) == (3, "wiki")
    assert ana.write(ENUM, title="Enums")["action_performed"] == "corroborated"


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

    monkeypatch.setattr(history, "restore", fail)
    assert bhived("import", file(LESSON), "--db", db_url) == 1
    assert export(db_url) == []


def test_an_edited_row_updates_its_lesson_and_keeps_its_history(db_url, file, export):
    other = {"id": "b", "type": "mistake", "title": "Prune", "text": PRUNE}
    bhived("import", file(LESSON | {"id": "a"}, other), "--db", db_url)
    assert bhived("import", file(LESSON | {"id": "a", "title": "Types", "text": "New."}, other), "--db", db_url) == 0
    edited, same = export(db_url)
    assert (edited["text"], edited["version_history"][0]["text"]) == ("New.", ENUM)
    assert "version_history" not in same


def test_another_files_ids_never_overwrite_a_lesson(sqlite_url, tmp_path, file, export, capsys):
    bhived("import", file(LESSON | {"id": 1}), "--db", sqlite_url)
    (other := tmp_path / "other.csv").write_text("id,title,text\n1,Ports,Use 8710.\n")
    assert bhived("import", other, "--db", sqlite_url) == 1
    assert "line 2: the hive already has a different lesson" in capsys.readouterr().err
    assert [lesson["text"] for lesson in export(sqlite_url)] == [ENUM]


def test_rows_of_one_source_may_come_in_files_of_other_names(write, load):
    for name, text in [("may.csv", "Use 8710."), ("june.csv", "Use 8711.")]:
        assert load(write(name, f"id,title,text\n1,Ports,{text}\n"), "--source", "tickets") == [text]
    assert load(write("july.csv", "id,title,text\n1,Ports,Use 8712.\n"), "--overwrite") == ["Use 8712."]


def test_an_export_that_was_edited_by_hand_goes_back_unless_the_hive_has_moved_on(
    sqlite_url, local, file, export, report
):
    first, second = local.add(ENUM), local.add(PRUNE)
    edited = file(*(lesson | {"text": "By hand."} for lesson in export(sqlite_url)))
    local.write("In the hive.", action="update", supersedes_id=second)
    assert [each["id"] for each in report(edited)["conflicts"]] == [second]
    assert [local.read(each)["text"] for each in (first, second)] == ["By hand.", "In the hive."]


def test_an_export_takes_no_lesson_from_its_file(sqlite_url, write, file, export, load):
    for text in ("Use 8710.", "Use 8711."):
        assert load(write("a.csv", f"id,title,text\n1,Ports,{text}\n")) == load(file(*export(sqlite_url))) == [text]


def test_rows_that_are_no_export_are_masked(file, write, report, export, sqlite_url):
    text = "export DB_PASSWORD=q7Xk2mVb9RtLw4Zp8NcJ"
    for path in (file("", {"title": "Lines", "text": text}), write("a.csv", f"title,text\nTable,{text}\n")):
        assert report(path)["masked"] == [f"{path}, line 2"]
    assert [(x["type"], x["text"]) for x in export(sqlite_url)] == [
        ("instruction", "export DB_PASSWORD=<redacted>")
    ] * 2


def test_prune_archives_the_lesson_of_a_deleted_row_until_it_returns(sqlite_url, file, export):
    rows = LESSON, LESSON | {"text": PRUNE}
    for given, options, status in [
        (rows, [], "active"),
        (rows[:1], [], "active"),
        (rows[:1], ["--prune"], "archived"),
        (rows, [], "active"),
    ]:
        assert bhived("import", file(*given), "--db", sqlite_url, *options) == 0
        assert [lesson["status"] for lesson in export(sqlite_url)] == ["active", status]


TICKETS = {
    "plain.csv": 'Key,Summary,Status,Symptom,Fix\nOPS-1,Disk full,Closed,"No space, on /var","Run:\n  prune"\n'
    "OPS-2,Idea,Open,,\n",
    "excel.csv": "\ufeffsep=;\r\nTickets;;;\r\n KEY ;summary;symptom;fix\r\n;;;\r\n"
    'OPS-1;Disk full;No space, on /var;"Run:\r\n  prune"\r\nOPS-2;Idea\r\n',
    "tabs.tsv": 'Key\tSummary\tSymptom\tFix\nOPS-1\tDisk full\tNo space, on /var\t"Run:\n  prune"\nOPS-2\tIdea\t\t\n',
    "array.json": json.dumps(
        [
            {"key": "OPS-1", "summary": "Disk full", "symptom": "No space, on /var", "fix": "Run:\n  prune"},
            {"key": "OPS-2"},
        ],
        indent=2,
    ),
}


@pytest.mark.parametrize("name", TICKETS)
def test_another_tools_rows_with_named_fields(sqlite_url, tmp_path, export, capsys, name):
    (path := tmp_path / name).write_bytes(TICKETS[name].encode())
    fields = ["--id-field", "Key", "--title-field", "Summary", "--text-field", "Symptom", "--text-field", "Fix"]
    assert bhived("import", path, "--db", sqlite_url, *fields) == 0
    assert "it has no text" in capsys.readouterr().err
    assert [(x["id"], x["status"], x["title"], x["text"]) for x in export(sqlite_url)] == [
        ("OPS-1", "active", "Disk full", "Symptom: No space, on /var\n\nFix: Run:\n  prune")
    ]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("jira.csv", "Title,Comment,Comment\nCrash,Pin it.,Or wait.\n", "--text-field Comment"),
        (
            "dates.csv",
            'Title,Text,Created at,Updated at\nCrash,"Pin it.\nOr wait.",2024-03-12 10:15:00 UTC,2024-13-99',
            "",
        ),
        ("gaps.json", '[{"title": "Crash", "text": "Pin it.\\nOr wait."}, {"title": "Idea", "text": null}]', ""),
        ("float.json", '[{"id": 7.0, "title": "Crash", "text": "Pin it.\\nOr wait."}]', ""),
        ("state.json", '[{"title": "Crash", "text": "Pin it.\\nOr wait.", "status": "closed"}]', ""),
        ("kind.json", '[{"title": "Crash", "text": "Pin it.\\nOr wait.", "type": "bug"}]', "--type instruction"),
        (
            "nested.json",
            '[{"fields": {"summary": "Crash"}, "comments": [{"body": "Pin it."}, {"body": "Or wait."}]}]',
            "--title-field fields.summary --text-field comments.body",
        ),
    ],
)
def test_tickets_as_trackers_export_them(sqlite_url, tmp_path, export, name, content, options):
    (path := tmp_path / name).write_text(content)
    assert bhived("import", path, "--db", sqlite_url, *options.split()) == 0
    assert [(x["title"], x["text"], x["status"]) for x in export(sqlite_url)] == [
        ("Crash", "Pin it.\nOr wait.", "active")
    ]


def test_a_long_ticket_is_stored_in_parts_and_a_misspelt_id_field_is_refused(sqlite_url, tmp_path, export, capsys):
    (path := tmp_path / "long.csv").write_text(f"id,title,text\n7,Crash,{'word ' * 5000}\n")
    assert bhived("import", path, "--db", sqlite_url, "--id-field", "key") == 1
    assert "no row has the field 'key'" in capsys.readouterr().err
    assert bhived("import", path, "--db", sqlite_url) == 0
    lessons = export(sqlite_url)
    assert [(x["id"], x["title"]) for x in lessons] == [("7", "Crash (1/2)"), ("7-part-2", "Crash (2/2)")]
    assert sum(x["text"].count("word") for x in lessons) == 5000


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Summary,Fix\na,b\n", "--title-field"),
        ("title,text\na,b, and c\n", "line 2: more cells"),
        ('title,text\na,b\nc,"d\ne,f\n', "line 3: a quote is not closed"),
        ("title,title,text\na,b,c\n", "two columns"),
        ("type,title,text\nmistak,a,b\n", "line 2: type 'mistak'"),
    ],
)
def test_a_bad_csv_file_is_explained(sqlite_url, tmp_path, capsys, content, cause):
    (path := tmp_path / "bad.csv").write_text(content)
    assert bhived("import", path, "--db", sqlite_url) == 1
    assert cause in capsys.readouterr().err


def test_a_dry_run_lists_the_changes_and_creates_nothing(tmp_path, file, capsys):
    assert bhived("import", file(LESSON), "--db", f"sqlite:///{tmp_path}/new/hive.db", "--dry-run") == 0
    assert "lessons.jsonl  Enums" in capsys.readouterr().out
    assert [path.name for path in tmp_path.iterdir()] == ["lessons.jsonl"]


def test_the_examples_of_the_manual(tmp_path):
    follow("import.md", tmp_path)
