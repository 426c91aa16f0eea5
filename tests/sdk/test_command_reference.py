"""This folder runs on the oldest Python too, which shows that the page is the same there."""

import re
import subprocess

import pytest

from generator.manual import commands
from support import BIN, ROOT

PAGE = ROOT / "docs/reference-commands.md"


@pytest.mark.parametrize("columns", ["40", "300"])
def test_the_page_is_current_in_any_terminal_and_environment(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", columns)
    monkeypatch.setenv("BHIVED_API_URL", "sqlite:///lessons.db")
    monkeypatch.setenv("BHIVED_SERVE_PORT", "1234")
    assert commands.page() == PAGE.read_text(encoding="utf-8"), "run `make reference`"


@pytest.mark.parametrize("command", ["setup", "serve", "keys create"])
def test_it_has_the_options_that_help_prints(command):
    usage = subprocess.check_output([BIN / "bhived", *command.split(), "--help"], text=True).partition("\n\n")[0]
    section = PAGE.read_text(encoding="utf-8").partition(f"## `bhived {command}")[2].partition("\n## ")[0]
    options = re.findall(r"--[\w-]+", usage)
    assert options
    assert [each for each in options if not re.search(rf"^- `[^`]*{each}\b", section, re.M)] == []
