"""Results are one family, and users meet every public class under the module that they import it from."""

import dataclasses
import inspect
import json
import pickle
import pydoc
import re
import subprocess
import sys
import traceback
from importlib import import_module

import pytest

import bhived
from bhived_server import faults
from support import LESSON, QUESTION, TEXT, TITLE

MODULES = ("bhived", "bhived.recall", "bhived.tools")


@pytest.fixture
def admin(connect, hive):
    return connect(hive.create_key(role="admin", name="root"))


def test_every_method_returns_an_exported_frozen_class():
    methods = inspect.getmembers(bhived.BhivedClient, inspect.isfunction)
    returned = {name: inspect.signature(each).return_annotation for name, each in methods if name[0] != "_"}
    assert (returned.pop("get_plan"), returned.pop("close")) == (str | None, None)
    del returned["with_key"]
    for kind in returned.values():
        assert getattr(bhived, kind.__name__) is kind
        assert issubclass(kind, bhived.Result)
        assert kind.__dataclass_params__.frozen


def test_a_nested_lesson_is_a_stored_lesson(admin, client):
    admin.update_team(require_review=True)
    lesson_id = client.write_instruction(**LESSON).bhived_id
    (review,) = admin.list_reviews().reviews
    assert (review.memory.id, review.original, review.neighbours) == (lesson_id, None, ())
    assert TEXT in review.memory.to_markdown()
    admin.review(lesson_id, "approve")
    admin.give_feedback(lesson_id, "worked")
    assert admin.get_overview().helpful == admin.list_lessons().lessons
    assert {type(each) for each in (review.memory, *admin.get_overview().helpful)} == {bhived.StoredLesson}


def test_what_is_absent_or_mistyped_is_none_or_empty(client, hive):
    body = {"since": 5, "learned": [{"id": "a", "origin": "private"}, None], "trends": [{"times": [1, "x", 2.0]}]}
    hive.script(faults.respond(200, json.dumps(body | {"recurring": [{"line": "boom", "draft_id": 7, "new": 1}]})))
    report = client.get_report()
    assert (report.since, report.projects) == ("", ())
    assert [(each.id, each.origin) for each in report.learned] == [("a", "own")]
    assert (report.trends[0].times, report.trends[0].memory.id) == ((1, 2), "unknown")
    assert report.recurring == (bhived.RecurringFailure(line="boom", times=0, project_name=None, draft_id=None),)
    assert report.recurring[0].raw["new"] == 1


def test_to_dict_is_a_copy_of_the_answer(admin, hive):
    hive.add(TITLE, TEXT)
    for result in (admin.list_keys(), admin.get_overview(), admin.query(QUESTION), admin.list_lessons()):
        assert pickle.loads(pickle.dumps(result)) == result
        assert type(result).from_api(json.loads(json.dumps(result.to_dict()))) == result
        assert result.to_dict() == result.raw
    keys = admin.list_keys()
    keys.to_dict()["keys"].clear()
    assert keys.raw["keys"]
    with pytest.raises(dataclasses.FrozenInstanceError):
        keys.keys = ()


def test_to_dict_of_a_search_has_every_source(connect, hive):
    hive.add(TITLE, TEXT)
    found = connect(upstream=bhived.BhivedConfig(hive.key, hive.url)).query(QUESTION)
    assert [hit["title"] for hit in found.to_dict()["team_recommendations"]] == [TITLE, TITLE]


@pytest.mark.parametrize("name", MODULES)
def test_a_public_name_shows_no_private_module(name):
    module = import_module(name)
    exported = [getattr(module, name) for name in module.__all__]
    for each in filter(lambda each: inspect.isclass(each) or inspect.isfunction(each), exported):
        assert each.__module__ in MODULES
        assert pickle.loads(pickle.dumps(each)) is each


def test_nor_does_the_help_of_a_client():
    page = pydoc.render_doc(bhived.BhivedClient, renderer=pydoc.plaintext)
    assert "-> bhived.QueryResult" in page
    lines = [line for line in page.splitlines() if "around(" not in line]  # Its argument is not public.
    assert [line for line in lines if re.search(r"bhived(\._[a-z]|_results|_methods)", line)] == []


def test_an_error_shows_its_public_name_and_crosses_processes(client, hive):
    lesson_id = hive.add(TITLE, TEXT)
    hive.always(faults.respond(502))
    with pytest.raises(bhived.WriteOutcomeUnknownError) as raised:
        client.archive(lesson_id)
    assert traceback.format_exception_only(raised.value)[0].startswith("bhived.ChangeFaultError: ")
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).status_code)"
    assert subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(raised.value)) == b"502\n"


def test_so_does_one_of_a_program_that_imports_only_recall():
    program = "from bhived.recall import Recall; Recall(deadline=0)"
    assert (
        "\nbhived.InvalidArgumentError: "
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    )
