import re

from support import BIN, ROOT

EXAMPLE = r"(?ms)^```sh\n((?:BHIVED|bhived).*?)^```\n(?:\n```text\n(.*?)^```)?"


def test_the_examples_run_and_print_what_the_page_shows(user, hive):
    project = user.project.with_name("shop")
    project.mkdir()
    examples = re.findall(EXAMPLE, (ROOT / "docs/coding-agents.md").read_text())
    assert len(examples) > 5
    for commands, shown in examples:
        commands = commands.replace("https://hive.example.com", hive.url).replace("...", hive.key)
        done = user.run("/bin/sh", "-ec", commands, cwd=project, PATH=f"{BIN}:/usr/bin:/bin")
        assert done.returncode == 0, done.stdout + done.stderr
        assert shown.replace("/home/ann", str(user.home)) in done.stdout
