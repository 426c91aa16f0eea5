import json
import os
import shutil
import subprocess

import pytest
from host_formats import hook_command

from bhived.cli import main
from support import BIN


class User:
    """Someone with an empty home folder and a project, whose programs inherit nothing from the test run."""

    def __init__(self, home, project):
        self.home, self.project = home, project
        self.variables = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "HF_HOME": os.environ["HF_HOME"],
            "BHIVED_KEYWORDS_ONLY": "1",
            "DO_NOT_TRACK": "1",
            "OTEL_SDK_DISABLED": "true",
        }

    def run(self, *command, text="", cwd=None, **variables):
        options = {"cwd": cwd or self.project, "env": self.variables | variables, "timeout": 120}
        return subprocess.run(command, input=text, capture_output=True, text=True, **options)

    def bhived(self, *arguments, **options):
        done = self.run(BIN / "bhived", *arguments, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def hook(self, host, event, **options):
        """What the hook prints, parsed, or None."""
        name, payload = event
        done = self.run(*hook_command(host, name), text=json.dumps(payload), **options)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout) if done.stdout else None

    @property
    def sockets(self):
        return sorted(self.home.glob(".bhived/helpers/*"))


@pytest.fixture
def user(home, tmp_path, monkeypatch):
    project = tmp_path / "my project"
    project.mkdir()
    monkeypatch.chdir(project)
    yield User(home, project)
    shutil.rmtree(home / ".bhived/helpers", ignore_errors=True)  # A helper without its socket exits.


@pytest.fixture
def bhived(user, capsys, monkeypatch):
    """Runs a command in this process, as the user. Returns its exit code and all that it printed."""

    def run(*arguments, **variables):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", user.variables | {"PATH": ""} | variables)
            code = main(arguments)
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def setup(bhived, hive):
    def run(*arguments, code=0, **variables):
        done, printed = bhived("setup", *arguments, BHIVED_API_URL=hive.url, BHIVED_API_KEY=hive.key, **variables)
        assert done == code, printed
        return printed

    return run
