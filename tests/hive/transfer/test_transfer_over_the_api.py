"""With an admin's key, a served hive gives the same results as its database."""

import json

import pytest

from bhived.cli import main
from bhived_server import faults
from bhived_server.storage.tables import uploads
from bhived_server.transfer import served as operations
from hive_support import ENUM, Agent

PASSWORD = "q7Xk2mVb9RtLw4Zp8NcJ"


@pytest.fixture
def admin(served, stack, monkeypatch):
    monkeypatch.setenv("BHIVED_API_KEY", key := served.create_key(role="admin"))
    return stack.enter_context(Agent(served.url, key))


def test_notes_give_the_same_reports_and_lessons(served, admin, tmp_path, write, report, export, stack):
    direct = f"sqlite:///{tmp_path}/direct.db"
    notes = write("notes/db.md", f"# Database\nUse postgres://admin:{PASSWORD}@db/app.").parent

    def both(*options):
        done = report(notes, *options, db=served.url)
        assert done == report(notes, *options, db=direct)
        return done

    write("notes/port.md", "# Port\nUse 5432.")
    write("notes/old.md", "# Cache\nFlush it.")
    assert both("--dry-run")["added"] == both()["added"] == 3
    for url, person in ((served.url, admin), (direct, stack.enter_context(Agent.embedded(direct)))):
        person.patch(f"/v1/memories/{export(url)[2]['id']}", json={"text": "Use 6432."}).raise_for_status()
    write("notes/port.md", "# Port\nUse 7432.")
    (notes / "old.md").unlink()
    (notes / "db.md").rename(notes / "moved.md")
    report(notes, "--dry-run", "--prune", db=served.url)
    for url in (served.url, direct):
        done = report(notes, "--prune", db=url)
        assert (done["added"], done["archived"], len(done["conflicts"])) == (0, 1, 1)
        assert done["masked"] == [f"{notes}/moved.md, line 2"]
    assert both("--overwrite")["updated"] == 1
    assert not any(PASSWORD.encode() in request.body for request in served.requests)
    kept = [[(x["status"], x["text"], x["origin"]["path"]) for x in export(url)] for url in (served.url, direct)]
    assert kept[0] == kept[1]


def test_an_export_larger_than_a_request_arrives_exactly(served, db_url, admin, write, report, export, monkeypatch):
    monkeypatch.setattr(operations, "_LESSONS_ON_A_PAGE", 25)
    admin.add(f"PGPASSWORD={PASSWORD} " + '"漢\\' * 4000)
    (first,) = export(served.url)
    lessons = [first, *(first | {"id": str(number)} for number in range(60))]
    assert report(write("all.jsonl", "\n".join(map(json.dumps, lessons))), db=served.url)["added"] == 60
    admin.restore(admin.archive("3")["id"])
    assert export(served.url) == export(db_url)
    assert export(served.url)[5:] == lessons[5:]
    with served.database.read() as connection:
        assert not connection.execute(uploads.select()).all()


def test_a_transfer_waits_for_the_rate_limit(served, admin, write, report):
    served.script(faults.rate_limited(0.01), path="/v1/import/parts")
    assert report(write("a.md", "Run make."), db=served.url)["added"] == 1
    assert sum(request.path == "/v1/import/parts" for request in served.requests) == 2


def test_a_refused_import_names_its_cause_and_stores_nothing(served, admin, write, report, export, capsys, monkeypatch):
    report(write("a.csv", "id,title,text\n1,Ports,Use 8710.\n"), db=served.url)
    other = write("b.csv", f"id,title,text\n2,Enums,{ENUM}\n1,Disks,Prune.\n")
    for path, cause in [(other, "line 3: the hive already has"), (write("a.adoc", "= Title"), "AsciiDoc")]:
        assert main(["import", str(path), "--url", served.url]) == 1
        assert cause in capsys.readouterr().err
    admin.post("/v1/import/parts", json={"upload": "a", "part": 1, "text": "{}"}).raise_for_status()
    assert admin.post("/v1/import", json={"upload": "a", "parts": 2}).json()["detail"]["error"] == "import_refused"
    assert len(export(served.url)) == 1

    monkeypatch.setenv("BHIVED_API_KEY", served.create_key(role="writer"))
    assert main(["export", "--url", served.url]) == 1
    assert "needs the role admin" in capsys.readouterr().err
