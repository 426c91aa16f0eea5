"""The examples in each wheel's README, and the options as an editor shows them."""

import asyncio
import copy
import inspect
from importlib import import_module

import pytest

import bhived
from bhived.recall import RecallOptions
from bhived.tools import ToolOptions
from drivers.base import Script
from support import QUESTION, ROOT, TEXT, TITLE, code_blocks, run_example

pytestmark = pytest.mark.needs("recall", "hook")


def hook_class(target):
    exported = vars(import_module(f"{target}_bhived")).values()
    (hook,) = [each for each in exported if inspect.isclass(each) and issubclass(each, RecallOptions)]
    return hook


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
    recall = hook_class(target)
    tools = getattr(package, "bhived_tools", None) or package.BhivedToolkit
    for ours, shared in [(recall, RecallOptions), (tools, ToolOptions)]:
        parameters = inspect.signature(ours).parameters
        for name in inspect.signature(shared).parameters:
            assert parameters[name].annotation is not inspect.Parameter.empty


def test_the_key_is_in_no_repr(target, mode):
    hook = hook_class(target)(api_key="key-that-must-not-show", api_url="http://127.0.0.1:1")
    assert "must-not-show" not in repr([hook, vars(hook), vars(hook.recall)])


def test_a_hook_can_be_copied_after_a_search(target, mode, configured):
    configured.add(TITLE, TEXT)
    hook = hook_class(target)(top_k=2)
    hook.recall.block_for(QUESTION)
    assert TEXT in copy.deepcopy(hook).recall.block_for(QUESTION)


def test_a_users_key_beats_that_of_a_shared_client(target, mode, configured):
    users_key, shared = configured.create_key(team="other"), bhived.BhivedClient()
    hook_class(target)(client=shared, api_key=users_key).recall.block_for(QUESTION)
    assert [request.headers["x-api-key"] for request in configured.requests] == [users_key]
    with pytest.raises(bhived.AuthenticationError):
        hook_class(target)(client=shared, api_key="")
