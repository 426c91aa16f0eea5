import json
import subprocess

import pytest

from bhived.guard import mask_credentials
from bhived_server.transfer.reading.files import read_files
from bhived_server.transfer.reading.reader import FieldNames, Reader
from hive_support import Agent, bhived


@pytest.fixture
def export(capsys):
    def run(db_url, *options):
        capsys.readouterr()
        assert bhived("export", "--db", db_url, *options) == 0
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


@pytest.fixture
def report(sqlite_url, capsys):
    """Imports a path, and returns what `--json` prints."""

    def run(path, *options, db=sqlite_url):
        capsys.readouterr()
        assert bhived("import", path, "--db", db, "--json", *options) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.fixture
def load(sqlite_url, report, export):
    """Imports a path, and returns the texts of the active lessons."""

    def run(path, *options, db=sqlite_url):
        report(path, *options, db=db)
        return sorted(lesson["text"] for lesson in export(db) if lesson["status"] == "active")

    return run


@pytest.fixture
def local(sqlite_url, stack):
    return stack.enter_context(Agent.embedded(sqlite_url))


@pytest.fixture
def write(tmp_path):
    def file(name, text):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return file


@pytest.fixture
def reader():
    return Reader(mask_credentials)


@pytest.fixture
def read(write, reader):
    """The fields of the lessons in a file."""

    def lessons(text, name="my-note.md", *names):
        reader.names = FieldNames(names[0], names[1:]) if names else FieldNames()
        return [record.fields for record in read_files(write(name, text), reader)[name]]

    return lessons


@pytest.fixture
def repository():
    def make(folder, name):
        subprocess.run(["git", "init", "-q", folder], check=True)
        subprocess.run(["git", "-C", folder, "remote", "add", "origin", f"git@example.com:acme/{name}"], check=True)
        return folder

    return make
