"""Installing as a stranger would: outside the checkout, into clean environments."""

import email
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest

from bhived_spec import VERSION
from support import ROOT, UV, code_blocks

pytestmark = [pytest.mark.xdist_group("install"), pytest.mark.timeout(900)]
TARGETS = sorted(path.parent.name for path in ROOT.glob("generated/*/pyproject.toml"))
PINS = ROOT / "requirements/demo.txt"

MAIN_JOB = """
import bhived, strands
from scripted_strands import ScriptedModel
from strands_bhived import BhivedPlugin, bhived_tools

bhived.write_instruction("boto3 raises NoRegionError without a region. Pass region_name.", "boto3 NoRegionError")
model = ScriptedModel(lambda messages, tools: str([messages, tools]))
strands.Agent(model, tools=bhived_tools(), plugins=[BhivedPlugin(deadline=60)])("Why does boto3 raise NoRegionError?")
"""


def is_apart(target):
    """Whether its framework has an environment of its own, in which `make test-all` imports it."""
    return (ROOT / "requirements" / f"{target.removesuffix('-bhived')}.in").exists()


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Environment:
    def __init__(self, folder):
        self.folder = folder
        run(sys.executable, "-m", "venv", folder)
        shutil.copy(ROOT / "examples/scripted_strands.py", folder)
        self.variables = os.environ | {
            "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PIP_CONSTRAINT": str(PINS),
            "PIP_NO_COMPILE": "0",  # Despite its name, this value skips compiling, which is most of pip's time.
            "BHIVED_API_URL": "sqlite:///lessons.db",
            "BHIVED_KEYWORDS_ONLY": "1",
        }

    def shell(self, command, cwd):
        return run("sh", "-ec", command, cwd=cwd, env=self.variables)

    def main_job(self):
        (self.folder / "lessons.db").unlink(missing_ok=True)
        output = run(self.folder / "bin/python", "-c", MAIN_JOB, cwd=self.folder, env=self.variables)
        assert "Pass region_name" in output
        return output


@pytest.fixture
def clone(tmp_path):
    """A repository of the working tree's files."""
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "clone" / name)
    identity = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false"
    run("sh", "-ec", f"git init -q && git add -A && git {identity} commit -qm test", cwd=tmp_path / "clone")
    return tmp_path / "clone"


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """Every wheel, each built from its sdist."""
    folder = tmp_path_factory.mktemp("built") / "dist"
    for project in [ROOT, *(ROOT / "generated" / name for name in TARGETS)]:
        run(UV, "build", "-q", "--no-build-isolation", "-p", sys.executable, "-o", folder, project)
    return folder


def documented(marker):
    (command,) = [
        line for block in code_blocks("docs/integrations.md", "sh") for line in block.splitlines() if marker in line
    ]
    return command


def wheel_of(dist, name):
    (path,) = dist.glob(f"{name.replace('-', '_')}-*.whl")
    return path


@pytest.mark.parametrize("name", ["bhived", *TARGETS])
def test_a_wheel_holds_its_own_typed_packages_and_pins_ours(dist, name):
    wheel = zipfile.ZipFile(wheel_of(dist, name))
    files = [file for file in wheel.namelist() if ".dist-info/" not in file and file != "ag2/extensions/bhived.py"]
    packages = {file.partition("/")[0] for file in files}
    metadata = email.message_from_bytes(wheel.read(f"{name.replace('-', '_')}-{VERSION}.dist-info/METADATA"))
    always = [need for need in metadata.get_all("Requires-Dist") if "extra ==" not in need]
    assert all(f"{package}/py.typed" in files for package in packages)
    if name == "bhived":
        assert packages == {
            "bhived",
            "bhived_api",
            "bhived_frameworks",
            "bhived_methods",
            "bhived_project",
            "bhived_results",
            "bhived_server",
            "bhived_spec",
        }
        assert [need[:5] for need in always] == ["attrs", "httpx"]
    else:
        assert packages == {name.replace("-", "_")}
        assert f"bhived=={VERSION}" in always
        assert len(always) == 2
    assert "+" in VERSION  # PyPI refuses local versions, so the pin can never match a stranger's package.


@pytest.mark.parametrize("name", [name for name in TARGETS if not is_apart(name)])
def test_a_wheel_brings_all_that_it_imports(dist, name, tmp_path):
    python = tmp_path / "bin/python"
    run(UV, "venv", "-q", "-p", sys.executable, tmp_path)
    run(
        UV,
        "pip",
        "install",
        "-q",
        "-p",
        python,
        "-c",
        ROOT / "requirements/newest.txt",
        *(wheel_of(dist, each) for each in ("bhived", name)),
    )
    project = tomllib.loads((ROOT / "generated" / name / "pyproject.toml").read_text())["project"]
    module = project.get("entry-points", {}).get("nat.plugins", {}).get("nat_bhived", name.replace("-", "_"))
    run(python, "-c", f"import {module}", cwd=tmp_path)
    without_server = subprocess.run(
        [tmp_path / "bin/bhived", "list", "--db=sqlite:///x.db"], capture_output=True, text=True, cwd=tmp_path
    )
    assert "server extra" in without_server.stderr


def test_each_documented_way_to_install_runs_the_main_job(dist, clone, tmp_path):
    environment = Environment(tmp_path / "env")
    environment.shell(documented("--find-links"), dist.parent)
    environment.main_job()

    environment.shell("pip uninstall -y bhived strands-bhived", tmp_path)
    environment.shell(f"URL=file://{clone}; {documented('git+')}", tmp_path)
    environment.main_job()

    for command in (documented("./generated"), documented("--force-reinstall")):
        marker = f"Edit{len(command)} of"
        spec = clone / "spec/tools.yaml"
        spec.write_text((ROOT / "spec/tools.yaml").read_text().replace("Search lessons", marker))
        run(sys.executable, "-m", "generator", "--root", clone, cwd=ROOT)
        for project in (clone, clone / "generated/strands-bhived"):
            run(
                UV,
                "build",
                "-q",
                "--wheel",
                "--no-build-isolation",
                "-p",
                sys.executable,
                "-o",
                clone / "dist",
                project,
            )
        environment.shell(command, clone)
        assert marker in environment.main_job()
