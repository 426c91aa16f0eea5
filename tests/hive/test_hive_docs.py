import configparser
import os
import re
import shlex
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from bhived.cli import build_parser
from bhived.cli import serve as serve_command
from bhived_spec import VERSION
from hive_support import Agent, eventually, examples, follow, free_port, shell
from support import BIN, ROOT, code_blocks


@pytest.mark.parametrize("page", ["tutorial-team.md", "hive.md", "teams.md", "storage.md"])
def test_a_page_prints_what_it_shows(page, tmp_path):
    follow(page, tmp_path)


def test_the_options_for_signing_in():
    (example,) = [each for each in code_blocks("docs/teams.md", "sh") if "--oidc" in each]
    options = shlex.split(example.partition("bhived ")[2].replace("\\\n", ""))
    assert len(serve_command._provider(build_parser().parse_args(options)).rules) == 2


def test_the_images_health_check_and_backups(sqlite_url, tmp_path, serve, stack, monkeypatch):
    def is_healthy():
        return subprocess.run([sys.executable, ROOT / "deploy/healthy.py"], capture_output=True).returncode == 0

    monkeypatch.setenv("BHIVED_SERVE_PORT", port := str(free_port()))
    monkeypatch.setenv("BHIVED_API_URL", sqlite_url)
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)
    assert not is_healthy()
    serve(sqlite_url, "--port", port)
    assert is_healthy()

    (old := tmp_path / "hive-old.backup").touch()
    os.utime(old, (0, 0))
    backups = stack.enter_context(subprocess.Popen(["sh", ROOT / "deploy/backup.sh", tmp_path]))
    stack.callback(backups.terminate)
    eventually(lambda: not old.exists())
    assert len(list(tmp_path.glob("hive-*.backup"))) == 1


def test_the_image_has_every_library_that_a_hive_needs():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    pins = dict(re.findall(r"^(\S+)==(\S+)", (ROOT / "deploy/requirements.txt").read_text(), re.MULTILINE))
    for needed in map(Requirement, [*project["dependencies"], *project["optional-dependencies"]["server"]]):
        assert pins.get(needed.name, "0") in needed.specifier, f"run `make pins`, for {needed}"


def test_the_command_of_the_systemd_unit(tmp_path, serve):
    unit = configparser.ConfigParser()
    unit.read_string(examples("deploy.md", "As a service")[0])
    _, command, *options = unit["Service"]["ExecStart"].replace("/var/lib/bhived", str(tmp_path)).split()
    with Agent(serve("overridden", *options, "--port", "0").url) as agent:
        assert (command, agent.get("/health").json()["version"]) == ("serve", VERSION)
    assert (tmp_path / "hive.db").exists()


def test_the_pytest_example(tmp_path):
    (tmp_path / "test_example.py").write_text(*examples("hive.md", "In your tests"))
    shell(f"'{sys.executable}' -m pytest -q", tmp_path, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
