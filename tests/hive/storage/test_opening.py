import sqlite3
from contextlib import closing

import pytest

from bhived_server.errors import HiveError
from bhived_server.http.embedded import EmbeddedTransport
from bhived_server.storage import tables
from bhived_server.storage.database import Database
from hive_support import PRUNE, bhived

SECRET = "zq7xv9leakedvalue"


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
        f"sqlite:///{tmp_path}/notes.txt/hive.db": "cannot create",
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
