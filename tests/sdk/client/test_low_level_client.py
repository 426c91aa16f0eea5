import asyncio
import json
import pkgutil
from importlib import import_module

import pytest

from bhived_api import AuthenticatedClient, models
from bhived_api.api import default
from bhived_api.api.default import create_key, query, read_memory
from bhived_api.errors import UnexpectedStatus
from bhived_api.types import UNSET
from bhived_server import faults
from bhived_spec import ROUTES
from support import QUESTION, TEXT, TITLE, code_blocks, run_example


@pytest.fixture
def low_level(hive):
    return AuthenticatedClient(base_url=hive.url, token=hive.key)


def search(client):
    return query.sync_detailed(client=client, body=models.QueryRequest(QUESTION))


def test_every_operation_has_the_four_senders():
    assert {module.name for module in pkgutil.iter_modules(default.__path__)} == set(ROUTES)
    for name in ROUTES:
        assert {"sync", "sync_detailed", "asyncio", "asyncio_detailed"} <= set(
            dir(import_module(f".{name}", default.__name__))
        )
    assert all(getattr(models, name) for name in models.__all__)


def test_it_sends_blocking_and_async_and_shows_no_key(low_level, hive):
    lesson_id = hive.add(TITLE, TEXT)
    assert search(low_level).parsed.team_recommendations[0].id == lesson_id
    assert asyncio.run(read_memory.asyncio(lesson_id, client=low_level)).text == TEXT
    admin = AuthenticatedClient(base_url=hive.url, token=hive.create_key(role="admin"))
    made = create_key.sync_detailed(client=admin, body=models.KeyRequest())
    assert hive.key not in repr(low_level)
    assert made.parsed.secret not in repr(made)


def test_odd_fields_cost_only_themselves(low_level, hive):
    hit = {"id": "a", "title": None, "type": "riddle", "score": 1, "collapsed_ids": None, "new": [1]}
    hive.script(faults.respond(200, json.dumps({"team_recommendations": [hit, "no object"], "team_warnings": 7})))
    found = search(low_level).parsed
    (lesson,) = found.team_recommendations
    assert (lesson.title, lesson.type_, lesson.score, lesson.collapsed_ids, lesson["new"]) == (
        "",
        "riddle",
        1,
        UNSET,
        [1],
    )
    assert (found.query_id, found.public_recommendations, found.team_warnings) == ("", [], UNSET)


@pytest.mark.parametrize(
    ("detail", "kind"), [("words", "PlainError"), ({"error": "new"}, "CodedError"), ([{"msg": "bad"}], "FieldErrors")]
)
def test_a_union_is_read_as_the_model_that_fits(low_level, hive, detail, kind):
    hive.script(faults.respond(422, json.dumps({"detail": detail})))
    assert type(search(low_level).parsed).__name__ == kind


@pytest.mark.parametrize(("status", "body"), [(520, "<html>"), (200, "<html>"), (200, "[]"), (503, "")])
def test_an_unreadable_answer_has_no_parsed_value(low_level, hive, status, body):
    hive.always(faults.respond(status, body))
    response = search(low_level)
    assert (response.status_code, response.parsed) == (status, None)
    low_level.raise_on_unexpected_status = True
    with pytest.raises(UnexpectedStatus):
        search(low_level)


def test_the_example_in_the_docs(hive):
    names = run_example(code_blocks("docs/client.md")[-1], {"url": hive.url, "key": hive.key}, asyncio.run)
    assert names["found"].query_id
