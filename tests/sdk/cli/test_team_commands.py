import io
import re

from support import QUESTION, TEXT, TITLE, github_token


def written(bhived, *options):
    return bhived("write", TEXT, "--title", TITLE, *options, "--json")["memory_id"]


def test_authors_votes_and_versions(bhived, embedded):
    lesson_id = written(bhived, "--type=mistake")
    assert "version 2" in bhived("edit", lesson_id, "--title", "A better title")
    assert "1 say wrong" in bhived("feedback", lesson_id, "wrong", "gone", "in", "2.0")
    assert re.search(r"mistake .* local +\+0 -1 +A better title", bhived("list", "--only=flagged"))
    shown = bhived("show", lesson_id, "--versions")
    assert re.search(rf"author +local\n.*local says wrong: gone in 2.0\n+Version 1 .*{re.escape(TITLE)}", shown, re.S)
    assert re.search(f"local +lesson.edited +{lesson_id}", bhived("changes", lesson_id))
    assert "--title" in bhived("edit", lesson_id, code=1)


def test_an_edit_by_write_keeps_a_mistake_a_mistake(bhived, embedded):
    lesson_id = written(bhived, "--type=mistake")
    bhived("write", "Other words.", "--title", TITLE, "--supersedes", lesson_id, "--action=update")
    assert bhived("show", lesson_id, "--json")["type"] == "mistake"


def test_review(bhived, embedded, configured, monkeypatch):
    writer, admin = configured.key, configured.create_key(role="admin")
    assert "admin" in bhived("team", "--require-review", code=1)
    monkeypatch.setenv("BHIVED_API_KEY", admin)
    assert "wait for an admin" in bhived("team", "--require-review")

    monkeypatch.setenv("BHIVED_API_KEY", writer)
    assert "until a reviewer approves" in bhived("write", TEXT, "--title", TITLE)
    assert "No lessons matched" in bhived("query", QUESTION)

    monkeypatch.setenv("BHIVED_API_KEY", admin)
    lesson_id = bhived("review").split()[0]
    assert "is active" in bhived("review", "--approve", lesson_id)
    assert TEXT in bhived("query", QUESTION)

    monkeypatch.setenv("BHIVED_API_KEY", writer)
    assert "waits for review" in bhived("edit", lesson_id, "--text", "Other words.")
    monkeypatch.setenv("BHIVED_API_KEY", admin)
    listed = bhived("review")
    assert re.search(rf"-{re.escape(TEXT)}\s+\+Other words.\s+would replace: {lesson_id}", listed)

    monkeypatch.setenv("BHIVED_API_KEY", writer)
    bhived("edit", lesson_id, "--text", "Unseen words.")
    monkeypatch.setenv("BHIVED_API_KEY", admin)
    assert "not as you read it" in bhived("review", "--approve", listed.split()[0], code=1)
    assert "Unseen words." in bhived("review")
    assert "is active" in bhived("review", "--approve", listed.split()[0])


def test_overview_and_unanswered_searches(bhived, embedded):
    written(bhived)
    assert bhived("team", "--log-unanswered", "--json")["log_unanswered"]
    bhived("query", "zebra quagga")
    assert re.search(r"1 active.*searches +1 in .* 0 of them answered.*Never found", bhived("overview"), re.S)
    search_id = re.search(r"(\S+) +1 .*zebra quagga", bhived("unanswered"))[1]
    bhived("unanswered", "--dismiss", search_id)
    assert bhived("unanswered", "--json")["total"] == 0


def test_a_database_of_other_teams(bhived, embedded):
    lesson_id = written(bhived, "--team=acme")
    for *command, code in [("list", 0), ("query", QUESTION, 0), ("show", lesson_id, 1), ("archive", lesson_id, 1)]:
        assert "lessons of acme: add --team" in bhived(*command, code=code)
        printed = bhived(*command, "--team=acme")
        assert TITLE in printed
        assert "--team" not in printed
    assert "a team's name" in bhived("list", "--team=", code=1)
    assert "the key picks the team" in bhived("list", "--team=acme", "--url=http://127.0.0.1:9", code=1)


def test_failures_are_attached_from_a_file_or_a_pipe(bhived, embedded, tmp_path, monkeypatch):
    def kept():
        return bhived("show", lesson_id, "--json")["failures"]

    monkeypatch.chdir(tmp_path)
    (tmp_path / "out.log").write_bytes(b"\xef\xbb\xbferror: disk quota exceeded\r\n")
    lesson_id = written(bhived, "--failure", "out.log", "--only-here")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"fatal: {github_token()} was refused".encode())))
    assert "keeps the failure" in bhived("attach", lesson_id)
    assert (kept()[0], len(kept()), github_token() in str(kept())) == ("error: disk quota exceeded", 2, False)
    assert bhived("show", lesson_id, "--json")["only_here"]
    assert "missing.log" in bhived("attach", lesson_id, "missing.log", code=1)
    bhived("attach", lesson_id, "--clear")
    assert kept() == []
