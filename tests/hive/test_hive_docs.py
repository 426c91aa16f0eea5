import configparser
import sys

from bhived_spec import VERSION
from hive_support import Agent, examples, shell


def test_the_example_of_keys(tmp_path):
    shell(*examples("hive.md", "Serving, and keys"), tmp_path)
    with Agent.embedded(f"sqlite:///{tmp_path}/hive.db") as local:
        assert [key["name"] for key in local.get("/v1/keys").json()["keys"]] == ["Platform lead", "Build agents"]


def test_the_command_of_the_systemd_unit(tmp_path, serve):
    unit = configparser.ConfigParser()
    unit.read_string(examples("hive.md", "As a service")[0])
    _, command, *options = unit["Service"]["ExecStart"].replace("/var/lib/bhived", str(tmp_path)).split()
    with Agent(serve("overridden", *options, "--port", "0").url) as agent:
        assert (command, agent.get("/health").json()["version"]) == ("serve", VERSION)
    assert (tmp_path / "hive.db").exists()


def test_the_pytest_example(tmp_path):
    (tmp_path / "test_example.py").write_text(*examples("hive.md", "In your tests"))
    shell(f"'{sys.executable}' -m pytest -q", tmp_path, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
