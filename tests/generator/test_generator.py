import json
import re
import runpy
import tomllib

import pytest
from checkout import Checkout, recipe
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from bhived_spec.tools import TOOLS
from generator.render import load_spec
from generator.source import SpecError
from support import ROOT

AWKWARD = 'Say "hi" \\n \\ {braces} {{ x }} {% y %} \'\'\' """ $HOME | # naïve 日本語 🐝 \u2028 tab\there\nnew line\\'


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


def test_the_descriptions_keep_to_their_budget():
    tools = [tool for tool in TOOLS if "offered" not in tool]
    fields = [field for tool in tools for field in tool["schema"]["properties"].values()]
    assert sum(len(each["description"]) for each in [*tools, *fields]) <= 4600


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
        ("    hide: [model, only_here]", "    hide: [modle]", "no argument named 'modle'"),
        ("    hide: [model, only_here]", "    hide: [title]", "cannot be hidden"),
        ("The most lessons to return.", "As bhived_query says.", "names the tool"),
        ("  llama_index:", "  acme:", "no folder templates/targets/acme"),
        ("    operation: query", "    operation: qeury", "no operation in openapi.yaml named 'qeury'"),
        ("{inspect: always", "{inspekt: always", "no tool named 'inspekt'"),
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
        ("client.yaml", "operation: read_team", "operation: read_teams", "spec/client.yaml:"),
        ("../templates/client/patches.yaml", '"content: bytes":', '"contents: bytes":', "does not have this text"),
        ("tools.yaml", "      context:", "      json:\n        field: context", "input models use this name"),
        ("openapi.yaml", "operationId: list_keys", "operationId: close", "cannot have a method 'close'"),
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


def test_one_edit_reaches_every_target_exactly(checkout):
    tools = checkout.root / "spec/tools.yaml"
    document = YAML(typ="safe").load(tools)
    query = document["tools"]["query"]
    query["description"] = query["summary"] = query["arguments"]["query"]["description"] = AWKWARD * 2
    tools.write_text(json.dumps(document, ensure_ascii=False).replace("\u2028", "\\u2028"), encoding="utf-8")
    assert checkout.generate().stderr == ""

    modules = list((checkout.root / "generated").rglob("definitions.py"))
    assert len(modules) == len(document["targets"])
    for module in modules:
        definition = runpy.run_path(str(module))["QUERY"]
        assert definition.description == definition.schema["properties"]["query"]["description"] == AWKWARD * 2
    dify = YAML(typ="safe").load(checkout.root / "generated/dify-plugin-bhived/tools/bhived_query.yaml")
    assert dify["description"] == {"human": {"en_US": AWKWARD * 2}, "llm": AWKWARD * 2}


def test_the_docs_steps_for_adding_a_framework(checkout):
    (entry, template), _ = recipe("Adding a framework")
    checkout.add_under("tools.yaml", "targets", entry)
    folder = checkout.root / "templates/targets/acme"
    (folder / "package").mkdir(parents=True)
    (folder / "package/recall.py.jinja").write_text(template)
    assert "_usage.md" in checkout.generate().stderr
    (folder / "_usage.md").touch()
    assert checkout.generate().stderr == ""
    modules = {path.stem for path in (checkout.root / "generated/acme-bhived/acme_bhived").glob("*.py")}
    assert modules == {"__init__", "definitions", "recall", "tools"}


def test_the_import_rules_cover_every_target():
    covered = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
    assert {path.parent.name for path in ROOT.glob("generated/*-*/*/definitions.py")} <= set(covered)


def test_only_a_target_itself_imports_its_package():
    packages = {path.parent.name: path.parent for path in ROOT.glob("generated/*-*/*/definitions.py")}
    importing = re.compile(rf"^\s*(?:from|import) ({'|'.join(packages)})\b", re.M)
    for path in [path for folder in ("generated", "integrations", "server") for path in (ROOT / folder).rglob("*.py")]:
        imported = importing.findall(path.read_text(encoding="utf-8"))
        assert all(packages[name].parent in path.parents for name in imported), path
