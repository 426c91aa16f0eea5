import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import textwrap

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from bhived_spec.tools import TOOLS
from generator.files import files_under
from generator.render import load_spec
from generator.source import SpecError
from support import ROOT, searches

AWKWARD = 'Say "hi" \\n \\ {braces} {{ x }} {% y %} \'\'\' """ $HOME | # naïve 日本語 🐝 \u2028 tab\there\nnew line\\'


class Checkout:
    def __init__(self, root):
        self.root = root
        for name in ("spec", "templates", "generated"):
            shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "LICENSE"):
            shutil.copy(ROOT / name, root)

    def edit(self, name, old, new):
        """Returns the line on which the edit ends."""
        path = self.root / "spec" / name
        before, found, after = path.read_text(encoding="utf-8").partition(old)
        assert found
        path.write_text(before + new + after, encoding="utf-8")
        return (before + new).count("\n") + 1

    def generate(self, *options):
        command = [sys.executable, "-m", "generator", "--root", self.root, *options]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)

    def output(self):
        return files_under(self.root / "generated")


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


def test_the_descriptions_keep_to_their_budget():
    fields = [field for tool in TOOLS for field in tool["schema"]["properties"].values()]
    assert sum(len(each["description"]) for each in [*TOOLS, *fields]) <= 4600


def test_the_editors_schema_accepts_the_yaml_and_catches_a_typo():
    validator = Draft202012Validator(json.loads((ROOT / "generated/tools.schema.json").read_text()))
    document = YAML(typ="safe").load(ROOT / "spec/tools.yaml")
    validator.validate(document)
    document["tools"]["query"]["descripton"] = "x"
    assert not validator.is_valid(document)


def test_drift_is_reported_and_then_mended_even_from_a_file_saved_on_windows(checkout):
    clean, generated, tools = checkout.output(), checkout.root / "generated", checkout.root / "spec/tools.yaml"
    tools.write_text(tools.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    (generated / "stale").mkdir()
    (generated / "stale/old.py").touch()
    (generated / "bhived_api/client.py").write_text("edited")
    (generated / "bhived_spec/tools.py").unlink()
    checked = checkout.generate("--check")
    assert (checked.returncode, checked.stderr.count("out of date")) == (1, 3)
    assert checkout.generate().returncode == 0
    assert checkout.output() == clean
    assert not (generated / "stale").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("    summary: Search", "    sumary:  Search", "no such key"),
        ("    label: Query Lessons", "    label: Query Lessons\n    label: Again", "duplicate key"),
        ("    label: Query Lessons", "\tlabel: Query Lessons", "cannot start any token"),
        ("    label: Query Lessons", "    label: Query: Lessons", "mapping values are not allowed"),
        ("    label: Query Lessons", "    label: Query\x07", "U.0007"),
        ("      context:", "      contxt:", "no field in openapi.yaml named 'contxt'"),
        ("        default: 5", "        default: 500", "greater than the maximum of 100"),
        ("        default: 5", "        default: five", "not of type 'integer'"),
        ("fixed: {type: update}", "fixed: {type: rumour}", "not one of"),
        ("top_k: {maximum: 20}", "top_k: {maximum: 200}", "greater than the maximum of 100"),
        ("    hide: [model]", "    hide: [modle]", "no argument named 'modle'"),
        ("    hide: [model]", "    hide: [title]", "cannot be hidden"),
        ("The most lessons to return.", "As bhived_query says.", "names the tool"),
        ("  llama_index:", "  crew:", "no folder templates/targets/crew"),
    ],
)
def test_a_mistake_gives_file_line_and_cause(checkout, old, new, cause):
    line = checkout.edit("tools.yaml", old, new)
    with pytest.raises(SpecError, match=rf"^spec/tools.yaml:{line}: .*{cause}"):
        load_spec(checkout.root)


@pytest.mark.parametrize(("extra", "cause"), [(700, "limit is 1,024"), (300, "limit is 4,600")])
def test_descriptions_have_a_budget(checkout, extra, cause):
    for text in ("Generalise,", "Search lessons", "Your model name."):
        checkout.edit("tools.yaml", text, "x" * extra)
    with pytest.raises(SpecError, match=cause):
        load_spec(checkout.root)


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("tools.yaml", "      context:", "      contxt:", "spec/tools.yaml:"),
        ("openapi.yaml", "schemas/Scope", "schemas/Scop", "Scop does not exist"),
        (
            "openapi.yaml",
            "collapsed_ids: {type: array, items: {type: string}}",
            "collapsed_ids: {type: array}",
            "refused it",
        ),
    ],
)
def test_a_mistake_leaves_generated_untouched(checkout, name, old, new, cause):
    before = checkout.output()
    checkout.edit(name, old, new)
    failed = checkout.generate()
    assert (failed.returncode, checkout.output()) == (1, before)
    assert cause in failed.stderr


def test_one_edit_reaches_all_eleven_targets_exactly(checkout):
    tools = checkout.root / "spec/tools.yaml"
    document = YAML(typ="safe").load(tools)
    query = document["tools"]["query"]
    query["description"] = query["summary"] = query["arguments"]["query"]["description"] = AWKWARD * 2
    tools.write_text(json.dumps(document, ensure_ascii=False).replace("\u2028", "\\u2028"), encoding="utf-8")
    assert checkout.generate().stderr == ""

    modules = list((checkout.root / "generated").rglob("definitions.py"))
    assert len(modules) == 11
    for module in modules:
        definition = runpy.run_path(str(module))["QUERY"]
        assert definition.description == definition.schema["properties"]["query"]["description"] == AWKWARD * 2
    dify = YAML(typ="safe").load(checkout.root / "generated/dify-plugin-bhived/tools/bhived_query.yaml")
    assert dify["description"] == {"human": {"en_US": AWKWARD * 2}, "llm": AWKWARD * 2}


@pytest.mark.xdist_group("generator")
def test_a_new_argument_needs_only_the_two_spec_files(checkout, configured):
    checkout.edit(
        "openapi.yaml", "        include_warnings:", "        language: {type: string}\n        include_warnings:"
    )
    checkout.edit("tools.yaml", "      top_k:", "      language:\n        description: A language.\n      top_k:")
    assert checkout.generate().stderr == ""

    program = """
from drivers import TARGETS, driver_for
for name, target in TARGETS.items():
    if name != "dify":  # Its driver packs the real checkout.
        driver = driver_for(name)(target.modes[0], tools={})
        driver.call("query", query="anything", language=name)
        driver.close()
"""
    generated = checkout.root / "generated"
    folders = [generated, *generated.glob("*-*"), ROOT, ROOT / "tests"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert len({body["language"] for body in searches(configured)}) == 11
    assert "language" in (generated / "dify-plugin-bhived/tools/bhived_query.yaml").read_text()
    assert (
        "language" in runpy.run_path(str(generated / "dify-plugin-bhived/definitions.py"))["QUERY"].schema["properties"]
    )


def test_the_docs_steps_for_adding_a_framework(checkout):
    page = textwrap.dedent((ROOT / "docs/generator.md").read_text().replace("\n   ", "\n"))
    entry, template = re.findall(r"```\w+\n(.*?)```", page, re.S)
    checkout.edit("tools.yaml", "\ntargets:\n", "\ntargets:\n" + textwrap.indent(entry, "  "))
    folder = checkout.root / "templates/targets/crew"
    (folder / "package").mkdir(parents=True)
    (folder / "package/recall.py.jinja").write_text(template)
    assert "_usage.md" in checkout.generate().stderr
    (folder / "_usage.md").touch()
    assert checkout.generate().stderr == ""
    modules = {path.stem for path in (checkout.root / "generated/crew-bhived/crew_bhived").glob("*.py")}
    assert modules == {"__init__", "definitions", "recall", "tools"}
