import pytest
from governing import edit, ok, vote

from bhived_server.hive import Hive
from bhived_server.storage.backends import postgresql
from bhived_server.transfer import import_lessons
from hive_support import ENUM, PRUNE, Agent, bhived, sighting
from storage_support import outsider, stored_bytes

SECRET = "zq7xv9leakedvalue"
FAILURE = {"lines": [f"error: the token {SECRET} was refused"]}


@pytest.fixture
def files(db_url, tmp_path, request):
    """Gives all that the database has on disk."""

    def read():
        if db_url.startswith("sqlite"):
            return stored_bytes(tmp_path)
        postgres = request.getfixturevalue("postgres")
        postgres.admin.execute("CHECKPOINT")
        find = "SELECT oid FROM pg_database WHERE datname = %s"
        (oid,) = postgres.admin.execute(find, [db_url.rpartition("/")[2]]).fetchone()
        return stored_bytes(postgres.data / f"base/{oid}")

    return read


def draft(who, text, line=FAILURE["lines"][0]):
    ok(who.post("/v1/sightings", json=sighting(text, line)))
    return next(each["id"] for each in ok(who.get("/v1/drafts"))["drafts"] if each["text"] == text)


def test_purge_leaves_no_bytes_behind_on_a_live_hive(db_url, ana, ben, admin, files):
    older = ana.add(PRUNE)
    leaked = ana.add(f"{SECRET} draft. {PRUNE * 40}", title=SECRET, supersedes_id=older, once="k" * 32)
    ana.write(f"{ENUM} {SECRET}", action="update", supersedes_id=leaked)
    mistake = ben.add(f"{ENUM} {SECRET}", type="mistake")
    assert ana.found(f"alembic enum {SECRET}") == [leaked]
    kept = ana.add(ENUM)
    ok(vote(ben, leaked, "wrong", reason=f"It shows {SECRET}."))
    ok(admin.patch("/v1/team", json={"require_review": True}))
    ok(edit(ana, leaked, text=f"A waiting edit with {SECRET}."))

    assert SECRET.encode() in files()
    for lesson_id in (leaked, mistake):
        assert bhived("purge", lesson_id, "--db", db_url) == 0
    remaining = files()
    assert not [trace for trace in (SECRET, leaked, mistake) if trace.encode() in remaining]
    assert ana.get(f"/v1/memories/{leaked}").status_code == 404
    assert ana.found(f"alembic enum values {SECRET}", top_k=1) == [kept]
    assert ana.read(older)["status"] == "active"
    assert bhived("purge", leaked, "--db", db_url) == 1


def test_purge_asks_which_team_when_several_have_the_id(sqlite_url, capsys):
    with Hive(sqlite_url) as hive:
        for team in ("red", "blue"):
            import_lessons(hive, [{"id": "a", "type": "note", "title": "Enums", "text": ENUM}], team)
    assert bhived("purge", "a", "--db", sqlite_url) == 1
    assert "blue, red" in capsys.readouterr().err
    assert bhived("purge", "a", "--db", sqlite_url, "--team", "red") == 0
    assert bhived("purge", "a", "--db", sqlite_url) == 0


def test_purge_reaches_drafts_and_the_failures_that_were_passed_on(db_url, ana, ben, files):
    lesson_id = ana.add(ENUM, failures=[FAILURE])
    replacement = ana.add(PRUNE, supersedes_id=lesson_id, failures=[{"lines": ["no space left"]}])
    draft(ben, "Log in again.")
    alone = draft(ana, f"Export {SECRET}.", "make: no rule to make target")
    kept = draft(ana, "Run it twice.", "npm ERR! lock")
    for each in (lesson_id, alone):
        assert bhived("purge", each, "--db", db_url) == 0
    assert SECRET.encode() not in files()
    assert [each["id"] for each in ok(ana.get("/v1/drafts"))["drafts"]] == [kept]
    assert [each["lines"] for each in ana.read(replacement)["failures"]] == [["no space left"]]


@pytest.mark.parametrize("db_url", ["postgresql"], indirect=True)
@pytest.mark.parametrize("obstacle", ["must be owner", "older transaction"])
def test_a_purge_that_cannot_erase_says_so(db_url, ana, files, obstacle, capsys, monkeypatch):
    monkeypatch.setattr(postgresql, "_PAUSES_FOR_OLD_SNAPSHOTS", (0, 0.1), raising=False)
    lesson_id, url = ana.add(SECRET), db_url
    with outsider(db_url) as other:
        if obstacle == "must be owner":
            other.execute("CREATE ROLE clerk LOGIN IN ROLE pg_read_all_data, pg_write_all_data")
            url = db_url.replace("hive@", "clerk@")
        else:
            other.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        assert bhived("purge", lesson_id, "--db", url) == 1
        assert obstacle in capsys.readouterr().err
        assert SECRET.encode() in files()
        other.execute("DROP ROLE clerk" if url != db_url else "ROLLBACK")
    bhived("purge", lesson_id, "--db", db_url)
    assert SECRET.encode() not in files()


def test_revocations_and_purges_outlast_every_restore(served, db_url, ana, admin, files, tmp_path_factory):
    def backup(action, name):
        assert bhived("backup", action, folder / name, "--db", db_url, "--overwrite") == 0

    folder = tmp_path_factory.mktemp("backups")
    leaked, kept, unwanted = ana.add(SECRET), ana.add(ENUM), draft(ana, SECRET * 2)
    backup("create", "older")
    with Agent(served.url, served.create_key(name="Leaver")) as leaver:
        backup("create", "newer")
        ok(admin.post("/v1/people/Leaver/remove"))
        ok(admin.patch(f"/v1/keys/{ok(ana.get('/v1/me'))['key_id']}", json={"role": "reader"}))
        assert [bhived("purge", each, "--db", db_url) for each in (leaked, unwanted)] == [0, 0]
        for name in ("older", "newer"):
            backup("restore", name)
            assert (leaver.get("/v1/me").status_code, ok(ana.get("/v1/me"))["role"]) == (403, "reader")
            assert ([each["id"] for each in served.lessons()], ok(admin.get("/v1/keys"))["removed"]) == (
                [kept],
                ["Leaver"],
            )
            assert SECRET.encode() not in files()
