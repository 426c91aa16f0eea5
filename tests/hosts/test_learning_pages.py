"""The pages on learning, typed into a shell, with the real Claude Code."""

import os
import re
import sys
from pathlib import Path

import pytest
from host_files import put

from hive_support import follow, shell
from support import ROOT, code_blocks


@pytest.fixture(autouse=True)
def _claude(user, tmp_path, monkeypatch):
    script = Path(__file__).with_name("scripted_claude.py")
    put(tmp_path / "bin/claude", f'#!/bin/sh\nPYTHONPATH="{ROOT}/tests" exec "{sys.executable}" "{script}" "$@"\n')
    (tmp_path / "bin/claude").chmod(0o755)
    put(user.home / ".gitconfig", "[user]\nname = test\nemail = test@example.com\n")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)


def test_the_tutorial(user):
    follow("tutorial-coding-agent.md", user.project)


def test_the_page_on_learning(user):
    preparation = "".join(code_blocks("docs/tutorial-coding-agent.md", "console")[:2])
    shell("\n".join(re.findall(r"^\$ (.*)", preparation, re.MULTILINE)), user.project)
    follow("learning.md", user.project / "shop")
