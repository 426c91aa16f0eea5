import json

import pytest

from bhived.cli import main


@pytest.fixture
def bhived(capsys):
    """Runs a command, checks its exit code, and gives what it printed."""

    def run(*arguments, code=0):
        assert main(arguments) == code
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return run


@pytest.fixture
def embedded(tmp_path, monkeypatch):
    """The file of an embedded hive, which the commands use."""
    monkeypatch.setenv("BHIVED_API_URL", f"sqlite:///{tmp_path}/lessons.db")
    monkeypatch.setenv("BHIVED_KEYWORDS_ONLY", "1")
    return tmp_path / "lessons.db"
