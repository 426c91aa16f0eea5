import json
import re

import pytest
from governing import ok

from bhived.cli import main
from bhived_server.keys import callers
from bhived_server.storage import tables
from hive_support import Agent, bhived
from storage_support import stored_bytes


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


def test_keys_are_stored_hashed(sqlite_url, tmp_path, capsys):
    assert bhived("keys", "create", "--db", sqlite_url, "--public") == 0
    printed = capsys.readouterr()
    assert "anyone with a key" in printed.err
    assert printed.out.strip().removeprefix("bhive_").encode() not in stored_bytes(tmp_path)


@pytest.mark.parametrize("team", ["", " ", tables.PUBLIC, "a\nb"])
def test_a_bad_team_name_never_makes_a_public_key(sqlite_url, team):
    assert bhived("keys", "create", "--db", sqlite_url, "--team", team) == 1


@pytest.fixture(params=["on the database", "over the API"])
def keys(request, served, db_url, capsys, monkeypatch):
    """Runs `bhived keys`, checks its exit code, and gives what it printed."""
    monkeypatch.setenv("BHIVED_API_KEY", served.create_key(role="admin", name="Platform lead"))

    def run(*arguments, code=0):
        assert main(["keys", *arguments, "--url", db_url if request.param == "on the database" else served.url]) == code
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in arguments else printed.err if code else printed.out

    return run


def identity(hive, key):
    with Agent(hive.url, key.strip()) as holder:
        return holder.get("/v1/me")


def test_keys_are_managed_alike_from_anywhere(served, keys):
    made = keys("create", "--name", "CI", "--role", "reader", "--expires", "90d", "--json")
    assert made.keys() - {"key"} == keys("list", "--json")[-1].keys() == set(tables.keys.c.keys()) - {"digest"}
    rotated = keys("rotate", made["key"], "--json")
    assert (identity(served, made["key"]).status_code, rotated["expires_at"][:10]) == (403, made["expires_at"][:10])
    keys("update", rotated["id"], "--role", "writer", "--expires", "never")
    assert (
        ok(identity(served, rotated["key"])).items() >= {"author": "CI", "role": "writer", "expires_at": None}.items()
    )
    keys("revoke", rotated["key"])
    assert len(re.findall("revoked +CI", keys("list"))) == 2
    assert "no such key" in keys("revoke", "missing", code=1)
    assert "is taken" in keys("create", "--name", " Local", code=1)
    assert not [request for request in served.requests if "bhive_" in request.path]


def test_removing_a_person_ends_all_their_keys_and_no_others(served, keys):
    theirs = [keys("create", "--name", "a/b@acme.io") for _ in range(2)]
    keys("remove", "a/b@acme.io")
    keys("readmit", "a/b@acme.io")
    assert [identity(served, key).status_code for key in (*theirs, served.key)] == [403, 403, 200]
    assert "Nobody" in keys("remove", "a stranger", code=1)


def test_a_key_of_another_team_or_of_no_hive_manages_nothing(hive, monkeypatch, capsys):
    for key, reason in [
        (hive.create_key("shop", role="admin"), "of team shop"),
        (hive.create_key(hosted=True), "--db"),
    ]:
        monkeypatch.setenv("BHIVED_API_KEY", key)
        assert main(["keys", "create", "--team", "data", "--url", hive.url]) == 1
        assert reason in capsys.readouterr().err
    assert [request.path for request in hive.requests] == ["/v1/me"]


@pytest.mark.parametrize("when", ["0", "yesterday", "2020-01-01", "1000y", "1.5d", ""])
def test_an_expiry_that_makes_no_sense_is_refused(sqlite_url, when, capsys):
    with pytest.raises(SystemExit):
        bhived("keys", "create", "--db", sqlite_url, "--expires", when)
    assert "--expires: give a time" in capsys.readouterr().err


def test_a_key_is_told_of_its_end_with_each_answer_and_then_ends(served, agent, monkeypatch):
    ending, lasting = agent(expires_in=6 * 86400), agent(expires_in=8 * 86400)
    end = ok(ending.get("/v1/me"))["expires_at"]
    assert [ending.get(path).headers["Bhived-Key-Expires"] for path in ("/v1/me", "/v1/memories/none")] == [end, end]
    assert "Bhived-Key-Expires" not in lasting.get("/v1/me").headers
    monkeypatch.setattr(callers, "now", lambda hours_ago=0: tables.now(hours_ago=hours_ago - 7 * 24))
    assert f"expired on {end[:10]}" in ending.get("/v1/me").json()["detail"]
    assert "Bhived-Key-Expires" in lasting.get("/v1/me").headers
