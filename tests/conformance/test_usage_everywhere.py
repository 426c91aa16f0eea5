"""The examples in each wheel's README, and the options as an editor shows them."""

import asyncio
import inspect
from importlib import import_module

import pytest

from bhived.recall import Recall
from bhived.tools import ToolOptions
from drivers.base import Script
from support import ROOT, TEXT, TITLE, code_blocks, run_example

pytestmark = pytest.mark.needs("recall", "images")


def test_the_readme_examples_recall_a_lesson(target, mode, configured):
    configured.add(TITLE, TEXT)
    examples = code_blocks(ROOT / f"generated/{target.replace('_', '-')}-bhived/README.md")
    assert examples
    for example in examples:
        script = Script()
        model = import_module(f"drivers.{target}_driver").scripted_model(script)
        run_example(example, {"model": model, "users_key": configured.key}, asyncio.run)
        assert TEXT in script.seen[0].text("user")


def test_the_shared_options_are_in_each_signature(target, mode):
    package = import_module(f"{target}_bhived")
    (recall,) = [each for each in vars(package).values() if inspect.isclass(each) and issubclass(each, Recall)]
    tools = getattr(package, "bhived_tools", None) or package.BhivedToolkit
    for ours, shared in [(recall, Recall), (tools, ToolOptions)]:
        parameters = inspect.signature(ours).parameters
        for name in inspect.signature(shared).parameters:
            assert parameters[name].annotation is not inspect.Parameter.empty


def test_the_key_is_in_no_repr(target, mode):
    package = import_module(f"{target}_bhived")
    (recall,) = [each for each in vars(package).values() if inspect.isclass(each) and issubclass(each, Recall)]
    hook = recall(api_key="key-that-must-not-show", api_url="http://127.0.0.1:1")
    assert "must-not-show" not in repr([hook, vars(hook)])
