"""A copy of the tree, to edit and to generate in."""

import os
import re
import shutil
import subprocess
import sys
import textwrap

from generator.files import files_under
from support import ROOT


class Checkout:
    def __init__(self, root):
        self.root = root
        for name in ("spec", "templates", "generated", "integrations", "server"):
            shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "LICENSE"):
            shutil.copy(ROOT / name, root)

    def edit(self, name, old, new, folder="spec"):
        """Returns the line on which the edit ends."""
        path = self.root / folder / name
        before, found, after = path.read_text(encoding="utf-8").partition(old)
        assert found
        path.write_text(before + new + after, encoding="utf-8")
        return (before + new).count("\n") + 1

    def add_under(self, name, key, entries):
        self.edit(name, f"\n{key}:\n", f"\n{key}:\n" + textwrap.indent(entries, "  "))

    def generate(self, *options):
        command = [sys.executable, "-m", "generator", "--root", self.root, *options]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    def output(self):
        return files_under(self.root / "generated")

    def pytest(self, *arguments):
        """Runs tests with the copy's code in place of the installed packages."""
        generated = self.root / "generated"
        folders = [generated, *generated.glob("*-*"), self.root / "integrations", self.root / "server"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders)), "CHECKOUT": str(self.root)}
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=short", *arguments]
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)


def recipe(heading):
    """The code blocks and the text of one section of the generator's page."""
    section = (ROOT / "docs/generator.md").read_text().partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return [textwrap.dedent(block) for block in re.findall(r"```\w+\n(.*?) *```", section, re.S)], section
