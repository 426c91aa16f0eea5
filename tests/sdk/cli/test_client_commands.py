import argparse
import io
import os
import subprocess
import sys

import pytest

from bhived.cli import build_parser
from bhived_server import faults
from support import BIN, QUESTION, TEXT, TITLE, github_token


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


def test_piped_text_keeps_its_indentation_and_may_be_a_reason(bhived, configured, monkeypatch):
    def piped(*arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\r\n  a: 1\r\n  b: 2\r\n")))
        return bhived(*arguments, "-", "--json")

    voted = piped("feedback", piped("write", "--title", TITLE)["memory_id"], "wrong")
    assert voted["text"] == "  a: 1\n  b: 2"
    assert "b: 2" in voted["votes"][0]["reason"]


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


def test_doctor_finds_damage_deep_in_a_database(bhived, embedded):
    for number in range(6):
        bhived("write", f"Lesson {number}. " * 1500, "--title", TITLE)
    assert "All is well" in bhived("doctor")
    content = embedded.read_bytes()
    page = content.index(b"Lesson 3. " * 300) // 4096 * 4096
    embedded.write_bytes(content[:page] + b"\xff" * 8192 + content[page + 8192 :])
    assert "damaged" in bhived("doctor", code=1)


def test_doctor_misses_the_model(embedded, tmp_path):
    shell("bhived write text --title title")
    done = shell("bhived doctor", BHIVED_KEYWORDS_ONLY="", BHIVED_MODEL_DIR=str(tmp_path))
    assert done.returncode == 1
    assert "model" in done.stdout


def shell(script, **variables):
    variables = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | variables
    return subprocess.run(["sh", "-ec", script], env=variables, capture_output=True, text=True)


def test_letters_that_the_outputs_encoding_lacks(configured):
    configured.add("old → new", TEXT)
    done = shell("bhived list", PYTHONIOENCODING="cp1252")
    assert (done.returncode, "old \\u2192 new" in done.stdout) == (0, True)


def test_a_log_with_a_stray_byte_is_searched_but_not_saved(bhived, configured, monkeypatch):
    configured.add(TITLE, TEXT)
    for *command, code, printed in [("query", "-", 0, TEXT), ("write", "-", "--title=t", 1, "not UTF-8")]:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(QUESTION.encode() + b" \xe9")))
        assert printed in bhived(*command, code=code)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_the_exit_code_tells_what_was_saved_when_nothing_can_be_printed(configured):
    saved, listed = shell("bhived write text --title title >/dev/full"), shell("bhived list >/dev/full")
    assert (saved.returncode, listed.returncode) == (0, 1)
    assert configured.lessons()[0]["id"] in saved.stderr
    assert listed.stderr.endswith("No space left on device\n")
    assert "Traceback" not in saved.stderr + listed.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_new_key_that_cannot_be_printed_is_a_failure_and_stays_out_of_logs(embedded):
    done = shell("bhived keys create >/dev/full")
    assert (done.returncode, "bhive_" in done.stderr) == (1, False)


def test_closed_streams(configured):
    assert shell("bhived query - <&-").stderr.startswith("bhived: query")
    assert shell("bhived list 2>&-").stdout == ""


def test_a_revoked_key_of_our_own_hive(bhived, configured):
    bhived("keys", "revoke", configured.key, f"--db=sqlite:///{configured.database.name}")
    printed = bhived("list", code=1)
    assert "administrator" in printed
    assert "npx" not in printed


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

    assert "httpx" not in loaded("import bhived.cli\ntry: bhived.cli.main(['--help'])\nexcept SystemExit: pass")
    assert "bhived_server" not in loaded("import bhived; bhived.query('anything')")
