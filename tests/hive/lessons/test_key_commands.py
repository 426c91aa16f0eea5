import json
import re
from pathlib import Path

import pytest
from governing import edit, ok, vote

from bhived_server.hive import Hive
from bhived_server.storage import tables
from bhived_server.transfer import import_lessons
from hive_support import ENUM, PRUNE, Agent, bhived, examples, shell

SECRET = "zq7xv9leakedvalue"


def stored_bytes(folder):
    return b"".join(file.read_bytes() for file in Path(folder).rglob("*") if file.is_file())


def test_keys_are_created_listed_and_revoked(served, db_url, capsys):
    assert bhived("keys", "create", "--db", db_url, "--team", "data", "--name", "CI") == 0
    printed = capsys.readouterr()
    assert re.fullmatch(r"bhive_\w+\n", printed.out)
    assert "team data only" in printed.err
    with Agent(served.url, printed.out.strip()) as member:
        assert member.get("/v1/subscription").json() == {"plan": "team"}
        bhived("keys", "list", "--db", db_url, "--json")
        (entry,) = [key for key in json.loads(capsys.readouterr().out) if key["name"] == "CI"]
        assert bhived("keys", "revoke", entry["id"], "--db", db_url) == 0
        assert member.get("/v1/subscription").status_code == 403
    bhived("keys", "list", "--db", db_url)
    assert re.search(rf"{entry['id']} +data .* revoked +CI", capsys.readouterr().out)
    assert bhived("keys", "revoke", served.key, "--db", db_url) == 0
    assert bhived("keys", "revoke", "missing", "--db", db_url) == 1


def test_a_key_gets_a_role_and_other_teams_and_keeps_them_when_rotated(served, db_url, capsys):
    def keys(*arguments):
        assert bhived("keys", *arguments, "--db", db_url) == 0
        return capsys.readouterr()

    def rights(key):
        with Agent(served.url, key.strip()) as holder:
            return [holder.get("/v1/me").json().get(name) for name in ("author", "role", "reads")]

    old = keys("create", "--name", "Ana", "--role", "reader", "--reads", "company", "--reads", "data").out
    assert "some keys of local" in keys("create", "--team", "company").err
    new = keys("rotate", old).out
    assert (rights(old), rights(new)) == ([None] * 3, ["Ana", "reader", ["company", "data"]])
    keys("update", new, "--role", "admin")
    assert rights(new) == ["Ana", "admin", ["company", "data"]]
    keys("update", new, "--reads")
    assert rights(new) == ["Ana", "admin", []]


def test_a_new_key_tells_of_a_shared_name_and_of_a_team_that_may_be_misspelt(sqlite_url, capsys):
    def remarks(*arguments):
        assert bhived("keys", "create", "--db", sqlite_url, *arguments) == 0
        return capsys.readouterr().err

    assert "spelling" not in remarks("--team", "shop", "--name", "Zo\u00eb")
    assert "share their lessons" in remarks("--team", "shop", "--name", " Zoe\u0308\u200b")
    assert re.findall(r"Team (\w+) had no", remarks("--team", "Shop", "--reads", "shop", "shpo")) == ["Shop", "shpo"]


def test_the_manuals_example_runs(tmp_path):
    shell(*examples("teams.md", "Keys and roles"), tmp_path)


def test_keys_are_stored_hashed(sqlite_url, tmp_path, capsys):
    assert bhived("keys", "create", "--db", sqlite_url, "--public") == 0
    printed = capsys.readouterr()
    assert "anyone with a key" in printed.err
    assert printed.out.strip().removeprefix("bhive_").encode() not in stored_bytes(tmp_path)


@pytest.mark.parametrize("team", ["", " ", tables.PUBLIC, "a\nb"])
def test_a_bad_team_name_never_makes_a_public_key(sqlite_url, team):
    assert bhived("keys", "create", "--db", sqlite_url, "--team", team) == 1


def test_purge_leaves_no_bytes_behind_on_a_live_hive(db_url, ana, ben, admin, tmp_path, request):
    older = ana.add(PRUNE)
    leaked = ana.add(f"{SECRET} draft. {PRUNE * 40}", title=SECRET, supersedes_id=older, once="k" * 32)
    ana.write(f"{ENUM} {SECRET}", action="update", supersedes_id=leaked)
    mistake = ben.add(f"{ENUM} {SECRET}", type="mistake")
    assert ana.found(f"alembic enum {SECRET}") == [leaked]
    kept = ana.add(ENUM)
    ok(vote(ben, leaked, "wrong", reason=f"It shows {SECRET}."))
    ok(admin.patch("/v1/team", json={"require_review": True}))
    ok(edit(ana, leaked, text=f"A waiting edit with {SECRET}."))

    def files():
        if db_url.startswith("sqlite"):
            return stored_bytes(tmp_path)
        postgres = request.getfixturevalue("postgres")
        postgres.admin.execute("CHECKPOINT")
        find = "SELECT oid FROM pg_database WHERE datname = %s"
        (oid,) = postgres.admin.execute(find, [db_url.rpartition("/")[2]]).fetchone()
        return stored_bytes(postgres.data / f"base/{oid}")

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
