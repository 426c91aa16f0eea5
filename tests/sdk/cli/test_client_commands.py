import argparse
import io
import json
import subprocess
import sys

import pytest

from bhived.cli import build_parser, main
from bhived_server import faults
from support import QUESTION, TEXT, TITLE, github_token


@pytest.fixture
def bhived(capsys):
    def run(*arguments, code=0):
        assert main(arguments) == code
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return run


def test_a_lessons_life(bhived, configured, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"{TEXT}\r\n".encode("utf-8-sig"))))
    lesson_id = bhived("write", "-", "--title", TITLE, "--json")["memory_id"]
    assert [lesson["text"] for lesson in bhived("query", QUESTION, "--json")["lessons"]] == [TEXT]
    assert TEXT in bhived("query", *QUESTION.split())
    assert TEXT in bhived("show", lesson_id)
    assert bhived("list").splitlines()[1].split()[:3] == [lesson_id, "instruction", "active"]
    assert "is archived" in bhived("archive", lesson_id)
    assert "No lessons matched" in bhived("query", QUESTION)
    assert bhived("restore", lesson_id, "--json")["status"] == "active"
    assert bhived("list", "--json")["total"] == 1


def test_exit_codes(bhived, configured, clock):
    existing = configured.add(TITLE, TEXT)
    assert existing in bhived("write", TEXT, "--title", TITLE, code=4)
    assert "credential" in bhived("write", github_token(), "--title", TITLE, code=1)
    assert "404" in bhived("show", "nothing", code=1)
    configured.always(faults.lost_reply(), path="/v1/memories")
    assert "outcome unknown" in bhived("write", "Other words.", "--title", TITLE, code=3)


def test_a_lesson_cannot_steer_the_terminal(bhived, configured):
    lesson_id = configured.add(f"{TITLE}\x1b[2J", f"{TEXT}\x1b]0;owned\x07\u202e")
    printed = bhived("query", QUESTION) + bhived("show", lesson_id) + bhived("list")
    assert printed.replace("\n", "").isprintable()


@pytest.mark.parametrize("command", [("query", "x"), ("list",), ("show", "x"), ("archive", "x"), ("doctor",)])
def test_commands_that_only_read_create_no_database(bhived, tmp_path, command):
    assert "typo.db" in bhived(*command, "--url", f"sqlite:///{tmp_path}/typo.db", code=1)
    assert list(tmp_path.iterdir()) == []


def test_doctor(bhived, configured, monkeypatch):
    report = bhived("doctor", "--json")
    assert (report["url"], report["key_source"], report["writes"]) == (configured.url, "BHIVED_API_KEY", "private")
    assert configured.key not in bhived("doctor")
    configured.drop_team_grant(configured.key)
    assert bhived("doctor", "--json")["writes"].startswith("refused")
    monkeypatch.setenv("BHIVED_API_KEY", configured.create_key(public=True))
    assert bhived("doctor", "--json")["writes"] == "public"
    monkeypatch.delenv("BHIVED_API_KEY")
    report = bhived("doctor", "--json", code=1)
    assert (report["key_source"], report["service"].split()[0]) == ("none", "answers")
    configured.always(faults.lost_reply())
    assert "does not answer" in bhived("doctor", code=1)
    assert configured.lessons() == []


def test_every_option_has_help():
    def actions(parser):
        for action in parser._actions:
            if isinstance(action, argparse._SubParsersAction):
                yield from (each for child in action.choices.values() for each in actions(child))
            else:
                yield action

    assert [action.dest for action in actions(build_parser()) if not action.help] == []


def test_help_and_a_blocking_search_load_only_what_they_need(configured):
    def loaded(program):
        return subprocess.check_output(
            [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"], text=True
        ).split()

    assert "httpx" not in loaded("import bhived.cli; bhived.cli.build_parser()")
    assert "bhived_server" not in loaded("import bhived; bhived.query('anything')")
