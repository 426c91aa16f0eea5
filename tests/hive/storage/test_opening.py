import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bhived_server.errors import HiveError
from bhived_server.http.embedded import EmbeddedTransport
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


@pytest.mark.parametrize(
    "name", ["My%20Project/lessons.db", "why?/a#b.db?mode=ro", "new/deep folder/é.db", "~/.bhived/a.db"]
)
def test_the_file_is_where_the_url_says(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    Database(f"sqlite:///{name}", create=True).close()
    assert list(filter(Path.is_file, tmp_path.rglob("*"))) == [tmp_path / name.replace("~", "home")]


def test_the_state_follows_the_writes_of_others(db_url):
    with closing(Database(db_url, create=True)) as ours, closing(Database(db_url, create=False)) as theirs:
        for _ in range(3):
            assert ours.state() == theirs.state()
            with theirs.write() as transaction:
                assert ours.state().last_change == transaction.change - 1
            assert ours.state().last_change == transaction.change


def test_a_purge_removes_the_derived_files(db_url):
    with closing(Database(db_url, create=True)) as database:
        (database.derived_folder / "words").mkdir(parents=True)
        database.scrub()
        assert not database.derived_folder.exists()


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
