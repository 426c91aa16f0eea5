import json
import re
import signal
import sqlite3
import ssl
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest
import trustme

from bhived_server.errors import HiveError
from bhived_server.hive import Hive
from bhived_server.http.embedded import EmbeddedTransport
from bhived_server.lessons.transfer import import_lessons
from bhived_server.storage import tables
from bhived_server.storage.database import Database
from hive_support import ENUM, PRUNE, Agent, bhived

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


def test_keys_are_stored_hashed(sqlite_url, tmp_path, capsys):
    assert bhived("keys", "create", "--db", sqlite_url, "--public") == 0
    printed = capsys.readouterr()
    assert "anyone with a key" in printed.err
    assert printed.out.strip().removeprefix("bhive_").encode() not in stored_bytes(tmp_path)


@pytest.mark.parametrize("team", ["", " ", tables.PUBLIC, "a\nb"])
def test_a_bad_team_name_never_makes_a_public_key(sqlite_url, team):
    assert bhived("keys", "create", "--db", sqlite_url, "--team", team) == 1


def test_creating_says_where_and_reading_never_creates(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    for command in (
        ["export"],
        ["keys", "list"],
        ["keys", "revoke", "x"],
        ["purge", "x"],
        ["import", "none"],
    ):
        assert bhived(*command, "--db", "sqlite:///new.db") == 1
    with pytest.raises(HiveError, match="no hive at"):
        EmbeddedTransport("sqlite:///new.db", create=False)
    assert list(tmp_path.iterdir()) == []
    for _ in range(2):
        EmbeddedTransport("sqlite:///new.db").close()
    assert caplog.messages == [f"Created a new hive at {tmp_path / 'new.db'}"]
    assert (tmp_path / "new.db").stat().st_mode & 0o077 == 0


def test_a_newer_format_is_refused(db_url):
    with closing(Database(db_url, create=True)) as database, database.write() as transaction:
        transaction.connection.execute(tables.state.update().values(format_version=tables.FORMAT_VERSION + 1))
    with pytest.raises(HiveError, match="newer format"):
        EmbeddedTransport(db_url)


def test_a_bad_database_is_explained_without_its_password(postgres, tmp_path):
    (tmp_path / "notes.txt").write_text(PRUNE)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE customers (name)")
    with_password = postgres.url.replace("hive@", f"hive:{SECRET}@")
    causes = {
        "lessons.db": "a database URL is",
        f"mysql://me:{SECRET}@127.0.0.1/hive": "a database URL is",
        "sqlite://lessons.db": "names a file",
        f"sqlite:///{tmp_path}/missing/hive.db": "cannot create",
        f"sqlite:///{tmp_path}/notes.txt": "not a database",
        f"sqlite:///{tmp_path}/other.db": "another program's",
        f"{with_password}/missing": "does not exist",
        f"{postgres.url}/missing?password={SECRET}": "does not exist",
        postgres.url.replace("hive@", f"hive:a@{SECRET}@"): "%40",
    }
    for url, cause in causes.items():
        with pytest.raises(HiveError, match=cause) as raised:
            EmbeddedTransport(url)
        assert SECRET not in str(raised.value)
    assert (tmp_path / "notes.txt").read_text() == PRUNE


def test_purge_leaves_no_bytes_behind_on_a_live_hive(db_url, ana, ben, tmp_path, request):
    older = ana.add(PRUNE)
    leaked = ana.add(f"{SECRET} draft. {PRUNE * 40}", title=SECRET, supersedes_id=older, once="k" * 32)
    ana.write(f"{ENUM} {SECRET}", action="update", supersedes_id=leaked)
    mistake = ben.add(f"{ENUM} {SECRET}", type="mistake")
    assert ana.found(f"alembic enum {SECRET}") == [leaked]
    kept = ana.add(ENUM)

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


def test_serving_over_tls(sqlite_url, tmp_path, serve):
    authority = trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    certificate.private_key_pem.write_to_path(tmp_path / "key.pem")
    server = serve(sqlite_url, "--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem")
    assert server.url.startswith("https://127.0.0.1:")
    trusting = ssl.create_default_context()
    with Agent(server.url, verify=trusting) as stranger, pytest.raises(httpx.ConnectError):
        stranger.get("/health")
    authority.configure_trust(trusting)
    with Agent(server.url, verify=trusting) as member:
        assert member.get("/health").status_code == 200


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_server_stops_cleanly_and_keeps_its_counts(sqlite_url, serve, capsys, stop):
    bhived("keys", "create", "--db", sqlite_url)
    server = serve(sqlite_url)
    with Agent(server.url, capsys.readouterr().out.strip()) as member:
        lesson_id = member.add(ENUM)
        assert member.found("alembic enum") == [lesson_id]
    server.process.send_signal(stop)
    assert (server.process.wait(30), server.process.stderr.read()) == (0, "")
    with Agent.embedded(sqlite_url) as local:
        assert local.read(lesson_id)["times_retrieved"] == 1


def test_serve_explains_why_it_cannot_start(served, db_url, tmp_path, capsys):
    assert bhived("serve", "--db", db_url, "--port", httpx.URL(served.url).port) == 1
    assert "cannot listen" in capsys.readouterr().err
    assert bhived("serve", "--db", db_url, "--tls-cert", tmp_path / "none.pem") == 1
    assert "none.pem" in capsys.readouterr().err


def test_registering_the_commands_imports_no_server():
    check = "import sys, bhived.cli.hive_commands; sys.exit('bhived_server' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
